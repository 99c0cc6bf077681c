add_executable(teamla-faulty faulty_library.c ${PROJECT_SOURCE_DIR}/tools/command/main.c)
target_link_libraries(teamla-faulty PRIVATE teamla-subcommands)
target_link_options(teamla-faulty PRIVATE
    LINKER:--wrap=tla_set_launch_shape,--wrap=tla_same_bits,--wrap=tla_solve,--wrap=tla_block_sum)
add_test(NAME check.faults COMMAND ${TEAMLA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/faults.py $<TARGET_FILE:teamla-faulty>)

add_executable(twin_hashes twin_hashes.c)
target_link_libraries(twin_hashes PRIVATE teamla-check)
set(hashes ${CMAKE_CURRENT_SOURCE_DIR}/twin_hashes.txt)
add_test(NAME check.hashes COMMAND bash -o pipefail -c [["$0" | diff -u "$1" -]] $<TARGET_FILE:twin_hashes> ${hashes})
add_custom_target(renew-hashes COMMAND twin_hashes > new_hashes.txt
                  COMMAND ${CMAKE_COMMAND} -E copy new_hashes.txt ${hashes})

if(TEAMLA_SANITIZE) # the hashes take every routine through the sanitizers
  set(routines solve qr_solve)
endif()
add_test(NAME check.twin COMMAND teamla-command check --quick --device host ${routines})
set_tests_properties(check.hashes check.twin PROPERTIES LABELS twin)

function(add_device_check name cost)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME check.${name} COMMAND ${arg_COMMAND})
  set_tests_properties(check.${name} PROPERTIES COST ${cost} SKIP_RETURN_CODE 77)
  set_property(TEST check.${name} PROPERTY ENVIRONMENT ${TEAMLA_TEST_ENVIRONMENT} ${arg_ENVIRONMENT})
endfunction()

# An empty name means the default device, which $TEAMLA_DEVICE chooses when the test runs.
set(quick_check sh -c [["$0" check --quick --device "$TEAMLA_DEVICE" "$@"]] $<TARGET_FILE:teamla-command>)
# It compiles most kernels. By their costs, tests that need the same ones start later and find them cached.
add_device_check(quick 400 COMMAND ${quick_check})
# The cooperative code has no vectors, and a limit of one work-item leaves it out. These routines hold every
# loop that depends on the width.
add_device_check(vectors_256 70 COMMAND ${quick_check} --float solve cholesky lstsq eigh_tridiagonal block_sum
                 ENVIRONMENT TEAMLA_BUILD_OPTIONS=-DTLA_VECTOR_BYTES=32 POCL_MAX_WORK_GROUP_SIZE=1)
add_device_check(without_double 70 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/without-double $<TARGET_FILE:teamla-command>)
