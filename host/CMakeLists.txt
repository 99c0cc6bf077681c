# The library: the host layer, the kernels' source as text, and the same kernels compiled as the host twin.

add_library(teamla-interface INTERFACE)
target_include_directories(teamla-interface INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(teamla-interface INTERFACE OpenCL::OpenCL Threads::Threads m)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# These override the flags of a project that embeds teamla. With no build type, the twin would not be optimised.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno $<$<CONFIG:>:-O2>)

# A description names only the fields that it needs.
add_compile_options(-Wno-missing-field-initializers)

file(GLOB sources CONFIGURE_DEPENDS runtime/*.c routines/*.c)
list(FILTER sources EXCLUDE REGEX "/twin[.]c$")
add_library(teamla-objects OBJECT ${sources})
target_link_libraries(teamla-objects PUBLIC teamla-interface)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.h)
function(embed name input)
  add_custom_command(
    OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${input} -DOUTPUT=${name}.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS embed.cmake ${input} ${PROJECT_SOURCE_DIR}/include/teamla/constants.h ${kernel_files}
    VERBATIM)
  set_source_files_properties(${name}.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
  target_sources(teamla-objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
endfunction()
embed(teamla_kernel_header ${PROJECT_SOURCE_DIR}/include/teamla/kernel.h)

function(add_twin name family)
  foreach(bits 32 64)
    set(twin ${name}_${bits}_${family})
    math(EXPR other_bits "96 - ${bits}")
    add_library(${twin} OBJECT runtime/twin.c)
    target_compile_definitions(${twin} PRIVATE
      TWIN=${name}_${bits} TWIN_PROGRAM=<teamla/kernels/batch/${family}/program.h> TLA_NO_F${other_bits})
    target_compile_options(${twin} PRIVATE ${ARGN})
    target_link_libraries(${twin} PRIVATE teamla-interface)
    target_sources(teamla-objects INTERFACE $<TARGET_OBJECTS:${twin}>)
  endforeach()
endfunction()

# A family is a folder of kernels/batch with a program.h.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/batch/*/program.h)
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH folder)
  cmake_path(GET folder FILENAME family)
  embed(teamla_${family}_program ${program})
  # On x86-64 two more twins use AVX2 and AVX-512, and the first is left to old processors. A sanitizer cannot see into
  # their masked accesses, so it gets only the first.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT TEAMLA_SANITIZE AND NOT TEAMLA_TWIN_OPTIONS)
    add_twin(teamla_twin ${family} $<$<NOT:$<CONFIG:Debug>>:-O1>)
    add_twin(teamla_twin_avx2 ${family} -mavx2 -mfma)
    add_twin(teamla_twin_avx512 ${family} -mavx512vl -mavx512dq -mfma -DTLA_VECTOR_BYTES=64 -DTLA_NO_LANES)
    target_compile_definitions(teamla-objects PRIVATE TEAMLA_X86_TWINS)
  else()
    add_twin(teamla_twin ${family} ${TEAMLA_TWIN_OPTIONS})
  endif()
endforeach()

add_library(teamla)
add_library(teamla::teamla ALIAS teamla)
target_link_libraries(teamla PRIVATE $<BUILD_INTERFACE:teamla-objects> Threads::Threads PUBLIC OpenCL::OpenCL m)
target_include_directories(teamla PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(teamla PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE C)
