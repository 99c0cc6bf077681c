add_library(teamla-test-support STATIC arrays.c compare.c data.c generators.c mixtures.c problems.c random.c runner.c)
target_include_directories(teamla-test-support PUBLIC .)
target_compile_definitions(teamla-test-support PRIVATE TEAMLA_DATA_DIR="${TEAMLA_DATA_DIR}")
# Only the library's headers are named here, so that a test can link either teamla::teamla or teamla-static.
target_link_libraries(teamla-test-support PUBLIC teamla-registry PkgConfig::CMOCKA PkgConfig::LAPACKE PkgConfig::OPENBLAS m)

# Runs a program of such cases on the default device. That mostly compiles kernels, so both tests start with the
# label `longest`.
function(add_device_test name program)
  add_test(NAME ${name} COMMAND ${program})
  add_test(NAME ${name}.float COMMAND ${program})
  set_tests_properties(${name} ${name}.float PROPERTIES
    ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77 TIMEOUT 14400 LABELS longest)
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT TEAMLA_TEST_PRECISION=highest)
  set_property(TEST ${name}.float APPEND PROPERTY ENVIRONMENT TEAMLA_TEST_PRECISION=float)
endfunction()
