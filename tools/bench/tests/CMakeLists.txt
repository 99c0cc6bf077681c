# These check results and never time.
add_executable(test_bench_verify test_verify.c ../ours.c)
target_link_libraries(test_bench_verify PRIVATE teamla-bench-common PkgConfig::CMOCKA)
add_test(NAME bench_verify COMMAND test_bench_verify)
set_tests_properties(bench_verify PROPERTIES LABELS host)

add_test(NAME bench_every_work COMMAND teamla-bench --device host --size 3,37,45x7,7x20 --batch 5 --repeats 1
         --layout both --csv)
add_test(NAME bench_scan COMMAND teamla-bench lu qr svd matmul --device host --scan 3 --draws 6 --batch 2 --repeats 1)
add_test(NAME bench_ragged COMMAND teamla-bench ragged --device host --batch 1 --repeats 1 --precision float
         --layout columns)
add_test(NAME bench_on_device
         COMMAND teamla-bench lu --size 37 --batch 1 --precision double --repeats 1 --peer host --jobs 2)

if(NOT TEAMLA_SANITIZE)
  add_test(NAME bench_gpu_report COMMAND ${PROJECT_BINARY_DIR}/bin/simulate
           ${CMAKE_CURRENT_SOURCE_DIR}/report-on-simulator ${PROJECT_BINARY_DIR} $<TARGET_FILE:teamla-simulator>)
  set_tests_properties(bench_gpu_report PROPERTIES LABELS long)
endif()
