// A problem's operands in host memory, laid out as one side of the comparison likes them.
#ifndef BENCH_BATCH_H
#define BENCH_BATCH_H

#include "problem.h"

typedef struct {
    problem problem;
    int64_t first;  // the index of this batch's first matrix, where several processes share the work
    int64_t total;  // the matrices on a device, where these are repeated to that count
    void *data[OPERAND_COUNT];
    shape shapes[OPERAND_COUNT];
    size_t stride[OPERAND_COUNT];  // bytes from one matrix to the next
    void *saved[B + 1];

    // Conventions, which the owner sets before it fills or checks the batch.
    bool column_major;
    bool as_lapack;     // pivots count from 1, a triangle has junk beside it, LDL' is sytrf's, and the SVD leaves V'
    bool upper_factor;  // Cholesky's factor is L' in the upper triangle, sytrf's is UDU', and pbsv has upper bands
    operand answer;     // where the main result is left
} batch;

// Allocates the operands, with teamla's conventions.
batch new_batch(const problem *p, int64_t first);
// The same with LAPACK's.
batch new_lapack_batch(const problem *p, int64_t first);
// A batch for a device, of which the host holds only the first few MB. The device repeats those, so that making and
// checking a batch of gigabytes takes little memory and time.
batch new_sample(const problem *p);
void free_batch(batch *b);

void fill_inputs(const batch *b);
void save_inputs(batch *b);
void restore_inputs(const batch *b);

operand usual_answer(const batch *b);
// One matrix of an operand that starts at `data`.
tla_array matrix_in(const batch *b, operand which, void *data, int64_t index);

// verify.c: checks every result against its inputs, with no help from either side.
int64_t count_wrong(const batch *b);
// The same for all of a sample's repeats, which `read` brings from the device. The sample is left with the first.
typedef void device_reader(const void *side, operand which, size_t offset, size_t bytes, void *to);
int64_t count_wrong_on_device(const batch *sample, device_reader *read, const void *side);
// Whether any are wrong. If so, it says on standard error whose they are.
bool report_wrong(const problem *p, const char *side, int64_t wrong);

static inline size_t operand_bytes(const batch *b, operand which) {
    return b->stride[which] * (size_t)b->problem.batch;
}

static inline size_t device_bytes(const batch *b, operand which) { return b->stride[which] * (size_t)b->total; }

static inline void *matrix_at(const batch *b, operand which, int64_t index) {
    return (char *)b->data[which] + b->stride[which] * (size_t)index;
}

#endif
