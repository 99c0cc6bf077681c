// Streams and launches.
#include <stdlib.h>

#include "../../core/choice.h"
#include "../../core/context.h"
#include "cuda.h"

static tla_status check_stream(const teamla_gpu *gpu, void *stream) {
    void *owner = NULL;
    TRY(CUDA(cuStreamGetCtx, stream, &owner));
    return owner == gpu->context ? TLA_OK : REFUSE("stream is not one of the primary context of cuda:%d", gpu->ordinal);
}

// Without a stream it takes the default one, which keeps order with what most programs do.
static tla_status open_device(teamla_runner *runner, void *stream) {
    teamla_cuda_state *state = runner->state = calloc(2, sizeof *state);  // the second is the one aside
    if (!state) return OUT_OF_MEMORY(2 * sizeof *state);
    state->stream = stream;
    TRY(teamla_join_gpu(&runner->device, &state->gpu));
    if (!runner->build_options) runner->verdicts = &state->gpu->verdicts;
    return stream ? IN_CONTEXT(state->gpu, check_stream(state->gpu, stream)) : TLA_OK;
}

// A stream cannot be retained, so this leaves it alone: the caller may have destroyed it.
static void close_device(teamla_runner *runner) {
    if (runner->state && gpu_of(runner)) teamla_leave_gpu(gpu_of(runner));
    free(runner->state);
}

static tla_status state_aside(const teamla_runner *runner, void **state) {
    teamla_cuda_state *aside = *state = (teamla_cuda_state *)runner->state + 1;
    *aside = (teamla_cuda_state){gpu_of(runner), gpu_of(runner)->own_stream};
    return IN_CONTEXT(gpu_of(runner), teamla_refuse_capture(runner, "a kernel's first call; make one beforehand"));
}

static tla_status launch(const teamla_runner *runner, const teamla_grid *grid) {
    void *parameters[1 + TLA_MAX_OPERANDS] = {(void *)grid->job};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) parameters[1 + arg] = (void *)&grid->arrays[arg].buffer;
    return IN_CONTEXT(gpu_of(runner), CUDA(cuLaunchKernel, (void *)grid->kernel.handle, (unsigned)grid->groups, 1, 1,
                                           (unsigned)grid->team_size, 1, 1, 0, stream_of(runner), parameters, NULL));
}

static tla_status submit(const teamla_runner *runner, bool waits) {
    return waits ? IN_CONTEXT(gpu_of(runner), CUDA(cuStreamSynchronize, stream_of(runner))) : TLA_OK;
}

const teamla_backend teamla_cuda_backend = {.list = teamla_list_cuda,
                                            .open = open_device,
                                            .close = close_device,
                                            .state_aside = state_aside,
                                            .allocate = teamla_cuda_allocate,
                                            .release = teamla_cuda_release,
                                            .inspect = teamla_inspect_pointer,
                                            .find_owner = teamla_find_pointers_device,
                                            .build = teamla_build_module,
                                            .transfer = teamla_cuda_transfer,
                                            .launch = launch,
                                            .submit = submit,
                                            .has_driver = true,
                                            .own_name = "cuda"};

static tla_status adopt_stream(tla_context **out, int ordinal, void *stream) {
    if (!out) return REFUSE("out is NULL");
    *out = NULL;
    TRY(teamla_claim_drivers());
    teamla_device device;
    TRY(teamla_find_cuda_device(ordinal, &device));
    return teamla_create_context(&device, stream, out);
}

tla_status tla_adopt_cuda(tla_context **out, int ordinal, void *stream) {
    const teamla_visit visit = teamla_enter(__func__);
    return teamla_leave(&visit, adopt_stream(out, ordinal, stream));
}
