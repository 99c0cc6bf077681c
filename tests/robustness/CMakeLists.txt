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

# Each program runs on the OpenCL device and on the CPU back end, unless it is for only one of them. One that is MOCKED
# or looks INSIDE gets the static library. add_device_test has the other options.
function(add_robustness_test name)
  cmake_parse_arguments(test "MOCKED;INSIDE;OPENCL_ONLY;HOST_ONLY" "" "" ${ARGN})
  add_executable(test_${name} ${name}.c)
  if(test_MOCKED)
    target_link_libraries(test_${name} PRIVATE teamla-test-mock)
  endif()
  if(test_MOCKED OR test_INSIDE)
    target_link_libraries(test_${name} PRIVATE teamla-test-support teamla-registry teamla-static)
  else()
    target_link_libraries(test_${name} PRIVATE teamla-test-support teamla::teamla Threads::Threads)
  endif()
  if(NOT TEAMLA_SANITIZE AND NOT test_HOST_ONLY)
    add_device_test(robustness.${name} test_${name} ${test_UNPARSED_ARGUMENTS})
  endif()
  if(NOT test_OPENCL_ONLY)
    add_host_test(robustness.${name} test_${name})
  endif()
endfunction()

add_robustness_test(layouts MOCKED)
add_robustness_test(refusals)
add_robustness_test(values)
add_robustness_test(faults MOCKED IN_DOUBLE)
add_robustness_test(miscompiles MOCKED OPENCL_ONLY IN_DOUBLE)
add_robustness_test(ragged MOCKED IN_DOUBLE)
add_robustness_test(ragged_refusals QUICK IN_DOUBLE)
add_robustness_test(threads IN_DOUBLE)
add_robustness_test(cold_start OPENCL_ONLY QUICK IN_DOUBLE)
add_robustness_test(scale MOCKED)
add_robustness_test(resources MOCKED IN_DOUBLE)
add_robustness_test(shared_matrix MOCKED QUICK IN_DOUBLE)
add_robustness_test(choice MOCKED OPENCL_ONLY QUICK IN_DOUBLE)
add_robustness_test(routing MOCKED OPENCL_ONLY QUICK IN_DOUBLE)
add_robustness_test(watchdog MOCKED OPENCL_ONLY IN_DOUBLE)
add_robustness_test(progress INSIDE IN_DOUBLE)
target_link_options(test_progress PRIVATE LINKER:--wrap=teamla_seconds)
add_robustness_test(pool INSIDE HOST_ONLY)
target_link_options(test_pool PRIVATE LINKER:--wrap=pthread_create)
add_robustness_test(cores INSIDE HOST_ONLY)
if(NOT TEAMLA_SANITIZE) # a sanitizer needs vast address space and larger stacks
  add_robustness_test(process QUICK IN_DOUBLE)
  add_robustness_test(stack HOST_ONLY)
endif()
set_property(TEST robustness.threads.host robustness.pool.host APPEND PROPERTY LABELS threads)
