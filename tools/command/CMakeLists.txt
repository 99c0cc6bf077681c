find_package(ZLIB 1.2.9 REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(NOT CSV_INCLUDE_DIR OR NOT CSV_LIBRARY)
  message(FATAL_ERROR "The teamla command needs libcsv (Debian's libcsv-dev). -DTEAMLA_TOOLS=OFF builds the library alone.")
endif()

# Everything but main, so that tests can link it against a faulty library.
add_library(teamla-subcommands STATIC
    check.c console.c determinant.c devices.c eigh.c factor.c input.c job.c json.c lstsq.c matching.c output.c
    report.c residual.c scaling.c sides.c singularity.c solve.c solver.c svd.c symmetry.c
    formats/complex_cell.c formats/marks.c formats/matrix_market.c formats/npy.c formats/number.c formats/read.c
    formats/rows.c formats/source.c formats/table.c formats/table_layout.c formats/text.c)
target_include_directories(teamla-subcommands PUBLIC .)
target_include_directories(teamla-subcommands SYSTEM PRIVATE ${CSV_INCLUDE_DIR})
find_package(Threads REQUIRED)
target_link_libraries(teamla-subcommands PUBLIC teamla-check Threads::Threads ZLIB::ZLIB ${CSV_LIBRARY})

add_executable(teamla-command main.c)
target_link_libraries(teamla-command PRIVATE teamla-subcommands)

include(GNUInstallDirs)
file(RELATIVE_PATH path_to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(teamla-command PROPERTIES OUTPUT_NAME teamla INSTALL_RPATH "$ORIGIN/${path_to_library}")
install(TARGETS teamla-command)
