add_library(teamla-check STATIC
    check.c cholesky.c dense.c gradients.c lu.c orthogonal.c problem.c products.c trial.c wide.c)
target_include_directories(teamla-check PUBLIC .)
target_link_libraries(teamla-check PUBLIC teamla::teamla m)
