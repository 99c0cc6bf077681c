# Part of teamla's build, and also a project of its own for an installed teamla.
cmake_minimum_required(VERSION 3.22)
if(NOT TARGET teamla::teamla)
  project(teamla-examples C)
  find_package(teamla 1 REQUIRED)
endif()

function(add_example name source)
  add_executable(${name} ${source})
  target_compile_definitions(${name} PRIVATE EXAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE teamla::teamla ${ARGN})
endfunction()

foreach(name aerofoils align_points gaussian_process heat_step kkt_systems mixed_sizes mmse own_queue solve_batch)
  add_example(${name} ${name}.c)
endforeach()
add_example(curve_fit curve_fit/main.c)
add_example(kalman kalman/main.c)
add_example(rosenbrock rosenbrock/main.c)

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  add_example(mpi_batch mpi_batch.c MPI::MPI_C)
endif()
