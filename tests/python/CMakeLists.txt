# All but the test of packaging import the package from the build folder, with this build's library.
function(add_python_test script environment)
  cmake_path(GET script STEM name)
  string(REPLACE test_ "" name ${name})
  if(name MATCHES cuda) # the simulator stands in for the driver
    set(simulate ${PROJECT_BINARY_DIR}/bin/simulate)
  endif()
  add_test(NAME python.${name}
           COMMAND ${simulate} ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${environment} ${script}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST python.${name} PROPERTY ENVIRONMENT ${ARGN})
endfunction()

if(BUILD_SHARED_LIBS AND NOT TARGET teamla-python)
  add_test(NAME python.package COMMAND sh -c "echo 'SKIPPED: the package needs python3-dev'; exit 77")
elseif(BUILD_SHARED_LIBS)
  foreach(name linalg memory failures factors bands mixed descriptions process packaging)
    add_python_test(test_${name}.py tools)
  endforeach()
  add_python_test(../../docs/examples/stacks.py tools)
  add_python_test(test_opencl.py tools PYOPENCL_NO_CACHE=1)
  foreach(script test_scipy test_torch test_torch_transforms ../../docs/examples/covariance_layer
                 ../../docs/examples/from_jax)
    add_python_test(${script}.py peers TORCHINDUCTOR_CACHE_DIR=${PROJECT_BINARY_DIR}/python-cache/inductor)
  endforeach()
  add_python_test(test_cuda.py cuda TEAMLA_SIM_PTXAS=0)
  add_python_test(test_torch_cuda.py peers TEAMLA_SIM_PTXAS=0)
  set_tests_properties(python.scipy python.torch python.torch_transforms python.covariance_layer python.from_jax
                       python.cuda python.torch_cuda python.packaging PROPERTIES LABELS long COST 45)
endif()
