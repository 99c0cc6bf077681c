# The library: the host layer, the kernels' source as text, and the same kernels compiled as the host twin.

add_library(teamla-interface INTERFACE)
target_include_directories(teamla-interface INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(teamla-interface INTERFACE OpenCL::OpenCL Threads::Threads m)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# These override the flags of a project that embeds teamla. With no build type, the twin would not be optimised.
add_compile_options(-fno-fast-math -ffp-contract=off -fno-math-errno $<$<CONFIG:>:-O2>)

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.h)
set(kernel_header ${PROJECT_SOURCE_DIR}/include/teamla/kernel.h)
add_custom_command(
  OUTPUT kernel_source.c
  COMMAND ${CMAKE_COMMAND} -DINPUT=${kernel_header} -DOUTPUT=kernel_source.c -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${kernel_header} ${PROJECT_SOURCE_DIR}/include/teamla/constants.h ${kernel_files}
  VERBATIM)
set_source_files_properties(kernel_source.c PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

add_library(teamla-objects OBJECT
  arguments.c array.c cholesky.c context.c devices.c eigh.c error.c gradients.c launch.c lu.c memory.c overlap.c
  plan.c products.c programs.c qr.c routine.c same_bits.c kernel_source.c)
target_link_libraries(teamla-objects PUBLIC teamla-interface)

function(add_twin name)
  foreach(bits 32 64)
    add_library(${name}_${bits} OBJECT twin.c)
    target_compile_definitions(${name}_${bits} PRIVATE TWIN=${name}_${bits} TWIN_BITS=${bits})
    target_compile_options(${name}_${bits} PRIVATE ${ARGN})
    target_link_libraries(${name}_${bits} PRIVATE teamla-interface)
    target_sources(teamla-objects INTERFACE $<TARGET_OBJECTS:${name}_${bits}>)
  endforeach()
endfunction()

# On x86-64 a second twin uses AVX2 and fma, and the first is left to old processors. A sanitizer cannot see into
# AVX2's masked accesses, so it gets only the first.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT TEAMLA_SANITIZE)
  add_twin(teamla_twin $<$<NOT:$<CONFIG:Debug>>:-O1>)
  add_twin(teamla_twin_fma -mavx2 -mfma)
  target_compile_definitions(teamla-objects PRIVATE TEAMLA_FMA_TWIN)
else()
  add_twin(teamla_twin)
endif()

add_library(teamla)
add_library(teamla::teamla ALIAS teamla)
target_link_libraries(teamla PRIVATE $<BUILD_INTERFACE:teamla-objects> Threads::Threads PUBLIC OpenCL::OpenCL m)
target_include_directories(teamla PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(teamla PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINKER_LANGUAGE C)
