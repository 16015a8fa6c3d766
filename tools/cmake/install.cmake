# What `cmake --install` and CPack deliver. No file names the prefix, so the whole can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/hcl")

set_target_properties(hcl_prebuilt PROPERTIES EXCLUDE_FROM_ALL OFF)
install(TARGETS hcl hcl_prebuilt EXPORT hcl INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES hcl.h TYPE INCLUDE)
# emit/templates.h holds the templates' text.
install(DIRECTORY hcl TYPE INCLUDE REGEX "/hcl/emit/templates$" EXCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs examples generators TYPE DOC)

install(EXPORT hcl NAMESPACE hcl:: FILE hcl-targets.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(hcl-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES tools/cmake/hcl-config.cmake tools/cmake/hcl-projects.cmake
              "${PROJECT_BINARY_DIR}/hcl-config-version.cmake" DESTINATION "${package_folder}")

function(hcl_install_pc_file package defines libraries)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE up_to_prefix
               BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig")
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR OUTPUT_VARIABLE down_to_headers
               BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
    configure_file(tools/cmake/hcl.pc.in ${package}.pc @ONLY)
    install(FILES "${PROJECT_BINARY_DIR}/${package}.pc"
            DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

hcl_install_pc_file(hcl "" -lm)
hcl_install_pc_file(hcl-prebuilt -DHCL_PREBUILT "-L\${libdir} -lhcl -lm")

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_SOURCE_GENERATOR TGZ)
    set(CPACK_VERBATIM_VARIABLES ON)
    # Git's files, and whatever a build leaves in the checkout.
    string(REGEX REPLACE "[][+.*?^$()|\\]" "\\\\\\0" root "${PROJECT_SOURCE_DIR}")
    set(CPACK_SOURCE_IGNORE_FILES "^${root}/\\.(git/|tools/|intel-emulator/|[a-z]+_cache/)"
        "^${root}/build[^/]*/" "^${root}/[^/]*\\.(prj|tune)/" "/__pycache__/")
    include(CPack)
endif()
