// What follows from a routine's description.
#include "routine.h"

static int64_t m_of(const teamla_sizes *s) { return s->m; }
static int64_t n_of(const teamla_sizes *s) { return s->n; }
static int64_t k_of(const teamla_sizes *s) { return s->k; }
static int64_t r_of(const teamla_sizes *s) { return s->r; }
static int64_t one(const teamla_sizes *s) { return (void)s, 1; }
static int64_t three(const teamla_sizes *s) { return (void)s, 3; }
static int64_t shorter_side(const teamla_sizes *s) { return least(s->m, s->n); }

const teamla_dimension teamla_dimension_m = {"m", m_of, SIZE_M}, teamla_dimension_n = {"n", n_of, SIZE_N};
const teamla_dimension teamla_dimension_k = {"k", k_of, SIZE_K}, teamla_dimension_r = {"r", r_of, SIZE_R};
const teamla_dimension teamla_dimension_1 = {"1", one, CONSTANT_SIZE};
const teamla_dimension teamla_dimension_3 = {"3", three, CONSTANT_SIZE};
const teamla_dimension teamla_dimension_shorter = {"min(m, n)", shorter_side, DERIVED_SIZE};

// In whole cache lines, so that cores do not share one.
static tla_array scratch_of(tla_type type, int64_t elements) {
    return tla_host_array(NULL, type, 1, ceil_div(elements, 16), 16);
}

tla_array teamla_matrix_for(const teamla_parameter *parameter, const teamla_operands *operands) {
    const teamla_sizes *sizes = &operands->sizes;
    const tla_type type = element_type(parameter->element, operands->type);
    if (!parameter->rows) return scratch_of(type, parameter->size ? parameter->size(sizes) : 0);
    return tla_host_array(NULL, type, 1, parameter->rows->of(sizes), parameter->cols->of(sizes));
}

tla_array teamla_temporary_for(const teamla_parameter *parameter, const teamla_operands *operands,
                               const teamla_method *method, const teamla_launch *launch) {
    return method->scratch ? scratch_of(operands->type, method->scratch(operands, launch))
                           : teamla_matrix_for(parameter, operands);
}

static double weighted_flops(const teamla_routine *routine, const teamla_sizes *sizes) {
    const double flops = routine->flops ? routine->flops(sizes) : 0;
    return flops * (double)most(routine->slowness, 1) + (double)sizes->n * routine->row_operations;
}

teamla_cost teamla_cost_of(const teamla_routine *routine, const teamla_operands *operands) {
    const teamla_sizes *sizes = &operands->sizes;
    const teamla_stages *stages = &routine->stages;
    const double flops = stages->first ? weighted_flops(stages->first, sizes) + weighted_flops(stages->second, sizes)
                                       : weighted_flops(routine, sizes);
    int64_t entries = 0, largest = 0;
    for (const tla_array *a = operands->arrays; a < operands->arrays + TLA_MAX_OPERANDS; a++) {
        entries += a->rows * a->cols;
        largest = most(largest, a->rows * a->cols);
    }
    // Even a routine with no arithmetic passes over its largest operand.
    const int64_t parts = parts_of(operands->type);
    const double operations = (double)(parts * parts) * flops + 2 * (double)(parts * largest) + 1;
    return (teamla_cost){operations,
                         (double)(parts * entries) / ENTRIES_A_NANOSECOND + operations / OPERATIONS_A_NANOSECOND};
}
