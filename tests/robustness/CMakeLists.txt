add_library(teamla-test-problems STATIC problems.c)
target_link_libraries(teamla-test-problems PUBLIC teamla-test-support)
target_compile_options(teamla-test-problems PRIVATE -Wno-missing-field-initializers)

add_library(teamla-test-mock OBJECT mock.c)
target_link_libraries(teamla-test-mock PUBLIC teamla-test-problems)
foreach(function
    malloc calloc aligned_alloc free asprintf regcomp regfree open_memstream fclose
    clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext clRetainContext clReleaseContext
    clCreateCommandQueue clGetCommandQueueInfo clRetainCommandQueue clReleaseCommandQueue clFlush clFinish
    clCreateProgramWithSource clBuildProgram clGetProgramBuildInfo clReleaseProgram
    clCreateKernel clGetKernelWorkGroupInfo clSetKernelArg clEnqueueNDRangeKernel clReleaseKernel
    clCreateBuffer clGetMemObjectInfo clEnqueueReadBuffer clEnqueueWriteBuffer clReleaseMemObject)
  target_link_options(teamla-test-mock INTERFACE LINKER:--wrap=${function})
endforeach()

# Each program runs on the default device, and on the host twin unless it needs OpenCL.
function(add_robustness_test name)
  cmake_parse_arguments(test "MOCKED;OPENCL_ONLY" "" "" ${ARGN})
  add_executable(test_${name} ${name}.c)
  if(test_MOCKED)
    target_link_libraries(test_${name} PRIVATE teamla-test-mock teamla-objects)
  else()
    target_link_libraries(test_${name} PRIVATE teamla-test-problems teamla::teamla Threads::Threads)
  endif()
  if(NOT TEAMLA_SANITIZE)
    add_test(NAME robustness.${name} COMMAND test_${name})
    set_tests_properties(robustness.${name} PROPERTIES ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT}" TIMEOUT 900)
  endif()
  if(NOT test_OPENCL_ONLY)
    add_test(NAME robustness.${name}.twin COMMAND test_${name})
    set_tests_properties(robustness.${name}.twin PROPERTIES
      ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT};TEAMLA_DEVICE=host" LABELS twin TIMEOUT 600)
  endif()
endfunction()

find_package(Threads REQUIRED)
add_robustness_test(layouts MOCKED)
add_robustness_test(refusals)
add_robustness_test(values)
add_robustness_test(faults MOCKED)
add_robustness_test(threads)
add_robustness_test(cold_start OPENCL_ONLY)
add_robustness_test(scale MOCKED)
add_robustness_test(resources MOCKED)
set_tests_properties(robustness.threads.twin PROPERTIES LABELS "twin;threads")
