#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dense.h"
#include "estimate.h"
#include "registry.h"

static const char usage[] =
    "Usage: simulate estimate ROUTINE[,ROUTINE...] N... [OPTION...]\n"
    "Runs each routine at each size on the simulated GPU, and prints its counts and an estimate of its time.\n"
    "  -m, --rows M       A is M x N, where it may be tall (default: N); or it has M bands, or blocks of M (default: "
    "3)\n"
    "  -k, --columns K    the columns of B (default: 1, and N for matmul and block_sum)\n"
    "  -f, --float        single precision\n"
    "  -c, --complex      complex entries\n"
    "  -i, --interleaved  neighbouring matrices' entries are neighbours in memory\n"
    "  -b, --batch B      the matrices (default: a number that fills the device evenly)\n"
    "  -t, --team T       force the team's size\n"
    "  -s, --shape S      force the launch shape: team, lane or shared\n"
    "  -u, --units U      the multiprocessors to simulate (default: 1; a whole H100 has 132)\n"
    "  -r, --races        look for races too\n"
    "  -l, --launches     print a line for each launch\n"
    "  -p, --profile R    print each launch's R costliest functions and source lines; best with --batch\n"
    "The exit status is 1 if any result differs from the CPU back end's. The team_ routines run in a user's kernel.\n"
    "Routines:";

static _Noreturn void explain(FILE *to, int status) {
    fputs(usage, to);
    for (int i = 0; routine_at(i); i++) fprintf(to, " %s", routine_at(i)->name);
    for (const own_routine *r = own_routines; r->name; r++)
        if (routine_named(r->name) < 0) fprintf(to, " %s", r->name);
    fputc('\n', to);
    exit(status);
}

static int64_t number(const char *text) {
    char *end = NULL;
    const int64_t value = strtol(text, &end, 10);
    if (*end || value < 1 || value > 1 << 24) give_up("\"%s\" is not a number from 1 to 2^24", text);
    return value;
}

static tla_launch_shape shape_named(const char *name) {
    if (strcmp(name, "team") == 0) return TLA_LAUNCH_TEAM;
    if (strcmp(name, "lane") == 0) return TLA_LAUNCH_LANE;
    if (strcmp(name, "shared") != 0) give_up("there is no launch shape called %s", name);
    return TLA_LAUNCH_SHARED;
}

static request read_options(int argc, char **argv) {
    static const struct option options[] = {
        {"rows", 1, NULL, 'm'},        {"columns", 1, NULL, 'k'}, {"float", 0, NULL, 'f'}, {"batch", 1, NULL, 'b'},
        {"team", 1, NULL, 't'},        {"shape", 1, NULL, 's'},   {"units", 1, NULL, 'u'}, {"races", 0, NULL, 'r'},
        {"launches", 0, NULL, 'l'},    {"profile", 1, NULL, 'p'}, {"help", 0, NULL, 'h'},  {"complex", 0, NULL, 'c'},
        {"interleaved", 0, NULL, 'i'}, {NULL, 0, NULL, 0}};
    bool has_complex_entries = false;
    request r = {.type = TLA_F64};
    setenv("TEAMLA_SIM_RACES", "0", 0);
    for (int option; (option = getopt_long(argc, argv, "m:k:fcib:t:s:u:rlp:h", options, NULL)) != -1;) {
        switch (option) {
        case 'm': r.m = number(optarg); break;
        case 'k': r.k = number(optarg); break;
        case 'f': r.type = TLA_F32; break;
        case 'c': has_complex_entries = true; break;
        case 'i': r.interleaved = true; break;
        case 'b': r.batch = number(optarg); break;
        case 't': r.team = number(optarg); break;
        case 's': r.shape = shape_named(optarg); break;
        case 'u': setenv("TEAMLA_SIM_UNITS", optarg, 1); break;
        case 'r': setenv("TEAMLA_SIM_RACES", "1", 1); break;
        case 'l': setenv("TEAMLA_SIM_REPORT", "1", 1); break;
        case 'p': setenv("TEAMLA_SIM_PROFILE", optarg, 1); break;
        case 'h': explain(stdout, 0);
        default: explain(stderr, 2);
        }
    }
    if (argc - optind < 2) explain(stderr, 2);
    if (has_complex_entries) r.type = complex_type(r.type);
    return r;
}

static void print_heading(void) {
    printf("%-27s %4s %9s %8s %7s | %9s %4s %5s %8s %9s %9s %9s %8s %7s | %4s %6s %6s %5s %4s %7s %8s %6s\n", "routine",
           "n", "est. ns", "move ns", "TFLOP/s", "instr", "f64%", "lanes", "barriers", "global B", "L2 B", "DRAM B",
           "conflict", "stack", "regs", "spill", "local", "warps", "team", "compile", "launches", "batch");
}

static int decimals_of(double ns) { return ns < 1 ? 3 : ns < 100 ? 2 : 0; }

// The middle columns are for each matrix.
static void print_row(request r, const measurement *m) {
    const counts *c = &m->counts;
    const double batch = (double)m->batch, instructions = (double)c->instructions;
    printf("%-27s %4" PRId64 " %9.*f %8.*f %7.2f | ", r.routine, r.n, decimals_of(m->ns), m->ns,
           decimals_of(m->moving_ns), m->moving_ns, m->operations / m->ns / 1000);
    printf("%9.0f %4.0f %5.1f %8.1f %9.0f %9.0f %9.0f %8.0f %7.0f | ", instructions / batch,
           100 * (double)c->f64_instructions / instructions, (double)c->active_lanes / instructions,
           (double)c->barriers / batch, (double)c->global_bytes / batch, (double)c->l2_bytes / batch,
           (double)c->dram_bytes / batch, (double)c->bank_conflicts / batch, (double)c->stack_accesses / batch);
    printf("%4" PRId64 " %6" PRId64 " %6" PRId64 " %5" PRId64 " %4" PRId64 " %6.1fs %8" PRId64 " %6" PRId64 "%s\n",
           c->kernel.registers, c->kernel.spilled_bytes, c->kernel.local_bytes, c->resident_warps, c->group_size,
           c->kernel.compile_seconds, c->launches, m->batch, m->same_bits ? "" : "  DIFFERS FROM THE HOST");
    fflush(stdout);
}

int main(int argc, char **argv) {
    const request options = read_options(argc, argv);
    bool all_same = true;
    print_heading();
    for (char *names = argv[optind], *name; (name = strsep(&names, ","));)
        for (int i = optind + 1; i < argc; i++) {
            request r = options;
            r.routine = name;
            r.n = number(argv[i]);
            const measurement m = measure(r = with_defaults(r));
            print_row(r, &m);
            all_same &= m.same_bits;
        }
    return !all_same;
}
