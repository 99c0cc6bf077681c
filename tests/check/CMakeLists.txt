add_executable(teamla-faulty faulty_library.c ${PROJECT_SOURCE_DIR}/tools/command/main.c)
target_link_libraries(teamla-faulty PRIVATE teamla-subcommands)
target_link_options(teamla-faulty PRIVATE
    LINKER:--wrap=tla_set_launch_shape,--wrap=tla_same_bits,--wrap=tla_solve,--wrap=tla_block_sum)
add_test(NAME check.faults COMMAND ${TEAMLA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/faults.py $<TARGET_FILE:teamla-faulty>)

add_executable(host_hashes host_hashes.c)
target_compile_options(host_hashes PRIVATE -Wno-missing-field-initializers)
target_link_libraries(host_hashes PRIVATE teamla-check)
target_compile_definitions(host_hashes PRIVATE KERNELS="${PROJECT_SOURCE_DIR}/kernels")
if(TEAMLA_SANITIZE)
  set(sample --sample)
endif()
add_test(NAME check.hashes COMMAND host_hashes ${sample})
add_custom_target(renew-hashes COMMAND host_hashes --renew)

if(NOT TEAMLA_SANITIZE)
  add_executable(too_little_memory too_little_memory.c)
  target_compile_options(too_little_memory PRIVATE -O0 -DTLA_COMPACT)
  target_link_libraries(too_little_memory PRIVATE teamla::teamla)
  add_test(NAME check.too_little_memory COMMAND too_little_memory)
endif()

set(tuning ${TEAMLA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tuning.py ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
add_test(NAME check.tuning_constraints COMMAND ${tuning} Constraints)

add_test(NAME check.host COMMAND teamla-command check --quick --device host)
add_test(NAME check.host.complex COMMAND teamla-command check --quick --complex --double --device host)
set_tests_properties(check.hashes PROPERTIES COST 20 LABELS host)

function(add_long_check name cost)
  add_test(NAME check.${name} COMMAND ${ARGN})
  set_tests_properties(check.${name} PROPERTIES COST ${cost} LABELS long)
endfunction()

# Every build of the CPU back end that a package ships.
get_directory_property(sets DIRECTORY ${PROJECT_SOURCE_DIR}/host DEFINITION all_sets)
get_directory_property(chosen DIRECTORY ${PROJECT_SOURCE_DIR}/host DEFINITION chosen_sets)
if(BUILD_SHARED_LIBS)
  add_long_check(complete_library 700 ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --parallel 1 --target teamla-complete)
  set_tests_properties(check.complete_library PROPERTIES FIXTURES_SETUP complete RESOURCE_LOCK build)
  foreach(set IN LISTS sets)
    # All other tests run the same objects of this build's own set, and the sanitizers run the portable code.
    set(extent whole)
    if(set STREQUAL "portable" OR chosen STREQUAL "${set};portable")
      set(extent sample)
    endif()
    add_long_check(instructions.${set} 50
      ${CMAKE_CURRENT_SOURCE_DIR}/instruction-set ${PROJECT_BINARY_DIR} ${set} ${extent})
    set_tests_properties(check.instructions.${set} PROPERTIES FIXTURES_REQUIRED complete)
  endforeach()
endif()

# These two compile most kernels. By their costs, tests that need the same ones start later and find them cached.
set(check ${CMAKE_CURRENT_SOURCE_DIR}/check-device $<TARGET_FILE:teamla-command>)
add_long_check(quick 600 ${check} 1 --quick --double)
add_long_check(quick.float 600 ${check} 1 --quick --float)
add_long_check(vectors_256 100 env TEAMLA_BUILD_OPTIONS=-DTLA_VECTOR_BYTES=32 ${check} 24 --quick)
add_long_check(quick.complex 100 ${check} 40 --quick --complex --double)
add_long_check(cooperative 200 ${check} 16 --quick --double --team 32 solve lstsq)
add_long_check(without_double 100 ${CMAKE_CURRENT_SOURCE_DIR}/without-double $<TARGET_FILE:teamla-command>)
add_long_check(tuning_sweep 300 ${tuning} Sweep)
add_long_check(entry_types 10 ${PROJECT_SOURCE_DIR}/tests/entries/check-types)
