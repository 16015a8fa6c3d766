cmake_minimum_required(VERSION 3.21)

file(STRINGS hcl.h version REGEX "^#define HCL_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(hcl VERSION ${version} DESCRIPTION "Design FPGA accelerators in C" LANGUAGES C)

option(HCL_BUILD_TESTS "Build the generators and the tests" ${PROJECT_IS_TOP_LEVEL})
option(HCL_INSTALL "Install hcl with the rest of the build" ${PROJECT_IS_TOP_LEVEL})

# hcl::hcl is the header alone: the file that defines HCL_IMPLEMENTATION compiles the library.
add_library(hcl INTERFACE)
add_library(hcl::hcl ALIAS hcl)
target_include_directories(hcl INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_compile_features(hcl INTERFACE c_std_11)
target_link_libraries(hcl INTERFACE m)

# hcl::prebuilt compiles it once, for any number of generators.
set(HCL_IMPLEMENTATION_SOURCE ${PROJECT_BINARY_DIR}/hcl.c)
file(CONFIGURE OUTPUT ${HCL_IMPLEMENTATION_SOURCE}
     CONTENT "#define HCL_IMPLEMENTATION\n#include \"hcl.h\"\n")
add_library(hcl_prebuilt STATIC EXCLUDE_FROM_ALL ${HCL_IMPLEMENTATION_SOURCE})
add_library(hcl::prebuilt ALIAS hcl_prebuilt)
target_link_libraries(hcl_prebuilt PUBLIC hcl::hcl)
target_compile_definitions(hcl_prebuilt INTERFACE HCL_PREBUILT)
set_target_properties(hcl_prebuilt PROPERTIES EXPORT_NAME prebuilt OUTPUT_NAME hcl
                                              POSITION_INDEPENDENT_CODE ON)

include(tools/cmake/hcl-projects.cmake)
if(HCL_INSTALL)
    include(tools/cmake/install.cmake)
endif()

if(HCL_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
