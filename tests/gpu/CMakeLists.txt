# The simulated GPU, and the tests that run on it. See docs/simulator.md.

set(cache_folder $ENV{XDG_CACHE_HOME} $ENV{HOME}/.cache)
list(GET cache_folder 0 cache_folder)
set(TEAMLA_SIMULATOR_HOME ${cache_folder}/teamla-simulator CACHE PATH "NVIDIA's compilers, and what they have compiled")

add_library(teamla-simulator MODULE
  ptx/base.c ptx/decode.c ptx/flow.c ptx/parse.c ptx/tokens.c
  machine/collectives.c machine/cost.c machine/execute.c machine/integers.c machine/launch.c machine/memory.c
  machine/races.c machine/reals.c
  driver/buffers.c driver/compiler.c driver/device.c driver/front_ends.c driver/kernels.c driver/objects.c
  driver/profile.c driver/programs.c driver/report.c
  driver/cuda_devices.c driver/cuda_memory.c driver/cuda_modules.c driver/cuda_streams.c)
set_target_properties(teamla-simulator PROPERTIES C_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION ON)
target_include_directories(teamla-simulator PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(teamla-simulator PRIVATE SIMULATOR_HOME="${TEAMLA_SIMULATOR_HOME}")
target_compile_options(teamla-simulator PRIVATE -O3 -march=native -fopenmp-simd -ffp-contract=off -fno-math-errno
  -fno-trapping-math -Wno-unused-parameter -Wno-missing-field-initializers)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_options(teamla-simulator PRIVATE -mprefer-vector-width=512)
endif()
target_link_libraries(teamla-simulator PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)

file(GENERATE OUTPUT vendors/simulator.icd CONTENT "$<TARGET_FILE:teamla-simulator>\n")
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cuda)
add_custom_command(TARGET teamla-simulator POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:teamla-simulator> cuda/libcuda.so.1)
set(simulate ${PROJECT_BINARY_DIR}/bin/simulate)
configure_file(simulate.in ${simulate} @ONLY)

add_library(teamla-measure STATIC estimate/measure.c)
target_link_libraries(teamla-measure PUBLIC teamla-check)
add_dependencies(teamla-measure teamla-simulator)
add_executable(estimate estimate/main.c)
add_executable(ceilings estimate/ceilings.c)
target_link_libraries(estimate PRIVATE teamla-measure)
target_link_libraries(ceilings PRIVATE teamla-measure)

foreach(name cuda cuda_backend faults instructions kernel_api same_bits)
  add_executable(test_gpu_${name} tests/${name}.c)
  target_include_directories(test_gpu_${name} PRIVATE ../routines)
  target_compile_definitions(test_gpu_${name} PRIVATE
    GPU_TESTS="${CMAKE_CURRENT_SOURCE_DIR}/tests" GPU_BUILD="${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(test_gpu_${name} PRIVATE teamla-test-oracle)
  add_dependencies(test_gpu_${name} teamla-simulator)
endforeach()
target_sources(test_gpu_cuda_backend PRIVATE ../../host/backends/cuda/driver.c ../../host/os/library.c)
target_link_libraries(test_gpu_cuda_backend PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Usage: add_gpu_test(NAME [LONG] [WITHOUT_PTXAS] [COMPILER 535|nvrtc] RUN PROGRAM [ARGUMENT...])
function(add_gpu_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "LONG;WITHOUT_PTXAS" COMPILER RUN)
  list(POP_FRONT test_RUN program)
  if(TARGET ${program})
    set(program $<TARGET_FILE:${program}>)
  endif()
  set(settings TEAMLA_SIM_COMPILER=${test_COMPILER} TEAMLA_SIM_PTXAS=$<NOT:$<BOOL:${test_WITHOUT_PTXAS}>>)
  add_test(NAME gpu.${name} COMMAND ${simulate} ${program} ${test_RUN})
  set_tests_properties(gpu.${name} PROPERTIES ENVIRONMENT "${settings}")
  if(test_LONG)
    set_tests_properties(gpu.${name} PROPERTIES LABELS long COST 300)
  endif()
endfunction()

add_gpu_test(faults RUN test_gpu_faults)
add_gpu_test(instructions RUN test_gpu_instructions)
add_gpu_test(first_solve RUN test_gpu_same_bits a_first_solve*)
add_gpu_test(example RUN own_queue)

set(cuda_backend $<TARGET_FILE:test_gpu_cuda_backend>)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/broken/libcuda.so.1 "")
add_gpu_test(cuda_backend WITHOUT_PTXAS RUN ${cuda_backend})
add_gpu_test(cuda_backend.cache WITHOUT_PTXAS RUN ${cuda_backend} alone_kernels*)
add_gpu_test(cuda_backend.no_nvrtc RUN ${cuda_backend} alone_a_missing_nvrtc*)
add_gpu_test(cuda_backend.no_driver
  RUN env LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/broken ${cuda_backend} alone_a_missing_driver*)
add_gpu_test(cuda_backend.no_opencl_or_pools WITHOUT_PTXAS
  RUN env OCL_ICD_VENDORS=/nowhere TEAMLA_DEVICE=gpu TEAMLA_SIM_CUDA_POOLS=0 ${cuda_backend} alone_gpu*)

add_gpu_test(ceilings LONG RUN ceilings ${CMAKE_CURRENT_SOURCE_DIR}/ceilings.txt)
add_gpu_test(cuda LONG COMPILER nvrtc RUN ${CMAKE_CURRENT_SOURCE_DIR}/tests/with-nvcc
  ${TEAMLA_SIMULATOR_HOME} ${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:test_gpu_cuda>)
add_gpu_test(sample.ptxas LONG RUN test_gpu_same_bits a_sample_f64)

# ptxas takes longer than all else, and the simulator runs the same PTX without it.
add_gpu_test(each_shape LONG WITHOUT_PTXAS RUN test_gpu_same_bits each_shape_f64)
add_gpu_test(other_sizes LONG WITHOUT_PTXAS RUN test_gpu_same_bits other_*)
add_gpu_test(portable LONG WITHOUT_PTXAS
  RUN env TEAMLA_BUILD_OPTIONS=-DTLA_WARPS=0 $<TARGET_FILE:test_gpu_same_bits> other_pivots_in_subgroups_f64)
add_gpu_test(sample.float LONG WITHOUT_PTXAS RUN test_gpu_same_bits a_sample_f32)
add_gpu_test(sample.complex LONG WITHOUT_PTXAS RUN test_gpu_same_bits a_sample_c*)
add_gpu_test(sample.535 LONG WITHOUT_PTXAS COMPILER 535 RUN test_gpu_same_bits a_sample_f64)
add_gpu_test(sample.cuda LONG WITHOUT_PTXAS RUN env TEAMLA_DEVICE=cuda $<TARGET_FILE:test_gpu_same_bits> a_sample_f64)
add_gpu_test(column_major LONG WITHOUT_PTXAS RUN test_column_major cooperative*)
add_gpu_test(hard_cases LONG WITHOUT_PTXAS RUN test_hard_cases in_a_cooperative_team_f64)
add_gpu_test(functions LONG WITHOUT_PTXAS RUN test_functions each_function*)
add_gpu_test(kernel_api LONG WITHOUT_PTXAS RUN test_gpu_kernel_api)
add_gpu_test(kernel_api.nvrtc LONG WITHOUT_PTXAS COMPILER nvrtc RUN test_gpu_kernel_api)

add_test(NAME gpu.amd_waves COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/amd-waves)
set_tests_properties(gpu.amd_waves PROPERTIES LABELS long)
