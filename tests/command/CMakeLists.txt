# Debian's NumPy belongs to the system's Python, which need not be the first on the PATH.
find_program(TEAMLA_PYTHON python3 HINTS /usr/bin REQUIRED)

function(add_command_test name)
  add_test(NAME command.${name} COMMAND ${TEAMLA_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py)
  set_property(TEST command.${name} PROPERTY ENVIRONMENT TEAMLA=$<TARGET_FILE:teamla-command> ${ARGN})
endfunction()

# A folder that lists no driver keeps the drivers' own leaks out of the sanitizers' reports.
foreach(name accuracy complex_formats complex_subcommands formats near_singular output rank subcommands tables)
  add_command_test(${name} TEAMLA_DEVICE=host OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR})
  set_tests_properties(command.${name} PROPERTIES LABELS host)
endforeach()
if(NOT TEAMLA_SANITIZE)
  add_command_test(memory TEAMLA_DEVICE=host OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR})
endif()
add_command_test(signals)
add_command_test(data_sets TEAMLA_DATA_DIR=${TEAMLA_DATA_DIR})

# docs/command.md tells how to run these.
option(TEAMLA_FUZZ "Build a libFuzzer target for the file readers (needs Clang)" OFF)
if(TEAMLA_FUZZ)
  set(tools ${PROJECT_SOURCE_DIR}/tools)
  set(instruments -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  file(GLOB readers ${tools}/command/formats/*.c)
  find_package(ZLIB REQUIRED)
  add_executable(fuzz_reader fuzz_reader.c ${readers} ${tools}/check/dense.c)
  target_include_directories(fuzz_reader PRIVATE ${tools}/check ${tools}/command ${CSV_INCLUDE_DIR})
  target_compile_options(fuzz_reader PRIVATE ${instruments})
  target_link_libraries(fuzz_reader PRIVATE teamla::teamla ZLIB::ZLIB ${CSV_LIBRARY} ${instruments})
else()
  # Compiled all the same, so that it cannot fall behind the readers.
  add_library(fuzz_reader OBJECT fuzz_reader.c)
  target_link_libraries(fuzz_reader PRIVATE teamla-subcommands)
endif()
