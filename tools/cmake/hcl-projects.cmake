# hcl_add_project(<name> SOURCES <file>... | GENERATOR <executable target>
#                 [DIRECTORY <folder>] [OPTIONS <word>...] [DEPENDS <file or target>...]
#                 [BYPRODUCTS <file of the project>...] [EXCLUDE_FROM_ALL])
#
# Adds the target <name>, which emits a project at build time. See docs/installing.md.
function(hcl_add_project name)
    cmake_parse_arguments(PARSE_ARGV 1 arg EXCLUDE_FROM_ALL "GENERATOR;DIRECTORY"
                          "SOURCES;OPTIONS;DEPENDS;BYPRODUCTS")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "hcl_add_project(${name}): unexpected '${arg_UNPARSED_ARGUMENTS}'; "
                            "put the generator's parameters and options after OPTIONS")
    endif()
    if(DEFINED arg_SOURCES AND NOT DEFINED arg_GENERATOR)
        set(arg_GENERATOR ${name}_generator)
        add_executable(${arg_GENERATOR} EXCLUDE_FROM_ALL ${arg_SOURCES})
        target_link_libraries(${arg_GENERATOR} PRIVATE hcl::prebuilt)
    elseif(DEFINED arg_SOURCES OR NOT TARGET "${arg_GENERATOR}")
        message(FATAL_ERROR "hcl_add_project(${name}): give either SOURCES, or as GENERATOR an "
                            "executable target that is already defined")
    endif()

    if(NOT DEFINED arg_DIRECTORY)
        set(arg_DIRECTORY ${name}.prj)
    endif()
    cmake_path(ABSOLUTE_PATH arg_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
    list(TRANSFORM arg_BYPRODUCTS PREPEND "${arg_DIRECTORY}/")
    if(NOT arg_EXCLUDE_FROM_ALL)
        set(all ALL)
    else()
        set(all "")
    endif()

    # A file whose text stays the same keeps its date, so none of them can say when this last ran.
    set(stamp "${arg_DIRECTORY}/.hcl-stamp")
    add_custom_command(
        OUTPUT "${stamp}"
        BYPRODUCTS ${arg_BYPRODUCTS}
        COMMAND ${arg_GENERATOR} emit -o "${arg_DIRECTORY}" ${arg_OPTIONS}
        COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
        DEPENDS ${arg_GENERATOR} ${arg_DEPENDS}
        WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
        COMMENT "Generating the hcl project ${name}"
        VERBATIM)
    add_custom_target(${name} ${all} DEPENDS "${stamp}")
    set_target_properties(${name} PROPERTIES HCL_DIRECTORY "${arg_DIRECTORY}")
endfunction()
