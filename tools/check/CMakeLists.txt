# The registry names only the library's headers, so that a test can link either teamla::teamla or teamla-static.
add_library(teamla-registry STATIC
    cholesky.c condition.c dense.c eigh.c gradients.c lu.c problem.c products.c qr.c registry.c spectral.c svd.c
    symmetric.c trial.c)
target_include_directories(teamla-registry PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_compile_options(teamla-registry PRIVATE -Wno-missing-field-initializers)
target_link_libraries(teamla-registry PUBLIC OpenCL::OpenCL m)

add_library(teamla-check STATIC check.c)
target_link_libraries(teamla-check PUBLIC teamla-registry teamla::teamla)
