// NVIDIA's compilers, as tests/gpu/get-compilers leaves them, behind a cache on disk.
#ifndef TEAMLA_SIM_COMPILER_H
#define TEAMLA_SIM_COMPILER_H

#include <stdbool.h>

#include "../machine/counts.h"

typedef struct {
    char *ptx;  // NULL if the build failed
    char *ptx_path;
    char *log;  // of the failure, or ptxas's report
    double seconds;
} compiled;

// $TEAMLA_SIM_COMPILER: "595" or "535" for that driver's OpenCL front end, or "nvrtc".
const char *compiler_name(void);

// Each gives PTX. The first compiles, and the second only files what it is given.
compiled compile(const char *source, const char *options, bool with_lines);
compiled adopt_ptx(const char *ptx);
// Gives the log, and takes the PTX away if ptxas refuses it.
void assemble(compiled *c, const char *options);
resources resources_of(const compiled *c, const char *kernel);
spills spills_of(const compiled *c, const char *kernel, const char *function);
void free_compiled(compiled *c);

// front_ends.c: each returns the PTX, or NULL and a log.
typedef char *front_end(const char *library, const char *source, const char *options, bool with_lines, char **log);
front_end run_opencl_front_end, run_nvrtc;

#endif
