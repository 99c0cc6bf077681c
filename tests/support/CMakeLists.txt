add_library(teamla-test-support STATIC
  arrays.c compare.c data.c generators.c mixtures.c problems.c runner.c sample.c)
target_include_directories(teamla-test-support PUBLIC .)
target_compile_definitions(teamla-test-support PRIVATE TEAMLA_DATA_DIR="${TEAMLA_DATA_DIR}")
# Sanitizers slow the kernels tenfold, so their builds leave the largest sizes to the plain one.
if(TEAMLA_SANITIZE)
  target_compile_definitions(teamla-test-support PUBLIC SANITIZED=1)
else()
  target_compile_definitions(teamla-test-support PUBLIC SANITIZED=0)
endif()
# Only the library's headers are named here, so that a test can link either teamla::teamla or teamla-static.
target_link_libraries(teamla-test-support PUBLIC teamla-registry PkgConfig::CMOCKA PkgConfig::LAPACKE PkgConfig::OPENBLAS m)

# Usage: add_host_test(NAME COMMAND...)
# On the CPU back end. The sanitizers run these.
function(add_host_test name)
  add_test(NAME ${name}.host COMMAND ${ARGN})
  set_tests_properties(${name}.host PROPERTIES ENVIRONMENT TEAMLA_DEVICE=host LABELS host)
endfunction()

# Usage: add_device_test(NAME PROGRAM [QUICK] [IN_DOUBLE])
# On the OpenCL device, a test for each precision. They mostly wait for its compiler, so few are quick.
function(add_device_test name program)
  cmake_parse_arguments(test "QUICK;IN_DOUBLE" "" "" ${ARGN})
  add_test(NAME ${name} COMMAND ${program})
  if(NOT test_QUICK)
    set_tests_properties(${name} PROPERTIES LABELS long)
  endif()
  if(NOT test_IN_DOUBLE)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT TEAMLA_TEST_PRECISION=highest)
    add_test(NAME ${name}.float COMMAND ${program})
    set_tests_properties(${name}.float PROPERTIES ENVIRONMENT TEAMLA_TEST_PRECISION=float LABELS long)
  endif()
endfunction()
