# The numerical tests. Each runs on the default device, which TEAMLA_DEVICE can change, and most again on the host twin.

set(CMAKE_INCLUDE_CURRENT_DIR ON)
add_executable(write_forms write_forms.c)
target_link_libraries(write_forms PRIVATE teamla-check)
set(written team_calls.h lane_calls.h work_size.c)
list(TRANSFORM written PREPEND fresh/ OUTPUT_VARIABLE fresh)
add_custom_command(OUTPUT ${written} DEPENDS write_forms
  COMMAND ${CMAKE_COMMAND} -E make_directory fresh COMMAND write_forms fresh
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${fresh} .)
add_custom_target(written-forms DEPENDS ${written})

add_compile_options(-Wno-missing-field-initializers) # a problem's size leaves out what its routines do not have
add_library(teamla-test-oracle STATIC
  chains.c comparisons.c forms.c launches.c matrix_types.c programs.c ratios.c team_tools.c user_kernels.c work_size.c)
add_dependencies(teamla-test-oracle written-forms)
target_link_libraries(teamla-test-oracle PUBLIC teamla-test-support teamla::teamla)
target_compile_definitions(teamla-test-oracle PRIVATE
  TEST_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" TEST_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
# Sanitizers slow the twin tenfold, so their builds leave the largest sizes to the plain one.
string(COMPARE NOTEQUAL "${TEAMLA_SANITIZE}" "" sanitized)
target_compile_definitions(teamla-test-oracle PUBLIC SANITIZED=${sanitized})

function(add_routine_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;ENVIRONMENT;PROPERTIES")
  add_test(NAME routines.${name} COMMAND ${test_COMMAND})
  set_tests_properties(routines.${name} PROPERTIES
    ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT};${test_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 14400 ${test_PROPERTIES})
endfunction()

set(on_both lu cholesky triangular qr eigh products gradients hard_cases range_cases data_sets same_bits scaling
  column_major svd polar min_norm pivoted condition ldl cholesky_update generalized decomposition_gradients)
set(on_device largest kernel_api sized_kernels)
set(on_twin kernel_api_from_c)
foreach(name IN LISTS on_both on_device on_twin ITEMS races)
  add_executable(test_${name} ${name}.c)
  target_link_libraries(test_${name} PRIVATE teamla-test-oracle)
endforeach()
foreach(name IN LISTS on_both on_device)
  add_device_test(routines.${name} test_${name})
endforeach()
foreach(name lu cholesky triangular qr products)
  set_property(TEST routines.${name} PROPERTY LABELS "")
  set_property(TEST routines.${name}.float PROPERTY LABELS long)
endforeach()
# Most of these find their kernels in the driver's cache after check.quick.
foreach(name eigh gradients hard_cases data_sets svd polar min_norm pivoted condition ldl cholesky_update generalized
             decomposition_gradients largest kernel_api)
  set_property(TEST routines.${name} PROPERTY LABELS long)
endforeach()
foreach(name IN LISTS on_both on_twin)
  add_routine_test(${name}.twin COMMAND test_${name} ENVIRONMENT TEAMLA_DEVICE=host PROPERTIES LABELS twin)
endforeach()
foreach(name same_bits column_major kernel_api sized_kernels)
  add_routine_test(${name}.long COMMAND test_${name} long_* PROPERTIES LABELS longest COST 200)
endforeach()
if(TEAMLA_SANITIZE)
  set_tests_properties(routines.data_sets.twin PROPERTIES DISABLED ON)
endif()
set_tests_properties(routines.kernel_api.long routines.sized_kernels.long PROPERTIES COST 350)
set_tests_properties(routines.kernel_api PROPERTIES COST 110)

# The kernels of the kernel API's tests as plain C. Two get options under which a compiler contracts all that it can.
add_library(teamla-test-forms-in-c STATIC forms_in_c.c team_tools_in_c.c)
target_link_libraries(teamla-test-forms-in-c PUBLIC teamla-test-oracle)
target_link_libraries(test_kernel_api_from_c PRIVATE teamla-test-forms-in-c)
target_link_libraries(test_range_cases PRIVATE teamla-test-forms-in-c)
function(add_plain_c form source bits)
  set(kernel ${form}_forms_${bits})
  add_library(teamla-test-${kernel} OBJECT plain_c.c)
  target_compile_definitions(teamla-test-${kernel} PRIVATE
    KERNEL=${kernel} BITS=${bits} IN_LOCAL=$<STREQUAL:${form},local> WIDE=$<STREQUAL:${form},wide>
    FORMS_FILE="${source}_forms.cl" CALLS_FILE="${source}_calls.h")
  add_dependencies(teamla-test-${kernel} written-forms)
  target_compile_options(teamla-test-${kernel} PRIVATE ${ARGN})
  target_link_libraries(teamla-test-${kernel} PRIVATE teamla::teamla)
  target_sources(teamla-test-forms-in-c PRIVATE $<TARGET_OBJECTS:teamla-test-${kernel}>)
endfunction()
if(NOT TEAMLA_SANITIZE) # a sanitizer cannot see into masked vector accesses
  set(contracting -march=native -ffp-contract=fast)
endif()
add_plain_c(global team 64 ${contracting})
add_plain_c(local team 32)
add_plain_c(lane lane 32)
add_plain_c(lane lane 64 ${contracting})
add_plain_c(wide lane 64 ${contracting})
add_routine_test(fast_math_from_c
  COMMAND ${CMAKE_C_COMPILER} -ffast-math -fsyntax-only -x c ${PROJECT_SOURCE_DIR}/include/teamla/kernel.h
  PROPERTIES PASS_REGULAR_EXPRESSION "teamla needs IEEE arithmetic")

# Oclgrind exits with 0 whatever it finds, so its output decides.
find_program(OCLGRIND oclgrind)
if(OCLGRIND)
  set(oclgrind ${OCLGRIND} --data-races --max-errors 5 --local-mem-size 131072)
  set(finding "Kernel: |OCLGRIND|Oclgrind:|Oclgrind -")
  # It cannot run the alias marks that inlining leaves, nor track values through the optimiser's `freeze`.
  set(no_inlining "TEAMLA_BUILD_OPTIONS=-w -fno-inline -Dalways_inline=unused")
  add_routine_test(races COMMAND ${oclgrind} $<TARGET_FILE:test_races>
    ENVIRONMENT TEAMLA_DEVICE=oclgrind ${no_inlining} PROPERTIES LABELS longest COST 200 FAIL_REGULAR_EXPRESSION ${finding})
  add_routine_test(uninitialized COMMAND ${oclgrind} --uninitialized $<TARGET_FILE:test_races> small_*
    ENVIRONMENT TEAMLA_DEVICE=oclgrind "${no_inlining} -cl-opt-disable"
    PROPERTIES LABELS longest COST 70 FAIL_REGULAR_EXPRESSION ${finding})
  add_routine_test(races_are_seen COMMAND ${oclgrind} $<TARGET_FILE:test_races> --race
    ENVIRONMENT TEAMLA_DEVICE=oclgrind PROPERTIES LABELS longest PASS_REGULAR_EXPRESSION ${finding})
else()
  add_routine_test(races COMMAND ${CMAKE_COMMAND} -E echo "Skipped: Oclgrind is not installed"
    PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
endif()
