#include "pipeline.h"

#include <stdlib.h>
#include <string.h>

tla_array operand_named(const pipeline *p, const char *name) {
    for (int i = 0; i < p->count; i++)
        if (strcmp(p->parameters[i]->name, name) == 0) return p->arrays[i];
    return (tla_array){0};
}

void add_operands(pipeline *p, const check_routine *r) {
    for (const parameter *wanted = r->parameters; wanted->name; wanted++) {
        if (is_left_out(wanted) || operand_named(p, wanted->name).type) continue;
        p->parameters[p->count] = wanted;
        p->arrays[p->count++] = new_operand(wanted, p->type, &p->sizes);
    }
}

tla_status call_in_pipeline(tla_context *ctx, const check_routine *r, const pipeline *p) {
    tla_array operands[MOST_PARAMETERS] = {{0}};
    for (int i = 0; r->parameters[i].name; i++) operands[i] = operand_named(p, r->parameters[i].name);
    return call_routine(ctx, r, operands, &p->sizes);
}

pipeline upload_pipeline(tla_context *ctx, pipeline p) {
    for (tla_array *a = p.arrays; a < p.arrays + p.count; a++) {
        a->buffer = new_buffer(ctx, dense_bytes(a), a->data);
        a->data = NULL;
    }
    return p;
}

void free_pipeline(const pipeline *p) {
    for (const tla_array *a = p->arrays; a < p->arrays + p->count; a++) {
        if (a->buffer) clReleaseMemObject(a->buffer);
        free(a->data);
    }
}
