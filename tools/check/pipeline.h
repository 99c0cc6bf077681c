// Operands that several calls share by their parameters' names, so that one routine's outputs are the next one's
// inputs.
#ifndef TEAMLA_TOOLS_PIPELINE_H
#define TEAMLA_TOOLS_PIPELINE_H

#include "trial.h"

enum { MOST_OPERANDS = 2 * MOST_PARAMETERS };

typedef struct {
    teamla_sizes sizes;
    tla_type type;
    int count;
    const parameter *parameters[MOST_OPERANDS];  // the first that had each name
    tla_array arrays[MOST_OPERANDS];             // its own, all on the host or all on a device
} pipeline;

// Adds zeros for each of the routine's operands that is new.
void add_operands(pipeline *p, const check_routine *r);
tla_array operand_named(const pipeline *p, const char *name);  // all zero if there is none
// Whether this operand is for the caller to fill: no routine has written it before one reads it.
static inline bool is_given(const pipeline *p, int index) { return !(p->parameters[index]->role & OUT); }

tla_status call_in_pipeline(tla_context *ctx, const check_routine *r, const pipeline *p);

pipeline upload_pipeline(tla_context *ctx, pipeline p);
void free_pipeline(const pipeline *p);

#endif
