find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(BENCH_OPENBLAS QUIET IMPORTED_TARGET openblas)
  pkg_check_modules(BENCH_LAPACKE QUIET lapacke)
endif()
if(NOT BENCH_OPENBLAS_FOUND OR NOT BENCH_LAPACKE_FOUND)
  message(STATUS "teamla-bench is left out: it needs OpenBLAS and LAPACKE")
  return()
endif()
find_package(Threads REQUIRED)

# What both sides need to make the same inputs and to check their results.
add_library(teamla-bench-common STATIC batch.c problem.c system.c verify.c)
target_link_libraries(teamla-bench-common PUBLIC Threads::Threads m)

add_executable(teamla-bench
    main.c measure.c options.c ours.c peak.c peer.c precompile.c report.c start.c sweep.c targets.c)
target_link_libraries(teamla-bench PRIVATE teamla-bench-common teamla::teamla)

# LAPACKE gives only the Fortran prototypes, so every routine is sure to be OpenBLAS's own.
add_executable(teamla-bench-openblas peers/openblas.c peers/serve.c)
target_include_directories(teamla-bench-openblas SYSTEM PRIVATE ${BENCH_LAPACKE_INCLUDE_DIRS})
target_link_libraries(teamla-bench-openblas PRIVATE teamla-bench-common PkgConfig::BENCH_OPENBLAS)
add_dependencies(teamla-bench teamla-bench-openblas)

# Only this peer loads NVIDIA's libraries, so teamla-bench starts without them. XsyevBatched needs a recent toolkit.
if(NOT TEAMLA_SANITIZE)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(TARGET CUDA::cusolver AND TARGET CUDA::cublas AND TARGET CUDA::cudart)
  add_executable(teamla-bench-nvidia peers/nvidia.c peers/serve.c)
  target_link_libraries(teamla-bench-nvidia PRIVATE teamla-bench-common CUDA::cusolver CUDA::cublas CUDA::cudart)
  add_dependencies(teamla-bench teamla-bench-nvidia)
else()
  message(STATUS "teamla-bench gets no NVIDIA peer: it needs cuBLAS and cuSOLVER of CUDA 12.8 or later")
endif()

if(TARGET PkgConfig::CMOCKA)
  add_subdirectory(tests)
endif()
