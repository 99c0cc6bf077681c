// What a run's ratios come to: their means by family and size, and the worst of them.
#ifndef BENCH_STANDINGS_H
#define BENCH_STANDINGS_H

#include "problem.h"

typedef struct {
    problem problem;
    double ratio, target;
} result;

typedef struct {
    result *results;  // the owner frees them; the furthest below its target comes first
    size_t count;
} standings;

void add_result(standings *s, const problem *p, double ratio, double target);

// For each factorisation of square matrices in batches that occupy all cores, the geometric means over sizes.
void print_means(const standings *s, int cores);
void print_worst(const standings *s);

#endif
