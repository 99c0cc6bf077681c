# The library: the host layer, the kernels' source as text, and the same kernels compiled for the CPU back end.

add_library(teamla-interface INTERFACE)
target_include_directories(teamla-interface INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(teamla-interface INTERFACE OpenCL::OpenCL Threads::Threads m)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# These override the flags of a project that embeds teamla. With no build type, the kernels would not be optimised.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno $<$<CONFIG:>:-O2>)

# A description names only the fields that it needs.
add_compile_options(-Wno-missing-field-initializers)

file(GLOB sources CONFIGURE_DEPENDS core/*.c os/*.c backends/opencl/*.c backends/cuda/*.c backends/cpu/backend.c
  ${PROJECT_SOURCE_DIR}/kernels/*/routines.c)
add_library(teamla-common OBJECT ${sources})
target_link_libraries(teamla-common PUBLIC teamla-interface)

set(families ${sources})
list(FILTER families INCLUDE REGEX "/routines[.]c$")
list(TRANSFORM families REPLACE "^.*/([^/]+)/routines[.]c$" "FAMILY(\\1)")
list(JOIN families "" families)
set_source_files_properties(core/description.c PROPERTIES COMPILE_DEFINITIONS TEAMLA_FAMILIES=${families})

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.h)
function(embed name input)
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${input} -DOUTPUT=${name}.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${input} ${PROJECT_SOURCE_DIR}/include/teamla/constants.h ${kernel_files}
    VERBATIM)
  set_source_files_properties(${name}.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(teamla-common PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()
embed(teamla_kernel_header ${PROJECT_SOURCE_DIR}/include/teamla/kernel.h)

# Each kernels.h is a program.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/kernels.h)
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET folder FILENAME family)
  embed(teamla_${family}_program ${program})
endforeach()

include(backends/cpu/builds.cmake)

# Usage: add_teamla(TARGET SHARED|STATIC|"" SET...)
# A whole library with these instruction sets. Only the lists of those and of the back ends are its own objects.
function(add_teamla target kind)
  set(host ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  add_library(${target} ${kind} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:teamla-common> ${host}/backends/backends.c)
  link_cpu_builds(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} PUBLIC OpenCL::OpenCL m)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

add_teamla(teamla "" ${chosen_sets})
add_library(teamla::teamla ALIAS teamla)
set_target_properties(teamla PROPERTIES EXCLUDE_FROM_ALL OFF)

# A package must be fast on any processor, so it gets this library in place of that one.
get_target_property(kind teamla TYPE)
string(REPLACE _LIBRARY "" kind ${kind})
add_teamla(teamla-complete ${kind} ${all_sets})
set_target_properties(teamla-complete PROPERTIES OUTPUT_NAME teamla
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/complete ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/complete)

if(TEAMLA_TESTS) # for those that reach inside
  add_teamla(teamla-static STATIC ${chosen_sets})
endif()
