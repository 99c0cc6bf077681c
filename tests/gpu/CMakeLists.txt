add_test(NAME gpu.assemble_f64 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble 64)
# Float has the same source and needs fewer registers, so a kernel of each kind stands for all.
add_test(NAME gpu.assemble_f32 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble 32 solve block_sum lane_solve)
set_tests_properties(gpu.assemble_f64 gpu.assemble_f32 PROPERTIES SKIP_RETURN_CODE 77 COST 160)
