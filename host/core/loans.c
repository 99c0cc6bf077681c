#include "loans.h"

#include "array.h"
#include "error.h"

// A driver may copy lent memory, and some do when it is not aligned to their liking. So try the worst case.
static tla_status try_a_loan(teamla_runner *runner) {
    const teamla_backend *backend = backend_of(runner);
    _Alignas(8) int32_t lent[2] = {0, 0};
    int32_t mark = 1;
    teamla_memory loan;
    TRY(backend->allocate(runner, LENT, &lent[1], sizeof mark, &loan));
    const tla_status sent = backend->transfer(runner, loan.buffer, 0, &mark, sizeof mark, false);
    const tla_status finished = teamla_wait(runner);
    if (sent == TLA_OK && finished == TLA_OK) runner->shares_memory = lent[1] == mark ? YES : NO;
    backend->release(loan);
    return finished == TLA_OK ? sent : finished;
}

tla_status teamla_can_borrow(teamla_runner *runner, bool *can) {
    if (runner->shares_memory == UNKNOWN && is_cpu(&runner->device)) TRY(try_a_loan(runner));
    *can = runner->shares_memory == YES;
    return TLA_OK;
}

// Buffers on overlapping host memory are undefined, so arrays whose spans meet share one loan.
static void cover(teamla_loans *loans, const tla_array *a, bool written) {
    teamla_loan merged = {first_byte(a), first_byte(a) + span_of(a) * element_bytes(a->type), written};
    merged.start -= (uintptr_t)merged.start % sizeof(double);  // so that offsets are whole elements of every type
    for (int i = loans->count - 1; i >= 0; i--) {
        const teamla_loan other = loans->loans[i];
        if (other.end <= merged.start || merged.end <= other.start) continue;
        merged = (teamla_loan){other.start < merged.start ? other.start : merged.start,
                               other.end > merged.end ? other.end : merged.end, other.written || merged.written};
        loans->loans[i] = loans->loans[--loans->count];
    }
    loans->loans[loans->count++] = merged;
}

static bool is_on_host(const tla_array *a) { return a->data && !is_empty(a); }

tla_status teamla_lend(teamla_runner *runner, const teamla_routine *routine, tla_array *arrays, teamla_loans *loans) {
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++)
        if (is_on_host(&arrays[arg])) cover(loans, &arrays[arg], routine->parameters[arg].role & WRITES);
    for (teamla_loan *loan = loans->loans; loan < loans->loans + loans->count; loan++) {
        if (loan->end - loan->start > runner->device.info.max_buffer_bytes) continue;
        TRY(backend_of(runner)->allocate(runner, LENT, loan->start, loan->end - loan->start, &loan->memory));
        for (tla_array *a = arrays; a < arrays + TLA_MAX_OPERANDS; a++) {
            if (!is_on_host(a) || first_byte(a) < loan->start || first_byte(a) >= loan->end) continue;
            a->offset = (first_byte(a) - loan->start) / element_bytes(a->type);
            a->data = NULL;
            a->buffer = loan->memory.buffer;
        }
    }
    return TLA_OK;
}

tla_status teamla_take_back(teamla_runner *runner, const teamla_loans *loans, tla_status status) {
    if (loans->count == 0) return status;
    const teamla_backend *backend = backend_of(runner);
    // Reading a buffer into its own host memory is the way to ask for it back, and copies nothing here.
    for (const teamla_loan *loan = loans->loans; loan < loans->loans + loans->count && status == TLA_OK; loan++)
        if (loan->memory.buffer && loan->written)
            status = backend->transfer(runner, loan->memory.buffer, 0, loan->start, loan->end - loan->start, true);
    const tla_status finished = teamla_wait(runner);
    for (int i = 0; i < loans->count; i++)
        if (loans->loans[i].memory.buffer) backend->release(loans->loans[i].memory);
    return finished == TLA_OK ? status : finished;
}
