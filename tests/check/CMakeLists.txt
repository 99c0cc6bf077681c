add_executable(teamla-faulty faulty_library.c ${PROJECT_SOURCE_DIR}/tools/command/main.c)
target_link_libraries(teamla-faulty PRIVATE teamla-subcommands)
target_link_options(teamla-faulty PRIVATE
    LINKER:--wrap=tla_set_launch_shape,--wrap=tla_same_bits,--wrap=tla_solve,--wrap=tla_block_sum)
add_test(NAME check.faults COMMAND ${TEAMLA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/faults.py $<TARGET_FILE:teamla-faulty>)

add_executable(twin_hashes twin_hashes.c pinned_inputs.c)
target_link_libraries(twin_hashes PRIVATE teamla-check)
target_compile_definitions(twin_hashes PRIVATE HASH_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/hashes")
add_test(NAME check.hashes COMMAND twin_hashes)
add_custom_target(renew-hashes COMMAND twin_hashes --renew)

add_executable(too_little_memory too_little_memory.c)
target_compile_options(too_little_memory PRIVATE -O0)
target_link_libraries(too_little_memory PRIVATE teamla::teamla)
add_test(NAME check.too_little_memory COMMAND too_little_memory)

set(tuning ${TEAMLA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tuning.py ${PROJECT_BINARY_DIR} ${CMAKE_C_COMPILER})
add_test(NAME check.tuning_constraints COMMAND ${tuning} Constraints)

add_test(NAME check.twin COMMAND teamla-command check --quick --device host)
set_tests_properties(check.hashes PROPERTIES LABELS twin)

function(add_device_check name cost)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "LABELS" "COMMAND;ENVIRONMENT")
  add_test(NAME check.${name} COMMAND ${arg_COMMAND})
  set_tests_properties(check.${name} PROPERTIES COST ${cost} SKIP_RETURN_CODE 77 LABELS "${arg_LABELS}")
  set_property(TEST check.${name} PROPERTY ENVIRONMENT ${TEAMLA_TEST_ENVIRONMENT} ${arg_ENVIRONMENT})
endfunction()

# An empty name means the default device, which $TEAMLA_DEVICE chooses when the test runs.
set(check sh -c [["$0" check --device "$TEAMLA_DEVICE" "$@"]] $<TARGET_FILE:teamla-command>)
# These compile most kernels. By their costs, tests that need the same ones start later and find them cached.
add_device_check(quick 600 LABELS long COMMAND ${check} --quick --double)
add_device_check(quick.float 400 LABELS longest COMMAND ${check} --quick --float)
# Without AVX-512, the two above have these vectors already.
add_device_check(vectors_256 200 LABELS longest
                 COMMAND sh -c [[grep -q avx512f /proc/cpuinfo || exit 77 && "$@"]] sh ${check} --quick
                 ENVIRONMENT TEAMLA_BUILD_OPTIONS=-DTLA_VECTOR_BYTES=32)
add_device_check(cooperative 100 LABELS long COMMAND ${check} --quick --double --team 32
                 solve lu_inverse solve_spd lstsq eigh_jacobi block_sum_weighted ldl qr_pivoted)
add_device_check(without_double 300 LABELS longest
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without-double $<TARGET_FILE:teamla-command>)
add_device_check(tuning_sweep 500 LABELS long COMMAND ${tuning} Sweep)
add_device_check(tuning_sweep.extremes 500 LABELS longest COMMAND ${tuning} SweepOfExtremes)
