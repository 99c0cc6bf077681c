# Compiles the kernels for each instruction set. Sets `all_sets`, and `chosen_sets` by TEAMLA_INSTRUCTIONS.

add_custom_command(
  OUTPUT programs.h entries.h
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${CMAKE_CURRENT_LIST_DIR}/list.cmake
  DEPENDS ${CMAKE_CURRENT_LIST_DIR}/list.cmake ${sources} ${programs}
  VERBATIM)
add_custom_target(teamla-kernel-list DEPENDS programs.h entries.h)

# Usage: add_cpu_build(SET WITH_FIXED_SIZES [OPTION...])
# Nothing is compiled until a library asks for it.
function(add_cpu_build set sized)
  set(definitions_of_f32 TLA_NO_F64)
  set(definitions_of_f64 TLA_NO_F32)
  set(definitions_of_c64 TLA_NO_F64 TLA_WITH_C64)
  set(definitions_of_c128 TLA_NO_F32 TLA_WITH_C128)
  set(parts teams lanes)
  if(sized)
    list(APPEND parts 8 7 6 5 4 3 2)
    set_property(GLOBAL PROPERTY teamla_definitions_of_${set} TEAMLA_SIZED_${set})
  endif()
  foreach(part IN LISTS parts)
    foreach(type c128 c64 f64 f32)
      if(type MATCHES "^c" AND part GREATER 4) # TLA_COMPLEX_UNROLLED_N
        continue()
      endif()
      set(target teamla-${set}-${part}-${type})
      add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/kernels.c)
      add_dependencies(${target} teamla-kernel-list)
      target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR})
      target_compile_definitions(${target} PRIVATE LIST=teamla_${set}_${part}_${type} RUN_GROUP=teamla_${set}_run_${type}
        ${definitions_of_${type}} WITH_TEAMS=$<STREQUAL:${part},teams> WITH_LANES=$<STREQUAL:${part},lanes>)
      if(part MATCHES "^[0-9]$")
        target_compile_definitions(${target} PRIVATE TLA_N=${part})
      endif()
      target_compile_options(${target} PRIVATE ${ARGN} ${TEAMLA_KERNEL_OPTIONS})
      set_property(GLOBAL APPEND PROPERTY teamla_objects_of_${set} $<TARGET_OBJECTS:${target}>)
    endforeach()
  endforeach()
endfunction()

# Usage: link_cpu_builds(TARGET SET...)
function(link_cpu_builds target)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/builds.c)
  foreach(set IN LISTS ARGN)
    get_property(objects GLOBAL PROPERTY teamla_objects_of_${set})
    target_sources(${target} PRIVATE ${objects})
    get_property(definitions GLOBAL PROPERTY teamla_definitions_of_${set})
    target_compile_definitions(${target} PRIVATE ${definitions})
  endforeach()
endfunction()

# The kernels are vectorised and unrolled by hand. These of GCC's passes take a third of its time, and gain nothing.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(spared_passes code-hoisting crossjumping cse-follow-jumps expensive-optimizations gcse ipa-icf peephole2
    rerun-cse-after-loop schedule-insns2 thread-jumps tree-pre tree-tail-merge tree-vectorize tree-vrp)
  list(TRANSFORM spared_passes PREPEND -fno-)
  list(APPEND spared_passes -mno-stv) # it sends the indices' minima through vector registers
endif()

# On x86-64, the portable build is only for processors without fma. A sanitizer cannot see into masked accesses, so it
# gets that one alone.
if(TEAMLA_SANITIZE)
  set(all_sets portable)
  add_cpu_build(portable NO ${sanitized_kernel_options})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(all_sets avx512 avx2 portable)
  add_cpu_build(avx512 YES ${spared_passes} -mavx512vl -mavx512dq -mfma -DTLA_VECTOR_BYTES=64)
  add_cpu_build(avx2 YES ${spared_passes} -mavx2 -mfma)
  add_cpu_build(portable NO -DTLA_COMPACT $<$<NOT:$<CONFIG:Debug>>:-Og>)
else()
  set(all_sets portable)
  add_cpu_build(portable YES)
endif()

if(TEAMLA_INSTRUCTIONS STREQUAL "all" OR (TEAMLA_INSTRUCTIONS STREQUAL "native" AND CMAKE_CROSSCOMPILING))
  set(chosen_sets ${all_sets})
elseif(TEAMLA_INSTRUCTIONS STREQUAL "native")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -march=native -dM -E -x c /dev/null OUTPUT_VARIABLE macros ERROR_QUIET)
  if("avx512" IN_LIST all_sets AND macros MATCHES "__AVX512VL__" AND macros MATCHES "__AVX512DQ__")
    set(chosen_sets avx512)
  elseif("avx2" IN_LIST all_sets AND macros MATCHES "__AVX2__" AND macros MATCHES "__FMA__")
    set(chosen_sets avx2)
  else()
    set(chosen_sets portable)
  endif()
else()
  set(chosen_sets ${TEAMLA_INSTRUCTIONS})
endif()
list(APPEND chosen_sets portable)
list(REMOVE_DUPLICATES chosen_sets)
foreach(set IN LISTS chosen_sets)
  if(NOT set IN_LIST all_sets)
    message(FATAL_ERROR "TEAMLA_INSTRUCTIONS names \"${set}\", but may be native, all, or some of: ${all_sets}")
  endif()
endforeach()
message(STATUS "The CPU back end is built for: ${chosen_sets}")
