# This folder comes last, so that CTest reads policy.cmake when it knows every test.

function(gather_tests folder)
  get_property(tests DIRECTORY ${folder} PROPERTY TESTS)
  set_property(GLOBAL APPEND PROPERTY teamla_tests ${tests})
  get_property(folders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    gather_tests(${inner})
  endforeach()
endfunction()
gather_tests(${PROJECT_SOURCE_DIR})
get_property(all_tests GLOBAL PROPERTY teamla_tests)

configure_file(policy.cmake.in policy.cmake @ONLY)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/policy.cmake)
