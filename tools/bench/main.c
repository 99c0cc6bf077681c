// teamla-bench: teamla's speed beside that of OpenBLAS and MKL, or of cuBLAS and cuSOLVER. See docs/performance.md.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "listing.h"
#include "modes.h"
#include "supervise.h"
#include "system.h"

static const double latency_limit = 100e-6, cold_start_limit = 2.5, warm_start_limit = 0.3;

// PoCL counts the machine's cores, not those that this process may use. Its variable has had two names.
static void confine_driver(const options *o) {
    if (o->one_core) keep_to_cores(0, 1);
    char cores[16];
    snprintf(cores, sizeof cores, "%d", usable_cores());
    setenv("POCL_MAX_PTHREAD_COUNT", cores, o->one_core);
    setenv("POCL_CPU_MAX_CU_COUNT", cores, o->one_core);
}

static bench open_bench(const options *o, tla_device_info *device) {
    bench b = {.options = o, .context = open_device(o), .cores = usable_cores()};
    *device = describe_device(b.context);
    const bool gpu = device->kind == TLA_DEVICE_GPU;
    if (o->one_core && gpu) errx(2, "--one-core times a CPU, and %s is a GPU", device->name);
    if (device->kind == TLA_DEVICE_HOST && (o->resident || o->sweep))
        errx(2, "--%s needs an OpenCL or CUDA device, not the CPU back end", o->sweep ? "sweep" : "resident");
    b.clock = o->one_core ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
    b.resident = o->resident || gpu;
    if (!gpu && device->compute_units < b.cores) b.cores = (int)device->compute_units;
    return b;
}

// A simulator's wall time is that of the processor that runs it.
static bool is_simulated(const tla_device_info *device) { return strcasestr(device->name, "simulat"); }

static bool is_intel(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("intel");
#else
    return false;
#endif
}

// Without --peer, NVIDIA's GPUs race NVIDIA's libraries, and a CPU OpenBLAS and any MKL.
static bool is_usual_peer(peer_kind kind, const tla_device_info *device) {
    if (is_simulated(device) || (kind != OPENBLAS && !peer_is_built(kind))) return false;
    if (kind == MKL_INTEL && is_intel()) return false;  // it is MKL there
    if (kind != NVIDIA) return device->kind != TLA_DEVICE_GPU;
    return strstr(device->platform, "CUDA") || strstr(device->name, "NVIDIA");
}

// Returns how many do not start.
static int open_peers(bench *b, const tla_device_info *device, char *description, size_t size) {
    const bool gpu = device->kind == TLA_DEVICE_GPU;
    if (b->options->peer == HOST) {
        b->host = open_device(&(options){.device = "host", .one_core = b->options->one_core});
        snprintf(description, size, "the CPU back end");
    }
    int failures = 0;
    for (peer_kind kind = 0; kind < NO_PEER; kind++) {
        if (b->options->peer == PEER_KIND_COUNT ? !is_usual_peer(kind, device) : kind != b->options->peer) continue;
        const uuid id = gpu ? driver_of(b->context)->identify(b->context) : (uuid){{0}};
        peer *opened = open_peer(kind, b->cores, b->options->peer_core, id);
        failures += !opened;
        if (!opened) continue;
        b->peers[b->peer_count++] = opened;
        const size_t used = strlen(description);
        snprintf(description + used, size - used, "%s%s", used ? " and " : "", peer_description(opened));
    }
    return failures;
}

static FILE *open_csv(const options *o) {
    if (!o->save) return o->csv ? stdout : NULL;
    FILE *file = fopen(o->save, "we");
    if (!file) err(2, "%s", o->save);
    return file;
}

static void measure_rows(const bench *b, row_list list, report *r, progress *so_far) {
    for (; so_far->row < list.count; so_far->row++) {
        const row *next = &list.rows[so_far->row];
        measurement m = {.failed = true};
        if (!so_far->measuring) {
            so_far->measuring = true;
            m = measure(b, &next->problem);
            if (m.device_failed && b->options->keep_going) _Exit(1);
        }
        so_far->measuring = false;
        report_row(r, next, &m);
        so_far->tally = r->tally;
    }
}

int main(int argc, char **argv) {
    const options o = parse_options(argc, argv);
    FILE *csv = open_csv(&o);
    confine_driver(&o);
    const bool is_tuned = !o.sweep && !o.team && !o.launch_shape && !o.methods.eigh && !o.methods.svd;
    const estimates known = o.estimates && is_tuned ? read_estimates(o.estimates) : (estimates){0};
    precompile(&o);

    const problem small = {SOLVE, o.f64, 8, 8, 1, 1, false}, typical = {SOLVE, o.f64, 100, 100, 1, 64, false};
    measurement cold = {0}, warm = {0};
    if (o.selected[START]) measure_start(&o, &typical, &cold, &warm);

    progress *so_far = o.keep_going ? supervise() : &(progress){0};
    tla_device_info device;
    bench b = open_bench(&o, &device);
    const bool gpu = device.kind == TLA_DEVICE_GPU, timed = !is_simulated(&device);
    const row_list list = select_rows(&o, &device, gpu ? 0 : b.cores);
    fit_rows(&b, list);
    const bool is_foreign = o.peer != PEER_KIND_COUNT && (o.peer == NVIDIA) != gpu;
    for (size_t i = 0; i < list.count && is_foreign; i++) list.rows[i].target = 0;
    char peers[MAX_PEERS * sizeof(reply)] = "";
    if (list.count && !o.sweep) so_far->tally.peer_failures += open_peers(&b, &device, peers, sizeof peers);
    char name[sizeof device.name + 16];
    snprintf(name, sizeof name, "%s%s", device.name, cuda_suffix(&device));

    report r = {.csv = csv,
                .table = !o.csv,
                .timed = timed,
                .races_libraries = !gpu && o.peer != HOST,
                .shows_bands = selects_bands(&o),
                .device = name,
                .peer = peers,
                .setting = "",
                .cores = gpu ? 0 : b.cores,
                .estimates = known,
                .tally = so_far->tally};
    if (list.count && timed && o.f64) r.peak[1] = measure_peak(&b, true);
    if (list.count && timed && o.f32) r.peak[0] = measure_peak(&b, false);
    if (!so_far->measuring) report_heading(&r);

    if (o.sweep)
        sweep(&b, list, &r);
    else
        measure_rows(&b, list, &r, so_far);
    if (o.selected[RAGGED]) measure_ragged(&b, &r);
    if (o.selected[LATENCY]) {
        const measurement m = measure_latency(&b, &small);
        report_wait(&r, "latency", &small, &m, latency_limit);
    }
    if (o.selected[START]) {
        report_wait(&r, "cold_start", &typical, &cold, cold_start_limit);
        report_wait(&r, "warm_start", &typical, &warm, warm_start_limit);
    }
    compare_passes(&b, &r);
    report_summary(&r);

    free(r.standings.results);
    free(known.all);
    free(list.rows);
    for (int i = 0; i < b.peer_count; i++) close_peer(b.peers[i]);
    tla_close(b.host);
    tla_close(b.context);
    if (o.save && (ferror(csv) || fclose(csv))) errx(1, "cannot write %s", o.save);
    if (fflush(stdout) || ferror(stdout)) err(1, "standard output");
    if (r.tally.failures) return 1;
    return r.tally.peer_failures ? 3 : 0;
}
