// A peer runs in processes of its own, so that its threads, locks and environment touch nothing of ours, and so that
// the benchmark starts where a peer's libraries are missing. Each reads requests from a socket, its standard input,
// and answers there.
#ifndef BENCH_PROTOCOL_H
#define BENCH_PROTOCOL_H

#include <time.h>

#include "../problem.h"

typedef enum { BEGIN, PREPARE, RESTORE, RUN, CHECK, RELEASE } command;

// Names a GPU to both OpenCL and CUDA, which may number them differently. All zeros leaves the choice to the peer.
typedef struct {
    unsigned char bytes[16];
} uuid;

typedef struct {
    command command;
    uuid device;      // BEGIN
    problem problem;  // PREPARE: this process's part of the batch,
    int64_t first;    // and where it starts
    int variant;      // RESTORE
    clockid_t clock;  // RUN
} request;

typedef struct {
    double value;    // PREPARE: the number of variants; RUN: seconds, or infinity; CHECK: the number of wrong results
    char text[128];  // BEGIN: the library; RESTORE: the variant
} reply;

// What each peer implements. A variant is one of the library's ways to do the work.
void library_start(uuid device, char *description, size_t size);
int library_prepare(const problem *wanted, int64_t first);
const char *library_restore(int index);
bool library_run(void);               // false if the library refuses this variant
double library_device_seconds(void);  // of the last run, by the device's timer; 0 on a CPU
int64_t library_check(void);
void library_release(void);

enum { MAX_VARIANTS = 8 };

#endif
