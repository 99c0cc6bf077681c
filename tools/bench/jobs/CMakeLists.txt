include(CheckLanguage)
check_language(CXX)
find_package(Eigen3 3.4 QUIET NO_MODULE)
if(NOT CMAKE_CXX_COMPILER OR NOT TARGET Eigen3::Eigen OR TEAMLA_SANITIZE)
  message(STATUS "teamla-jobs is left out: it needs Eigen 3.4 and a C++ compiler, and no sanitizer")
  if(TEAMLA_TESTS AND NOT TEAMLA_SANITIZE)
    add_test(NAME bench_jobs COMMAND sh -c "echo Skipped: this needs Eigen; exit 77")
  endif()
  return()
endif()
enable_language(CXX)

set(examples ${PROJECT_SOURCE_DIR}/docs/examples)

# Eigen is slow to compile, so these are built only by name.
set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)

# The rivals get this machine's whole instruction set, as teamla's kernels do.
add_library(teamla-jobs-rivals OBJECT kalman_rivals.cpp kkt_rivals.cpp riccati_rivals.cpp rosenbrock_rivals.cpp)
set_target_properties(teamla-jobs-rivals PROPERTIES COMPILE_OPTIONS "-Wall;-O2;-march=native;-DNDEBUG")
target_compile_features(teamla-jobs-rivals PRIVATE cxx_std_17)
target_include_directories(teamla-jobs-rivals PUBLIC ${examples})
target_link_libraries(teamla-jobs-rivals PRIVATE Eigen3::Eigen teamla::teamla)

add_executable(teamla-jobs main.c race.c ../system.c kalman.c kkt.c riccati.c rosenbrock.c wide_solve.c)
target_compile_definitions(teamla-jobs PRIVATE EXAMPLES="${examples}" JOBS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(teamla-jobs PRIVATE teamla-jobs-rivals teamla::teamla Threads::Threads m)

if(TEAMLA_TESTS) # it checks every result, and a missed target fails nothing
  add_test(NAME bench_jobs COMMAND sh -c [["$0" --build "$1" --parallel 1 --target teamla-jobs && "$2" --repeats 1]]
           ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} $<TARGET_FILE:teamla-jobs>)
  set_tests_properties(bench_jobs PROPERTIES LABELS long COST 90 RESOURCE_LOCK build)
endif()
