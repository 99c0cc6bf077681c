# The numerical tests. Each runs on the OpenCL device, which TEAMLA_DEVICE can change, and most on the CPU back end too.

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

# Each kernels/FAMILY/tests/NAME.c is a program like those here.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/tests/*.c)
list(APPEND programs gradients.c decomposition_gradients.c hard_cases.c range_cases.c data_sets.c same_bits.c scaling.c
  column_major.c graded.c sized_kernels.c complex_numbers.c)
list(TRANSFORM programs REPLACE "^.*/|[.]c$" "" OUTPUT_VARIABLE on_host)
# Complex kernels take a driver long to compile, so it gets only the sample in same_bits.c.
set(on_device ${on_host})
list(FILTER on_device EXCLUDE REGEX complex)
set(quick lu cholesky triangular qr products)
foreach(program IN LISTS programs ITEMS largest.c kernel_api.c kernel_api_from_c.c races.c)
  cmake_path(GET program STEM name)
  add_executable(test_${name} ${program})
  target_link_libraries(test_${name} PRIVATE teamla-test-oracle)
endforeach()
target_sources(test_decomposition_gradients PRIVATE long_decompositions.c)
foreach(name IN LISTS on_device ITEMS largest kernel_api)
  if(name IN_LIST quick)
    add_device_test(routines.${name} test_${name} QUICK)
  else()
    add_device_test(routines.${name} test_${name})
  endif()
endforeach()
foreach(name IN LISTS on_host ITEMS kernel_api_from_c)
  add_host_test(routines.${name} test_${name})
endforeach()
if(TEAMLA_SANITIZE) # its large matrices would take minutes, on paths that the other tests take too
  set_tests_properties(routines.data_sets.host PROPERTIES DISABLED ON)
endif()
set_tests_properties(routines.same_bits.host PROPERTIES COST 20)
set_tests_properties(routines.kernel_api routines.same_bits routines.sized_kernels PROPERTIES COST 150)

# The kernels of the kernel API's tests as plain C. Those in double get options under which a compiler contracts all
# that it can, and the others are quick to compile.
add_library(teamla-test-forms-in-c STATIC forms_in_c.c team_tools_in_c.c)
target_link_libraries(teamla-test-forms-in-c PUBLIC teamla-test-oracle)
set_source_files_properties(team_tools_in_c.c PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(test_kernel_api_from_c PRIVATE teamla-test-forms-in-c)
target_link_libraries(test_range_cases PRIVATE teamla-test-forms-in-c)
function(add_plain_c form source type)
  set(kernel ${form}_forms_${type})
  add_library(teamla-test-${kernel} OBJECT plain_c.c)
  target_compile_definitions(teamla-test-${kernel} PRIVATE
    KERNEL=${kernel} BITS=$<IF:$<IN_LIST:${type},f32$<SEMICOLON>c64>,32,64>
    IN_LOCAL=$<STREQUAL:${form},local> WIDE=$<STREQUAL:${form},wide>
    FORMS_FILE="${source}_forms.cl" CALLS_FILE="${source}_calls.h")
  if(type MATCHES ^c)
    string(TOUPPER ${type} upper)
    target_compile_definitions(teamla-test-${kernel} PRIVATE COMPLEX=${type} TLA_WITH_${upper})
  endif()
  add_dependencies(teamla-test-${kernel} written-forms)
  target_compile_options(teamla-test-${kernel} PRIVATE ${ARGN} ${sanitized_kernel_options})
  target_link_libraries(teamla-test-${kernel} PRIVATE teamla::teamla)
  target_sources(teamla-test-forms-in-c PRIVATE $<TARGET_OBJECTS:teamla-test-${kernel}>)
endfunction()
if(NOT TEAMLA_SANITIZE) # a sanitizer cannot see into masked vector accesses
  set(contracting -march=native -ffp-contract=fast)
else()
  set(contracting -DTLA_COMPACT)
endif()
add_plain_c(global team f64 ${contracting})
add_plain_c(local team f32 -O1 -DTLA_COMPACT)
add_plain_c(lane lane f32 -O1 -DTLA_COMPACT)
add_plain_c(lane lane f64 ${contracting})
add_plain_c(wide lane f64 ${contracting})
add_plain_c(global team c128 -O1 -DTLA_COMPACT)
add_plain_c(lane lane c64 ${contracting})
add_plain_c(wide lane c128 -O1 -DTLA_COMPACT)
# The linter reads plain_c.c once for each exported command. The other four have every form and every type.
set_target_properties(teamla-test-global_forms_f64 teamla-test-lane_forms_f32 teamla-test-lane_forms_f64
  teamla-test-wide_forms_c128 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME routines.fast_math_from_c
  COMMAND ${CMAKE_C_COMPILER} -ffast-math -fsyntax-only -x c ${PROJECT_SOURCE_DIR}/include/teamla/kernel.h)
set_tests_properties(routines.fast_math_from_c PROPERTIES PASS_REGULAR_EXPRESSION "teamla needs IEEE arithmetic")

# Oclgrind exits with 0 whatever it finds, so its output decides.
set(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/under-oclgrind)
set(finding "Kernel: |OCLGRIND|Oclgrind:|Oclgrind -")
add_test(NAME routines.races COMMAND ${oclgrind} $<TARGET_FILE:test_races>)
add_test(NAME routines.uninitialized COMMAND ${oclgrind} --uninitialized $<TARGET_FILE:test_races> small_*)
set_tests_properties(routines.races routines.uninitialized PROPERTIES
  LABELS long COST 200 FAIL_REGULAR_EXPRESSION ${finding})
add_test(NAME routines.races_are_seen COMMAND ${oclgrind} $<TARGET_FILE:test_races> --race)
set_tests_properties(routines.races_are_seen PROPERTIES PASS_REGULAR_EXPRESSION ${finding})
