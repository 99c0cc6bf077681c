add_library(teamla-test-mock OBJECT mock.c)
target_link_libraries(teamla-test-mock PUBLIC teamla-test-support)
foreach(function
    malloc calloc aligned_alloc free asprintf regcomp regfree open_memstream fclose statvfs
    clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clGetDeviceInfo clCreateContext clRetainContext clReleaseContext
    clCreateCommandQueue clGetCommandQueueInfo clRetainCommandQueue clReleaseCommandQueue clFlush clFinish
    clCreateProgramWithSource clBuildProgram clGetProgramBuildInfo clReleaseProgram
    clCreateKernel clGetKernelWorkGroupInfo clSetKernelArg clEnqueueNDRangeKernel clReleaseKernel
    clCreateBuffer clGetMemObjectInfo clEnqueueReadBuffer clEnqueueWriteBuffer clReleaseMemObject)
  target_link_options(teamla-test-mock INTERFACE LINKER:--wrap=${function})
endforeach()

# Each program runs on the default device and on the host twin, unless it is for only one of them. One that is
# IN_DOUBLE needs no second run for float.
function(add_robustness_test name)
  cmake_parse_arguments(test "MOCKED;OPENCL_ONLY;TWIN_ONLY;IN_DOUBLE" "" "" ${ARGN})
  add_executable(test_${name} ${name}.c)
  if(test_MOCKED)
    target_link_libraries(test_${name} PRIVATE teamla-test-mock teamla-static)
  else()
    target_link_libraries(test_${name} PRIVATE teamla-test-support teamla::teamla Threads::Threads)
  endif()
  if(NOT TEAMLA_SANITIZE AND NOT test_TWIN_ONLY)
    if(test_IN_DOUBLE)
      add_test(NAME robustness.${name} COMMAND test_${name})
      set_tests_properties(robustness.${name} PROPERTIES ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT}" TIMEOUT 1200)
    else()
      add_device_test(robustness.${name} test_${name})
    endif()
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
add_robustness_test(ragged MOCKED IN_DOUBLE)
add_robustness_test(ragged_refusals IN_DOUBLE)
add_robustness_test(threads)
add_robustness_test(cold_start OPENCL_ONLY IN_DOUBLE)
add_robustness_test(scale MOCKED)
add_robustness_test(resources MOCKED IN_DOUBLE)
add_robustness_test(shared_matrix MOCKED IN_DOUBLE)
add_robustness_test(choice MOCKED OPENCL_ONLY IN_DOUBLE)
add_robustness_test(stand_in MOCKED OPENCL_ONLY IN_DOUBLE)
add_robustness_test(watchdog MOCKED OPENCL_ONLY IN_DOUBLE)
if(NOT TEAMLA_SANITIZE) # a sanitizer needs vast address space and larger stacks
  add_robustness_test(process IN_DOUBLE)
  add_robustness_test(stack TWIN_ONLY)
  add_test(NAME robustness.layouts.long COMMAND test_layouts long_*)
  add_test(NAME robustness.ragged.long COMMAND test_ragged long_*)
  set_tests_properties(robustness.layouts.long robustness.ragged.long PROPERTIES
    ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT}" LABELS longest COST 160)
  foreach(name faults ragged refusals resources threads watchdog)
    set_property(TEST robustness.${name} PROPERTY LABELS long)
  endforeach()
endif()
set_tests_properties(robustness.threads.twin PROPERTIES LABELS "twin;threads")
