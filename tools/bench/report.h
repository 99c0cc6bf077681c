// The output, as a table, as CSV or both. Every line is flushed, so that a run that is cut short keeps what it
// measured.
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include <stdio.h>

#include "estimates.h"
#include "measure.h"
#include "targets.h"

typedef struct {
    problem problem;
    double ratio, target;
} result;

typedef struct {
    result *results;  // the owner frees them; the furthest below its target comes first
    size_t count;
} standings;

typedef struct {
    int targets, met, failures, peer_failures;
} tally;

typedef struct {
    FILE *csv;                            // or NULL
    bool table;                           // on standard output
    bool timed;                           // if not, a row says only whether its results were right
    bool races_libraries;                 // on a CPU, for which the means have targets
    bool shows_bands;                     // the table has columns for the width and the kind of matrix
    const char *device, *peer, *setting;  // the last two may be empty
    int cores;                            // 0 on a GPU
    double peak[2];                       // float, double
    estimates estimates;                  // if there are any, the table shows them
    tally tally;
    standings standings;
} report;

void report_heading(const report *r);
void report_setting(report *r, const char *setting);
void report_row(report *r, const row *wanted, const measurement *m);
// A row whose peer is teamla, called in another way.
void report_own_race(report *r, const problem *p, const measurement *m, double flops, double target);
// A waiting time, which should stay under `limit` seconds.
void report_wait(report *r, const char *name, const problem *p, const measurement *m, double limit);
// A call that should take at most so many times another, which stands for the peer.
void report_pass(report *r, const char *name, const problem *p, const measurement *m, double most_times);
void report_summary(const report *r);

#endif
