// Offers a CPU library's variants, and gives each its inputs as it likes them.
#include <cblas.h>
#include <string.h>

#include "variants.h"

batch data;
const variant *current;
static const problem *const p = &data.problem;
static const variant *offered[MAX_VARIANTS];

static void lay_out_inputs(void) {
    data.column_major = !current->by_rows;
    data.upper_factor = current->upper;
    fill_inputs(&data);
    for (int64_t i = 0; i < p->batch; i++) make_factor(i);
    save_inputs(&data);
}

// Adds those of a list that suit the problem to the `count` that are offered already.
static int offer(const variant *list, const problem *wanted, int count) {
    for (const variant *v = list; v->name; v++) {
        const bool fits = (!v->most_rows || (wanted->m <= v->most_rows && wanted->k <= v->most_rows)) &&
                          (!v->most_cols || shorter_side(wanted) <= v->most_cols);
        if (v->work == wanted->work && fits && (!v->move || wanted->interleaved) && (!v->one_column || wanted->k == 1))
            offered[count++] = v;
    }
    return count;
}

int library_prepare(const problem *wanted, int64_t first) {
    const int count = offer(own_variants, wanted, offer(lapack_variants, wanted, 0));
    data = new_lapack_batch(wanted, first);
    if (p->work == LSTSQ || (is_min_norm(p->work) && p->m >= p->n)) data.answer = B;
    if (p->work == QR_Q) data.answer = A;
    allocate_workspace(offered, count);
    current = offered[0];
    lay_out_inputs();
    return count;
}

// A sum long enough to be threaded, so that the timed call finds the threads spinning and not asleep.
static void wake_threads(void) {
    enum { LENGTH = 1 << 14 };
    static float x[LENGTH], y[LENGTH];
    if (library_threads() > 1) cblas_saxpy(LENGTH, 1, x, 1, y, 1);
}

// gelsy leaves X in place of B, so a wide system's B needs the longer columns of C.
static void copy_b_to_c(void) {
    const size_t size = entry_bytes(p, B), from = (size_t)p->m * size, to = (size_t)p->n * size;
    for (size_t column = 0; column < (size_t)(p->batch * p->k); column++)
        memcpy((char *)data.data[C] + column * to, (char *)data.data[B] + column * from, from);
}

const char *library_restore(int index) {
    current = offered[index];
    const bool has_other_bands = is_banded(p->work) && data.upper_factor != current->upper;
    if (data.column_major == current->by_rows || has_other_bands) lay_out_inputs();
    data.upper_factor = current->upper;
    if (p->work == LU_INVERSE) data.answer = current->over_a ? A : B;
    restore_inputs(&data);
    // On entry, a pivot that is not zero fixes its column.
    if (p->work == QR_PIVOTED || is_min_norm(p->work)) memset(data.data[IPIV], 0, operand_bytes(&data, IPIV));
    if (is_min_norm(p->work) && data.answer == C) copy_b_to_c();
    if (current->move) current->move(true);
    wake_threads();
    return current->name;
}

bool library_run(void) {
    for (int64_t i = 0; i < (current->batched ? 1 : p->batch); i++) current->run(i);
    return true;
}

double library_device_seconds(void) { return 0; }

int64_t library_check(void) {
    if (current->move) current->move(false);
    return count_wrong(&data);
}

void library_release(void) {
    free_batch(&data);
    free_workspace();
}
