# Every test runs once, under the sanitizers unless it is listed here. These spend their time in
# the library or measure it, and so use the optimised one.
set(optimised_scripts test_auto test_headers test_inline test_limits test_numbers_random
    test_generators test_opencl_runs test_install test_calling test_placed_projects
    test_kernel_division test_vitis_values test_project_scripts test_python_module test_memories)
# These replace functions of libc as they link, which a shared library would not see.
set(wrapping_scripts test_nothing_lost test_out_of_memory)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_library(CMOCKA cmocka)
if(NOT CMOCKA)
    message(FATAL_ERROR "The tests need cmocka, which tools/setup installs. "
                        "To install hcl alone, configure with -DHCL_BUILD_TESTS=OFF.")
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Werror -DHCL__WARN_OF_SHADOWS)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
# A finding must not look like a refusal, whose exit status is 1.
set(sanitizer_options ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1
                      UBSAN_OPTIONS=exitcode=99:print_stacktrace=1)

set_target_properties(hcl_prebuilt PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF EXCLUDE_FROM_ALL OFF)
target_compile_options(hcl_prebuilt PRIVATE ${warnings} -O2)

add_library(hcl_instrumented OBJECT ${HCL_IMPLEMENTATION_SOURCE})
target_link_libraries(hcl_instrumented PUBLIC hcl::hcl ${sanitizers})
target_compile_options(hcl_instrumented PRIVATE ${warnings} ${sanitizers} -g1
                                                -DHCL__SEPARATE_ALLOCATIONS)
set_target_properties(hcl_instrumented PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Shared, since the tests link hundreds of programs to it; with no soname they find it by its path.
add_library(hcl_sanitized SHARED)
set_target_properties(hcl_sanitized PROPERTIES NO_SONAME ON)
target_link_libraries(hcl_sanitized PRIVATE hcl_instrumented)
add_library(hcl_sanitized_archive STATIC)
target_link_libraries(hcl_sanitized_archive PRIVATE hcl_instrumented)

file(GLOB generators CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/generators/*.c)
foreach(source IN LISTS generators)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hcl::prebuilt)
    target_compile_options(${name} PRIVATE ${warnings})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
    add_test(NAME generators/${name} COMMAND ${name} emit --force -o ${name}.prj)
    set_tests_properties(generators/${name} PROPERTIES LABELS generators)
endforeach()

file(GLOB units CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS units)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE hcl::hcl ${CMOCKA} ${sanitizers})
    # A unit uses only some of the functions in the headers that it includes.
    target_compile_options(${name} PRIVATE ${warnings} -Wno-unused-function ${sanitizers} -g1
                                           -DHCL__SEPARATE_ALLOCATIONS)
    add_test(NAME unit/${name} COMMAND ${name})
    set_tests_properties(unit/${name} PROPERTIES ENVIRONMENT "${sanitizer_options}" LABELS unit)
endforeach()

function(hcl_add_python_test label script library flags)
    cmake_path(GET script STEM name)
    add_test(NAME ${label}/${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
             COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider ${script})
    list(JOIN flags " " flags)
    set(environment ${sanitizer_options} HCL_TEST_CC=${CMAKE_C_COMPILER} "HCL_TEST_FLAGS=${flags}"
                    HCL_TEST_IMPLEMENTATION=$<TARGET_FILE:${library}>
                    HCL_TEST_CACHE=${PROJECT_BINARY_DIR}/cache)
    set_tests_properties(${label}/${name} PROPERTIES ENVIRONMENT "${environment}" LABELS ${label}
                                                     TIMEOUT 900)
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    if(name IN_LIST optimised_scripts)
        hcl_add_python_test(optimised ${script} hcl_prebuilt "")
    elseif(name IN_LIST wrapping_scripts)
        hcl_add_python_test(sanitized ${script} hcl_sanitized_archive "${sanitizers}")
    else()
        hcl_add_python_test(sanitized ${script} hcl_sanitized "${sanitizers}")
    endif()
endforeach()
