# Writes two files for kernels.c into the current folder: programs.h includes every family's program, and entries.h has
# a line for each kernel that the host layer names. ROOT is the project's folder.
cmake_minimum_required(VERSION 3.22)

file(GLOB needs RELATIVE ${ROOT} ${ROOT}/kernels/*/routines.h) # these come first, since they ask for the algorithms
file(GLOB programs RELATIVE ${ROOT} ${ROOT}/kernels/*/kernels.h)
set(includes ${needs} ${programs})
list(TRANSFORM includes REPLACE ".+" "#include <teamla/\\0>")
list(JOIN includes "\n" includes)
file(CONFIGURE OUTPUT programs.h CONTENT "${includes}\n")

file(GLOB sources ${ROOT}/host/core/*.c ${ROOT}/kernels/*/routines.c)
foreach(source IN LISTS sources)
  file(READ ${source} text)
  string(REGEX MATCHALL "\nTEAMLA_(LANE_|CPU_)?ENTRY[(][^)]*[)]" own "${text}")
  list(APPEND entries ${own})
endforeach()
list(REMOVE_DUPLICATES entries)
list(JOIN entries "" entries)
file(CONFIGURE OUTPUT entries.h CONTENT "${entries}\n")
