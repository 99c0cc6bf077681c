add_library(teamla-test-support STATIC arrays.c compare.c data.c generators.c random.c runner.c)
target_include_directories(teamla-test-support PUBLIC .)
target_compile_definitions(teamla-test-support PRIVATE TEAMLA_DATA_DIR="${TEAMLA_DATA_DIR}")
# Only the library's headers are named here, so that a test can link either teamla::teamla or teamla-objects.
target_include_directories(teamla-test-support PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(teamla-test-support PUBLIC PkgConfig::CMOCKA PkgConfig::LAPACKE PkgConfig::OPENBLAS m)
