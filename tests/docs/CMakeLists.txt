# Runs the examples, each of which checks its own results, and checks the manual against the code.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)

foreach(name aerofoils align_points curve_fit gaussian_process heat_step kkt_systems mixed_sizes mmse own_queue
  solve_batch)
  add_test(NAME examples.${name} COMMAND ${name})
endforeach()
add_test(NAME examples.kalman COMMAND kalman)
add_test(NAME examples.rosenbrock COMMAND rosenbrock)
set_tests_properties(examples.solve_batch PROPERTIES
  PASS_REGULAR_EXPRESSION "x = \\(1, 2\\)\nx = \\(0, 0\\), singular\nx = \\(3, 2\\)\n")

add_test(NAME examples.pyopencl
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-pyopencl ${examples}/newton_step.py $<TARGET_FILE:teamla>)
# A routine that is given a wrong shape then does nothing, which the example notices.
set_tests_properties(examples.curve_fit examples.heat_step examples.mixed_sizes examples.pyopencl PROPERTIES
  ENVIRONMENT TEAMLA_BUILD_OPTIONS=-DTLA_CHECK_SHAPES)

if(TARGET mpi_batch)
  set(mpi_example $<TARGET_FILE:mpi_batch>)
endif()
add_test(NAME examples.mpi COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-mpi ${MPIEXEC_EXECUTABLE} ${mpi_example})

add_executable(test_nist_fit nist_fit.c)
target_compile_definitions(test_nist_fit PRIVATE EXAMPLES="${examples}" MODELS="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_nist_fit PRIVATE teamla-test-support teamla::teamla)
add_test(NAME examples.nist_fit COMMAND test_nist_fit)

find_program(TEAMLA_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME docs.manual COMMAND ${TEAMLA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py ${CMAKE_C_COMPILER})
