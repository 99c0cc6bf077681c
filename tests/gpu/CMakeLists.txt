foreach(bits 32 64)
  add_test(NAME gpu.assemble_f${bits} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assemble ${bits})
  set_tests_properties(gpu.assemble_f${bits} PROPERTIES SKIP_RETURN_CODE 77 COST 80)
endforeach()
