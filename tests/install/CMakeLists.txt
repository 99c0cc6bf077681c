foreach(way installed deb fetched)
  add_test(NAME install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-install ${way} ${PROJECT_BINARY_DIR})
endforeach()
set_tests_properties(install.fetched install.deb PROPERTIES LABELS long COST 45)
set_tests_properties(install.deb PROPERTIES RESOURCE_LOCK build) # it builds every instruction set

if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_library(teamla-layout OBJECT layout.c)
  target_link_libraries(teamla-layout PRIVATE teamla::teamla)
endif()

add_test(NAME install.kernel_header COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-kernel-header ${PROJECT_SOURCE_DIR})
