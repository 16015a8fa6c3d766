# What find_package(hcl) reads.
if(CMAKE_VERSION VERSION_LESS 3.21)
    set(hcl_FOUND FALSE)
    set(hcl_NOT_FOUND_MESSAGE "hcl needs CMake 3.21 or later")
    return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/hcl-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/hcl-projects.cmake")
