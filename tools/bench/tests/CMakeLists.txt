# These check results and never time.
add_executable(test_bench_verify test_verify.c)
target_link_libraries(test_bench_verify PRIVATE teamla-bench-parts PkgConfig::CMOCKA)
add_test(NAME bench_verify COMMAND test_bench_verify)
set_tests_properties(bench_verify PROPERTIES LABELS host)

add_test(NAME bench_every_work COMMAND teamla-bench --device host --size 3,37,45x7,7x20 --batch 5 --repeats 1
         --layout both --csv)
add_test(NAME bench_scan COMMAND teamla-bench lu qr svd matmul --device host --scan 3 --draws 6 --batch 2 --repeats 1)
add_test(NAME bench_ragged COMMAND teamla-bench ragged --device host --batch 1 --repeats 1 --precision float
         --layout columns)
add_test(NAME bench_bands COMMAND teamla-bench bands --device host --size 1,37 --width 2,9 --rhs 2 --batch 5 --repeats 1
         --layout both --precision float --csv)
add_test(NAME bench_complex_bands COMMAND teamla-bench bands --device host --size 37 --width 3 --batch 5 --repeats 1
         --layout interleaved --complex)
add_test(NAME bench_on_device
         COMMAND teamla-bench lu --size 37 --batch 1 --precision double --repeats 1 --peer host --jobs 2)

add_executable(faulty_peer faulty_peer.c ../peers/serve.c)
target_link_libraries(faulty_peer PRIVATE teamla-bench-common)
add_test(NAME bench_goes_on
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/goes-on $<TARGET_FILE:teamla-bench> $<TARGET_FILE:faulty_peer>)

if(NOT TEAMLA_SANITIZE)
  set(simulate ${PROJECT_BINARY_DIR}/bin/simulate)
  add_executable(test_bench_gpu_rows test_gpu_rows.c)
  target_link_libraries(test_bench_gpu_rows PRIVATE teamla-bench-parts PkgConfig::CMOCKA)
  target_compile_definitions(test_bench_gpu_rows PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")
  add_test(NAME bench_gpu_rows COMMAND ${simulate} $<TARGET_FILE:test_bench_gpu_rows>)
  add_test(NAME bench_gpu_report COMMAND ${simulate} ${CMAKE_CURRENT_SOURCE_DIR}/report-on-simulator
           ${PROJECT_BINARY_DIR} $<TARGET_FILE:teamla-simulator>)
  add_test(NAME bench_gpu_bundle COMMAND ${simulate} ${CMAKE_CURRENT_SOURCE_DIR}/bundle-on-simulator
           ${PROJECT_BINARY_DIR})
  set_tests_properties(bench_gpu_rows bench_gpu_report bench_gpu_bundle PROPERTIES ENVIRONMENT TEAMLA_SIM_PTXAS=0)
  set_tests_properties(bench_gpu_report bench_gpu_bundle PROPERTIES LABELS long)
endif()
