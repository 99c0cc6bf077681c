// The frame that the subcommands on matrices share: read, compute piece by piece, judge, write and report.
#ifndef TEAMLA_COMMAND_JOB_H
#define TEAMLA_COMMAND_JOB_H

#include "command.h"
#include "console.h"
#include "formats/formats.h"

enum { MAX_RESULTS = 5, MAX_MEASURES = 3, MAX_FINDINGS = 10 };

typedef struct {
    const char *name;  // its key in JSON
    const char *path;  // NULL for standard output
    matrix value;
    bool scalar;  // one number a matrix, which goes to no file and need not be finite
} result;

// The worst value of something over the batch.
typedef struct {
    const char *name;
    double value;
} measure;

// Counts all, and keeps the first few.
typedef struct {
    int64_t count;
    struct {
        int64_t matrix;
        char text[160];
    } first[MAX_FINDINGS];
} findings;

typedef struct {
    const options *options;
    tla_context *ctx;
    tla_device_info device;
    matrix a, b;
    tla_type type;  // of both
    int64_t batch;
    dimensions leading;  // those of the results
    tla_array info;      // one for each matrix of A
    result results[MAX_RESULTS];
    measure measures[MAX_MEASURES];
    int result_count, measure_count;
    findings failures, warnings;
    double seconds;  // in the library's calls that make the results
} job;

// A part of the batch. A or B may have one matrix that serves all `count`.
typedef struct {
    int64_t first, count;
    tla_array a, b, info, results[MAX_RESULTS];
} piece;

typedef enum { SQUARE, NOT_WIDE, ANY_SHAPE } shape_rule;

// Opens the device, and reads A and any B in the precision asked for. If either is complex, both become so.
void start_job(job *j, const options *o, shape_rule rule);
void add_result(job *j, const char *name, const char *path, tla_type type, int64_t rows, int64_t cols, bool vector);
void add_scalar(job *j, const char *name, tla_type type);
// Computes, reports, frees the job, and returns the exit status.
int finish_job(job *j, const char *activity, void (*compute)(job *, const piece *));

static inline void start_clock(job *j) { j->seconds -= seconds_now(); }
static inline void stop_clock(job *j) { j->seconds += seconds_now(); }

// `m` counts from the start of the piece in these.
static inline int info_of(const piece *p, int64_t m) { return (int)dense_get(&p->info, m, 0, 0); }
__attribute__((format(printf, 4, 5))) void add_finding(findings *to, const piece *p, int64_t m, const char *format,
                                                       ...);
// Puts a matrix's info into words, unless an entry of A that is not finite is the cause: then it returns false.
bool fail_matrix(job *j, const piece *p, int64_t m, const char *words, int column);
// Fails a matrix whose result is not finite, and returns whether it is.
bool check_finite(job *j, const piece *p, int64_t m);
// Singular values up to this share of the largest count as zero.
double cutoff_of(const job *j);

void add_measure(job *j, const char *name, long double value);
// Adds the measure, and fails the matrix at the limit. `cause` is NULL if the caller knows none.
void judge_ratio(job *j, const piece *p, int64_t m, long double ratio, double limit, const char *cause);

// Replaces each matrix of A by its symmetric (or Hermitian) part, with a warning where that differs by more than
// rounding. Quits if it differs by more than the data's own errors can explain, as the result would be that of another
// matrix.
void symmetrize(job *j, const piece *p);

void report_job(const job *j);

#endif
