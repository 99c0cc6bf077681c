# All but the test of packaging import the package from the build folder, with this build's library.
function(add_python_test name environment)
  add_test(NAME python.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${environment}
                                       ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(python.${name} PROPERTIES SKIP_RETURN_CODE 77)
  set_property(TEST python.${name} PROPERTY ENVIRONMENT ${TEAMLA_TEST_ENVIRONMENT} ${ARGN})
endfunction()

if(BUILD_SHARED_LIBS)
  foreach(name linalg failures factors mixed)
    add_python_test(${name} tools TEAMLA_DEVICE=host)
    set_tests_properties(python.${name} PROPERTIES LABELS twin)
  endforeach()
  add_python_test(process tools)
  add_python_test(opencl tools PYOPENCL_NO_CACHE=1)
  add_python_test(torch torch TEAMLA_DEVICE=host OMP_NUM_THREADS=1)
  add_python_test(packaging tools)
  set_tests_properties(python.torch python.packaging PROPERTIES LABELS long COST 45)
endif()
