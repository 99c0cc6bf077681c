add_subdirectory(jobs)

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
add_library(teamla-bench-common STATIC bands.c batch.c problem.c system.c verify.c)
target_link_libraries(teamla-bench-common PUBLIC teamla-probed-registry teamla::teamla Threads::Threads m)

# All else of teamla-bench, which its tests link too.
add_library(teamla-bench-parts STATIC
    driver_cuda.c driver_opencl.c estimates.c measure.c options.c ours.c passes.c peak.c peer.c precompile.c ragged.c
    report.c room.c start.c stopwatch.c supervise.c sweep.c targets.c
    ../../host/backends/cuda/driver.c ../../host/os/library.c)
target_link_libraries(teamla-bench-parts PUBLIC teamla-bench-common ${CMAKE_DL_LIBS})

add_executable(teamla-bench main.c)
target_link_libraries(teamla-bench PRIVATE teamla-bench-parts)

# The system's headers give only the prototypes, so every routine is sure to be the linked library's own.
function(add_cpu_peer name library)
  add_executable(teamla-bench-${name} ${ARGN} peers/lapack.c peers/serve.c peers/variants.c)
  target_include_directories(teamla-bench-${name} SYSTEM PRIVATE ${BENCH_LAPACKE_INCLUDE_DIRS} ${BENCH_OPENBLAS_INCLUDE_DIRS})
  target_link_libraries(teamla-bench-${name} PRIVATE teamla-bench-common ${library})
  add_dependencies(teamla-bench teamla-bench-${name})
endfunction()

set(TEAMLA_PEERS "" CACHE PATH "A prefix with OpenBLAS or MKL for teamla-bench, as tools/get-peers makes")
if(TEAMLA_PEERS AND EXISTS ${TEAMLA_PEERS}/lib/libopenblas.so.0)
  add_cpu_peer(openblas ${TEAMLA_PEERS}/lib/libopenblas.so.0 peers/openblas.c)
else()
  add_cpu_peer(openblas PkgConfig::BENCH_OPENBLAS peers/openblas.c)
endif()
if(TEAMLA_PEERS AND EXISTS ${TEAMLA_PEERS}/include/mkl.h)
  add_cpu_peer(mkl ${TEAMLA_PEERS}/lib/libmkl_rt.so peers/mkl.c)
  add_cpu_peer(mkl-intel ${TEAMLA_PEERS}/lib/libmkl_rt.so peers/mkl.c peers/mkl_intel.c)
  target_compile_definitions(teamla-bench-mkl-intel PRIVATE MKL_NAME="MKL-Intel")
  target_link_options(teamla-bench-mkl-intel PRIVATE -rdynamic)
  foreach(peer mkl mkl-intel)
    target_include_directories(teamla-bench-${peer} SYSTEM PRIVATE ${TEAMLA_PEERS}/include)
  endforeach()
endif()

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
