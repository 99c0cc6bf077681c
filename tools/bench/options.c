#include "options.h"

#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: teamla-bench [OPTION]... [WORK]...\n"
    "Times teamla and a peer alternately on the same cores and data, and checks every result.\n"
    "\n"
    "WORK (default: all): lu lu_solve lu_inverse solve cholesky_lower cholesky lower_solve cho_solve solve_spd ldl qr\n"
    "qr_pivoted qr_q qr_apply lstsq lstsq_min_norm lstsq_low_rank (the same at half rank) eigh svd polar norm\n"
    "lu_rcond cho_rcond qr_rcond solve_refined matmul block_sum; latency (a warm call on one 8 x 8 system);\n"
    "start (a new process's first call).\n"
    "Only by name: ragged (mixed sizes against a uniform batch of each; --batch counts those of one size).\n"
    "Likewise bands, which stands for the band solves: tridiagonal banded banded_spd blocks (block-tridiagonal).\n"
    "With backward, the gradients are timed instead, each beside its forward call: all, or those of the work named.\n"
    "With functions, the root, the exponential and a power of symmetric matrices are, each beside eigh.\n"
    "\n"
    "  --size LIST       sizes in place of the table's, such as 64,100; also 2048x512 or 16x64, where A may be so\n"
    "  --width LIST      a band solve's bands on each side, or the sizes of its blocks, such as 2,16\n"
    "  --matrix M        for tridiagonal and banded: dominant (diagonally), pivoting or both\n"
    "  --rhs K           right-hand sides\n"
    "  --batch COUNT     matrices (default: 32 MB, or less of costly work; on a GPU 1 GiB, or what fits);\n"
    "                    with fewer than cores, a peer uses threads\n"
    "  --memory MB       the most that a row may take of a GPU (default: three quarters of what is free)\n"
    "  --part P          keep to the rows of small matrices (up to 64 x 64) and latency, or to the large and start\n"
    "  --precision P     double, float or both (the default)\n"
    "  --complex         complex entries, in lu, solve, cholesky_lower, cholesky, qr, eigh, svd, matmul and bands\n"
    "  --layout L        teamla's operands: rows (the default), columns, both (the default of a scan),\n"
    "                    or interleaved, with a batch stride of 1\n"
    "  --scan SEED       draw work, sizes, batches and layouts from a seed above 0, and list the worst ratios\n"
    "  --draws COUNT     problems in a scan (default: 200)\n"
    "  --repeats COUNT   timed runs of each side, of which the best counts (default: 0.3 s of them, at least 2)\n"
    "  --device D        host (the default), cpu, gpu, cuda, cuda:N, an index or part of a name\n"
    "  --team SIZE       one team a matrix, of this size\n"
    "  --shape S         the launch shape: auto, team, lane or shared\n"
    "  --method M        the method of eigh and svd: auto, jacobi, tridiagonal or bidiagonal\n"
    "  --resident        keep teamla's operands on the device, and use its timers (always so on a GPU)\n"
    "  --peer P          openblas, mkl, mkl-intel (its kernels for Intel, on any processor), nvidia, host or none\n"
    "                    (default: nvidia on a GPU, else the first three)\n"
    "  --peer-core NAME  OpenBLAS's kernels, such as SkylakeX, for a processor that it does not know\n"
    "  --one-core        run both sides on one core and time them by CPU clock, for a busy machine\n"
    "  --sweep           time teamla alone, changing one parameter of the device's profile at a time\n"
    "  --csv             write CSV in place of a table\n"
    "  --save FILE       write the table, and CSV to FILE\n"
    "  --jobs COUNT      first compile the kernels into the driver's cache, in so many processes at once\n"
    "  --compile-for S   and start no more of that after S seconds\n"
    "  --keep-going      after a row that crashes or breaks the driver, go on in a new process\n"
    "  --estimates FILE  show the simulator's estimates beside the times, from docs/gpu.md or tests/gpu/ceilings.txt,\n"
    "                    or a file that holds both\n"
    "\n"
    "Exit status: 0, whether or not the targets are met; 1 for a wrong result or a failure; 2 for bad usage;\n"
    "3 if only a peer failed.\n";

enum { MAX_COUNT = 1 << 24 };

static int parse_count(const char *option, const char *text) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (*end || value < 1 || value > MAX_COUNT)
        errx(2, "--%s takes a number from 1 to %d, not '%s'", option, MAX_COUNT, text);
    return (int)value;
}

static unsigned parse_choice(const char *option, const char *text, const char *const *choices, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (strcmp(text, choices[i]) == 0) return i;
    errx(2, "--%s cannot be '%s'; see --help", option, text);
}

bool next_size(const char **list, shape *size) {
    if (!**list) return false;
    char *end = NULL;
    const long rows = strtol(*list, &end, 10), cols = *end == 'x' ? strtol(end + 1, &end, 10) : rows;
    if ((*end && *end != ',') || cols < 1 || cols > MAX_COUNT || rows < 1 || rows > MAX_COUNT)
        errx(2, "a size is N or MxN, with numbers from 1 to %d, not '%s'", MAX_COUNT, *list);
    *size = (shape){(int)rows, (int)cols};
    *list = end + (*end == ',');
    return true;
}

static int parse_work(const char *name) {
    for (int w = 0; w < WORK_COUNT; w++)
        if (strcmp(name, works[w].name) == 0) return w;
    if (strcmp(name, "latency") == 0) return LATENCY;
    if (strcmp(name, "start") == 0) return START;
    if (strcmp(name, "ragged") == 0) return RAGGED;
    if (strcmp(name, "backward") == 0) return BACKWARD;
    if (strcmp(name, "functions") == 0) return FUNCTIONS;
    errx(2, "there is no work named '%s'; see --help", name);
}

static void select_work(options *o, char **names, int count) {
    o->named = count > 0;
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], "bands") == 0)
            for (work w = TRIDIAGONAL; w < WORK_COUNT; w++) o->selected[w] = true;
        else
            o->selected[parse_work(names[i])] = true;
    if (o->named) return;
    for (work w = 0; !is_banded(w); w++) o->selected[w] = !o->scan || !works[w].no_target;
    o->selected[LATENCY] = o->selected[START] = !o->sizes && !o->sweep && !o->scan;
    o->selected[LATENCY] &= o->small;
    o->selected[START] &= o->large;
}

static void keep_complex_work(options *o) {
    for (int i = 0; i < SELECTION_COUNT; i++) {
        if (!o->selected[i] || (i < WORK_COUNT && works[i].in_complex)) continue;
        if (o->named) errx(2, "--complex times only the work that --help lists for it");
        o->selected[i] = false;
    }
}

static bool selects_any(const options *o, int first, int end) {
    while (first < end && !o->selected[first]) first++;
    return first < end;
}

bool selects_bands(const options *o) { return selects_any(o, TRIDIAGONAL, WORK_COUNT); }

static void check_sizes(const options *o) {
    const bool dense = selects_any(o, 0, TRIDIAGONAL) || selects_any(o, WORK_COUNT, SELECTION_COUNT);
    shape size;
    for (const char *list = o->sizes; list && next_size(&list, &size);)
        if (dense && size.cols > TLA_MAX_N) errx(2, "only the band solves take more than %d columns", TLA_MAX_N);
    for (const char *list = o->widths; list && next_size(&list, &size);)
        if (size.rows != size.cols || size.cols > TLA_MAX_N)
            errx(2, "--width takes numbers from 1 to %d, not '%s'", TLA_MAX_N, o->widths);
}

options parse_options(int argc, char **argv) {
    static const struct option known[] = {
        {"size", required_argument, NULL, 'n'},
        {"width", required_argument, NULL, 'w'},
        {"matrix", required_argument, NULL, 'X'},
        {"rhs", required_argument, NULL, 'k'},
        {"batch", required_argument, NULL, 'b'},
        {"precision", required_argument, NULL, 'p'},
        {"complex", no_argument, NULL, 'z'},
        {"layout", required_argument, NULL, 'l'},
        {"scan", required_argument, NULL, 'x'},
        {"draws", required_argument, NULL, 'D'},
        {"device", required_argument, NULL, 'd'},
        {"repeats", required_argument, NULL, 'r'},
        {"team", required_argument, NULL, 't'},
        {"shape", required_argument, NULL, 's'},
        {"method", required_argument, NULL, 'm'},
        {"resident", no_argument, NULL, 'R'},
        {"peer", required_argument, NULL, 'P'},
        {"peer-core", required_argument, NULL, 'C'},
        {"one-core", no_argument, NULL, '1'},
        {"sweep", no_argument, NULL, 'S'},
        {"csv", no_argument, NULL, 'c'},
        {"save", required_argument, NULL, 'o'},
        {"jobs", required_argument, NULL, 'j'},
        {"compile-for", required_argument, NULL, 'J'},
        {"memory", required_argument, NULL, 'M'},
        {"part", required_argument, NULL, 'a'},
        {"estimates", required_argument, NULL, 'e'},
        {"keep-going", no_argument, NULL, 'K'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    static const char *const precisions[] = {"double", "float", "both"};
    static const char *const layouts[] = {"rows", "columns", "both", "interleaved"};
    static const char *const matrices[] = {"dominant", "pivoting", "both"};
    static const char *const parts[] = {"small", "large", "both"};
    static const char *const shapes[] = {"auto", "team", "lane", "shared"};
    static const char *const method_names[] = {"auto", "jacobi", "tridiagonal", "bidiagonal"};
    static const methods named_methods[] = {
        {0}, {"eigh_jacobi", "svd_jacobi"}, {.eigh = "eigh_tridiagonal"}, {.svd = "svd_bidiagonal"}};

    options o = {.peer = PEER_KIND_COUNT, .draws = 200};
    unsigned precision = 2, layout = UINT_MAX, matrix = UINT_MAX, part = 2;
    for (int letter = 0, index = 0; (letter = getopt_long(argc, argv, "", known, &index)) != -1;) {
        const char *name = known[index].name;
        switch (letter) {
        case 'n': o.sizes = optarg; break;
        case 'w': o.widths = optarg; break;
        case 'X': matrix = parse_choice(name, optarg, matrices, 3); break;
        case 'k': o.rhs = parse_count(name, optarg); break;
        case 'b': o.batch = parse_count(name, optarg); break;
        case 'p': precision = parse_choice(name, optarg, precisions, 3); break;
        case 'z': o.is_complex = true; break;
        case 'l': layout = parse_choice(name, optarg, layouts, 4); break;
        case 'x': o.scan = parse_count(name, optarg); break;
        case 'D': o.draws = parse_count(name, optarg); break;
        case 'd': o.device = optarg; break;
        case 'r': o.repeats = parse_count(name, optarg); break;
        case 't': o.team = parse_count(name, optarg); break;
        case 's': o.launch_shape = parse_choice(name, optarg, shapes, 4); break;
        case 'm': o.methods = named_methods[parse_choice(name, optarg, method_names, 4)]; break;
        case 'R': o.resident = true; break;
        case 'P': o.peer = parse_choice(name, optarg, peer_names, PEER_KIND_COUNT); break;
        case 'C': o.peer_core = optarg; break;
        case '1': o.one_core = true; break;
        case 'S': o.sweep = true; break;
        case 'c': o.csv = true; break;
        case 'o': o.save = optarg; break;
        case 'j': o.jobs = parse_count(name, optarg); break;
        case 'J': o.compile_seconds = parse_count(name, optarg); break;
        case 'M': o.megabytes = parse_count(name, optarg); break;
        case 'a': part = parse_choice(name, optarg, parts, 3); break;
        case 'e': o.estimates = optarg; break;
        case 'K': o.keep_going = true; break;
        case 'h': fputs(usage, stdout); exit(0);
        default: errx(2, "see --help");
        }
    }
    if (o.csv && o.save) errx(2, "give --csv or --save, not both");
    if (o.jobs > MAX_JOBS) errx(2, "--jobs takes at most %d", MAX_JOBS);
    if (o.scan && o.sizes) errx(2, "give --scan or --size, not both");
    o.interleaved = layout == 3;
    o.row_major = layout != 1 && !o.interleaved;
    o.column_major = layout == UINT_MAX ? o.scan != 0 : layout != 0;
    o.f64 = precision != 1;
    o.f32 = precision != 0;
    o.dominant = matrix == 0 || matrix == 2;
    o.pivoting = matrix == 1 || matrix == 2;
    o.small = part != 1;
    o.large = part != 0;
    select_work(&o, argv + optind, argc - optind);
    if (o.is_complex) keep_complex_work(&o);
    check_sizes(&o);
    if (!selects_bands(&o) && (o.widths || matrix != UINT_MAX)) errx(2, "--width and --matrix are for the band solves");
    if (selects_bands(&o) && (o.scan || o.selected[BACKWARD] || o.selected[FUNCTIONS]))
        errx(2, "the band solves go with none of --scan, backward and functions");
    if (o.scan && (o.selected[LATENCY] || o.selected[START])) errx(2, "--scan draws routines, not latency or start");
    if (o.interleaved && (o.selected[RAGGED] || o.selected[BACKWARD] || o.selected[FUNCTIONS]))
        errx(2, "--layout interleaved is not for ragged, backward or functions");
    if (o.selected[RAGGED] && (o.scan || o.sizes || o.sweep)) errx(2, "ragged takes no --scan, --size or --sweep");
    if ((o.selected[BACKWARD] || o.selected[FUNCTIONS]) && (o.scan || o.sweep))
        errx(2, "backward and functions take neither --scan nor --sweep");
    return o;
}
