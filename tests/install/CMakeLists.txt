foreach(way installed deb fetched)
  add_test(NAME install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install ${way} ${PROJECT_BINARY_DIR})
  set_tests_properties(install.${way} PROPERTIES ENVIRONMENT "${TEAMLA_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77)
endforeach()
set_tests_properties(install.fetched PROPERTIES LABELS longest COST 45)

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_library(teamla-layout OBJECT layout.c)
  target_link_libraries(teamla-layout PRIVATE teamla::teamla)
endif()

add_test(NAME install.kernel_header COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-kernel-header ${PROJECT_SOURCE_DIR})
set_tests_properties(install.kernel_header PROPERTIES SKIP_RETURN_CODE 77)
