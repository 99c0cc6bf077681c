// Both questions ask whether some counts, each within its bound, give sum(step * count) = target.
#include "overlap.h"

enum { MOST_TERMS = 8, MOST_TRIES = 1 << 20, UNIT = 4 /* bytes: every element starts at a multiple */ };

typedef struct {
    int64_t step, bound;
} term;

typedef struct {
    term terms[MOST_TERMS];  // by descending step
    int count;
    int64_t tries;
} equation;

static void add_term(equation *e, int64_t step, int64_t bound) {
    if (step == 0 || bound == 0) return;
    int at = 0;
    while (at < e->count && e->terms[at].step > step) at++;
    if (at < e->count && e->terms[at].step == step) {
        e->terms[at].bound += bound;
        return;
    }
    for (int i = e->count++; i > at; i--) e->terms[i] = e->terms[i - 1];
    e->terms[at] = (term){step, bound};
}

static int64_t gcd(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MOST_TERMS deep
static bool solvable(equation *e, int first, int64_t target) {
    if (first == e->count || target < 0) return target == 0;
    const term own = e->terms[first];
    int64_t reach = 0, divisor = own.step;
    for (int i = first + 1; i < e->count; i++) {
        reach += e->terms[i].step * e->terms[i].bound;
        divisor = gcd(divisor, e->terms[i].step);
    }
    if (target % divisor != 0) return false;
    for (int64_t count = least(own.bound, target / own.step); count >= 0 && target - count * own.step <= reach; count--)
        if (++e->tries > MOST_TRIES || solvable(e, first + 1, target - count * own.step)) return true;
    return false;
}

static void add_array(equation *e, const tla_array *a) {
    const int64_t units = element_bytes(a->type) / UNIT;
    add_term(e, a->batch_stride * units, a->batch - 1);
    add_term(e, a->row_stride * units, a->rows - 1);
    add_term(e, a->col_stride * units, a->cols - 1);
    add_term(e, 1, units - 1);
}

// Walking forwards from a's first unit and backwards from b's last one, can the two meet?
bool teamla_arrays_overlap(const tla_array *a, const tla_array *b, int64_t distance) {
    const int64_t b_bytes = span_of(b) * element_bytes(b->type);
    if (distance >= span_of(a) * element_bytes(a->type) || distance <= -b_bytes) return false;
    equation e = {0};
    add_array(&e, a);
    add_array(&e, b);
    return solvable(&e, 0, (distance + b_bytes) / UNIT - 1);
}

// Two indices meet if their difference, whose first part that is not zero we may take as positive, moves nowhere.
bool teamla_overlaps_itself(const tla_array *a) {
    if (is_empty(a) || is_dense(a)) return false;
    const term axes[] = {{a->batch_stride, a->batch - 1}, {a->row_stride, a->rows - 1}, {a->col_stride, a->cols - 1}};
    for (int first = 0; first < 3; first++) {
        if (axes[first].bound == 0) continue;
        equation e = {0};
        int64_t target = -axes[first].step;
        add_term(&e, axes[first].step, axes[first].bound - 1);
        for (int i = first + 1; i < 3; i++) {
            add_term(&e, axes[i].step, 2 * axes[i].bound);
            target += axes[i].step * axes[i].bound;
        }
        if (solvable(&e, 0, target)) return true;
    }
    return false;
}

bool teamla_lies_in_place(const tla_array *output, const tla_array *input) {
    return output->batch == input->batch && output->batch_stride == input->batch_stride &&
           output->col_stride == input->col_stride && (output->rows == 1 || output->row_stride == input->row_stride) &&
           !teamla_overlaps_itself(input);
}
