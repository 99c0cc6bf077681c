file(GLOB registrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/check.c)
foreach(registration IN LISTS registrations)
  cmake_path(GET registration PARENT_PATH folder)
  cmake_path(GET folder FILENAME family)
  string(APPEND declarations "extern const check_suite ${family}_checks[];\n")
  string(APPEND entries "{\"${family}\", ${family}_checks}, ")
endforeach()
file(CONFIGURE OUTPUT families.c CONTENT
  "#include \"registry.h\"\n${declarations}const check_family families[] = {${entries}{0}};\n")

# The registry names only the library's headers, so that a test can link either teamla::teamla or teamla-static.
# The benchmark's has the quick residuals: see wide.h.
foreach(registry teamla-registry teamla-probed-registry)
  add_library(${registry} STATIC EXCLUDE_FROM_ALL
    dense.c generators.c listing.c pipeline.c registry.c trial.c ${registrations}
    ${CMAKE_CURRENT_BINARY_DIR}/families.c)
  target_include_directories(${registry} PUBLIC . ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${registry} PUBLIC -Wno-missing-field-initializers)
  target_link_libraries(${registry} PUBLIC OpenCL::OpenCL m)
endforeach()
target_compile_definitions(teamla-probed-registry PUBLIC PROBED=1)

add_library(teamla-check STATIC check.c)
target_link_libraries(teamla-check PUBLIC teamla-registry teamla::teamla)
