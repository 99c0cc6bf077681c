// The CPU back end, whose device is "host": the kernels compiled as C ahead of time, on all cores.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/array.h"
#include "../../core/error.h"
#include "../../core/runner.h"
#include "../../os/cores.h"
#include "../../os/pages.h"
#include "builds.h"

extern const teamla_backend teamla_cpu_backend;

static const double work_for_a_thread = 2e4;  // nanoseconds; less is done before a helper has woken

typedef struct {
    _Alignas(64) char scratch[THREAD_SCRATCH_BYTES];  // the calling thread's
    const teamla_build *build;
    int64_t cores;
} cpu_state;

// The fastest that this processor runs, unless $TEAMLA_INSTRUCTIONS names another. Null if that is not to be had.
static const teamla_build *choose_build(void) {
    const char *wanted = getenv("TEAMLA_INSTRUCTIONS");
    for (const teamla_build *build = teamla_builds; build->name; build++)
        if (build->runs_here() && (!wanted || !*wanted || strcasecmp(wanted, build->name) == 0)) return build;
    return NULL;
}

static tla_status refuse_build(void) {
    char known[64] = "";
    for (const teamla_build *build = teamla_builds; build->name; build++)
        if (build->runs_here()) snprintf(known + strlen(known), sizeof known - strlen(known), " %s", build->name);
    return FAIL(TLA_UNSUPPORTED, "TEAMLA_INSTRUCTIONS is \"%s\", but this library and processor have only:%s",
                getenv("TEAMLA_INSTRUCTIONS"), known);
}

static void list(teamla_search *search) {
    const int64_t memory = teamla_physical_bytes();
    teamla_device device = {{.size = sizeof device.info,
                             .name = "host",
                             .platform = "teamla",
                             .kind = TLA_DEVICE_HOST,
                             .has_f64 = 1,
                             .compute_units = teamla_default_threads(),
                             .max_team_size = 1,
                             .local_bytes = THREAD_SCRATCH_BYTES / 2,  // complex lanes take all
                             .global_bytes = memory,
                             .max_buffer_bytes = memory},
                            &teamla_cpu_backend,
                            .cpu_profile = true,
                            .takes_pointers = true,
                            .prefers_few_groups = true,
                            .claims_ieee = {true, true}};
    const teamla_build *build = choose_build();
    snprintf(device.info.driver, sizeof device.info.driver, "%s %s", tla_version(), build ? build->name : "none");
    device.vector_bytes = build ? build->lists[0][0][ANY_LANES]->vector_bytes : 0;
    teamla_offer_device(search, &device);
}

static tla_status open_device(teamla_runner *runner, void *queue) {
    (void)queue;
    const teamla_build *build = choose_build();
    if (!build) return refuse_build();
    if (teamla_threads_in("TEAMLA_NUM_THREADS") < 0)
        return REFUSE("TEAMLA_NUM_THREADS is \"%s\", which is no count", getenv("TEAMLA_NUM_THREADS"));
    cpu_state *cpu = runner->state = aligned_alloc(64, sizeof *cpu);
    if (!cpu) return OUT_OF_MEMORY(sizeof *cpu);
    cpu->build = build;
    cpu->cores = teamla_usable_cores();
    teamla_retain_pool();
    return TLA_OK;
}

static void close_device(teamla_runner *runner) {
    if (runner->state) teamla_release_pool();
    free(runner->state);
}

// Its kernels take pointers, so it is asked only for scratch.
static tla_status allocate(const teamla_runner *runner, teamla_contents contents, void *host, int64_t bytes,
                           teamla_memory *memory) {
    (void)runner, (void)contents, (void)host;
    *memory = (teamla_memory){teamla_allocate_pages(bytes)};
    return memory->data ? TLA_OK : OUT_OF_MEMORY(bytes);
}

static void release(const teamla_runner *runner, teamla_memory memory) { (void)runner, free(memory.data); }

static tla_status inspect(const teamla_runner *runner, const char *name, void *buffer, int64_t bytes,
                          teamla_buffer_facts *facts) {
    (void)runner, (void)buffer, (void)bytes, (void)facts;
    return REFUSE("%s is a device array, but the device \"host\" takes only host arrays", name);
}

static tla_status find_kernel(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                              teamla_kernel *kernel) {
    const teamla_cpu_kernel *const *lists =
        ((const cpu_state *)runner->state)->build->lists[is_complex(type)][is_double(type)];
    const int64_t searched[] = {variant->n, ANY_LANES, TEAMS};
    for (size_t i = 0; i < sizeof searched / sizeof *searched; i++)
        for (const teamla_cpu_kernel *k = lists[searched[i]]; k && k->name; k++)
            if (k->run && strcmp(k->name, variant->entry->name) == 0) {
                *kernel = (teamla_kernel){k, 1};
                return TLA_OK;
            }
    return FAIL(TLA_UNSUPPORTED, "the CPU back end has no kernel %s", variant->entry->name);
}

typedef struct {
    teamla_group_function *run;
    const tla_job *job;
    void *buffers[TLA_MAX_OPERANDS];
} launching;

static void run_task(const void *argument, int64_t task, void *scratch) {
    const launching *l = argument;
    l->run(l->job, l->buffers, l->job->first_group + task, scratch);
}

static tla_status launch(const teamla_runner *runner, const teamla_grid *grid) {
    cpu_state *cpu = runner->state;
    launching l = {((const teamla_cpu_kernel *)grid->kernel.handle)->run, grid->job};
    for (int arg = 0; arg < TLA_MAX_OPERANDS; arg++) l.buffers[arg] = grid->arrays[arg].data;
    const int64_t allowed = runner->device.info.compute_units;
    const double worthwhile = grid->nanoseconds / work_for_a_thread;
    if (worthwhile < 2) {
        for (int64_t group = 0; group < grid->groups; group++) run_task(&l, group, cpu->scratch);
        return TLA_OK;
    }
    const int64_t threads = least(worthwhile < (double)allowed ? (int64_t)worthwhile : allowed, grid->groups);
    teamla_share_job(&(teamla_job){run_task, &l, grid->groups, threads - 1, most(cpu->cores, allowed)}, cpu->scratch);
    return TLA_OK;
}

// A launch has ended when it returns.
static tla_status submit(const teamla_runner *runner, bool waits) { return (void)runner, (void)waits, TLA_OK; }

const teamla_backend teamla_cpu_backend = {.list = list,
                                           .open = open_device,
                                           .close = close_device,
                                           .allocate = allocate,
                                           .release = release,
                                           .inspect = inspect,
                                           .build = find_kernel,
                                           .launch = launch,
                                           .submit = submit};
