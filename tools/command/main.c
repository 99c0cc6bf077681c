#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"
#include "console.h"
#include "output.h"

static const char usage[] =
    "Usage: teamla COMMAND [FILE...] [OPTION...]\n"
    "\n"
    "  devices                                  list the devices\n"
    "  solve A [B] [-o X]                       solve AX = B; without B, solve for x = ones and report the error\n"
    "  lstsq A B [--min-norm] [-o X]            minimise |AX - B|\n"
    "  inv A [-o X]                             invert A\n"
    "  det A                                    print A's determinant\n"
    "  eigh A [--method M] [-o W] [--vectors V] find a symmetric matrix's eigenvalues, and its vectors\n"
    "  svd A [-o S] [--left U] [--right V]      find A's singular values, rank and condition number, and its vectors\n"
    "  check [ROUTINE...] [--quick]             test every routine, or those named, on every device\n"
    "\n"
    "  -o, --output FILE  write the result here, not to standard output\n"
    "  --spd              A is symmetric and positive definite: use Cholesky\n"
    "  --symmetric        A is symmetric, and need not be definite: use LDL'\n"
    "  --transpose        solve with A's transpose\n"
    "  --adjoint          solve with A's conjugate transpose\n"
    "  --no-refine        solve or invert without scaling and refinement, which is faster for many columns\n"
    "  --min-norm         find the shortest X, for an A of any shape and rank\n"
    "  --cutoff C         with svd or --min-norm, singular values up to C times the largest count as zero\n"
    "  --method M         jacobi, or tridiagonal for eigh and bidiagonal for svd; the default goes by A's size\n"
    "  --list             print the names of the routines that check knows\n"
    "  --complex          check only the complex types, which --quick otherwise leaves out\n"
    "  --device D         host (the default: all cores), cpu, gpu, cuda, cuda:N, an index, or part of a name\n"
    "  --team N           use one work-group of N work-items for each matrix\n"
    "  --float            compute in single precision\n"
    "  --double           the default; with check, skip float\n"
    "  --json             print one JSON object\n"
    "  --help, --version\n"
    "\n"
    "An input is a table (CSV, TSV or spaced text), Matrix Market or NumPy, perhaps gzipped; - is standard input.\n"
    "Entries may be complex, as 1+2i or 1+2j in a table. For those, symmetric means Hermitian.\n"
    "An output's name ends in .csv, .mtx or .npy. In .npy, dimensions before the last two make a batch.\n"
    "The exit status is 1 if a matrix or a check failed, and 2 for bad usage or input.\n";

static const struct option flags[] = {{"output", required_argument, NULL, 'o'},
                                      {"vectors", required_argument, NULL, 'v'},
                                      {"left", required_argument, NULL, 'L'},
                                      {"right", required_argument, NULL, 'R'},
                                      {"cutoff", required_argument, NULL, 'c'},
                                      {"min-norm", no_argument, NULL, 'n'},
                                      {"no-refine", no_argument, NULL, 'r'},
                                      {"method", required_argument, NULL, 'm'},
                                      {"spd", no_argument, NULL, 's'},
                                      {"transpose", no_argument, NULL, 't'},
                                      {"adjoint", no_argument, NULL, 'a'},
                                      {"quick", no_argument, NULL, 'q'},
                                      {"list", no_argument, NULL, 'l'},
                                      {"complex", no_argument, NULL, 'C'},
                                      {"double", no_argument, NULL, 'W'},
                                      {"device", required_argument, NULL, 'D'},
                                      {"team", required_argument, NULL, 'T'},
                                      {"float", no_argument, NULL, 'F'},
                                      {"json", no_argument, NULL, 'J'},
                                      {"help", no_argument, NULL, 'h'},
                                      {"version", no_argument, NULL, 'V'},
                                      {"symmetric", no_argument, NULL, 'S'},
                                      {0}};
static const char common_flags[] = "DTFWJ";

typedef struct {
    const char *name, *own_flags, *files;
    int least_files, most_files;
    int (*run)(const options *);
    const char *other_method;  // what --method may name, besides jacobi
} subcommand;

static const subcommand subcommands[] = {
    {"devices", "", "no file", 0, 0, run_devices, NULL},
    {"solve", "osStar", "the file A and optionally B", 1, 2, run_solve, NULL},
    {"lstsq", "onc", "the files A and B", 2, 2, run_lstsq, NULL},
    {"inv", "or", "the file A", 1, 1, run_inv, NULL},
    {"det", "", "the file A", 1, 1, run_det, NULL},
    {"eigh", "ovm", "the file A", 1, 1, run_eigh, "tridiagonal"},
    {"svd", "oLRmc", "the file A", 1, 1, run_svd, "bidiagonal"},
    {"check", "qlC", "names of routines", 0, INT_MAX, run_check, NULL},
};

static int finish(int status) {
    if (fflush(stdout) != 0 || ferror(stdout)) quit(STATUS_BAD_INPUT, "standard output: %s", strerror(errno));
    return status;
}

static int64_t parse_team(const char *text) {
    char *end;
    const long long size = strtoll(text, &end, 10);
    if (*end || size < 1) quit(STATUS_BAD_INPUT, "--team takes a positive whole number, not '%s'", text);
    return size;
}

static double parse_cutoff(const char *text) {
    char *end;
    const double cutoff = strtod(text, &end);
    if (end == text || *end || !(cutoff >= 0 && cutoff < 1))
        quit(STATUS_BAD_INPUT, "--cutoff takes a number from 0 to below 1, not '%s'", text);
    return cutoff;
}

static void apply_flag(options *o, int flag) {
    switch (flag) {
    case 'o': o->output = optarg; break;
    case 'v': o->vectors = optarg; break;
    case 'L': o->left = optarg; break;
    case 'R': o->right = optarg; break;
    case 'm': o->method = optarg; break;
    case 'c': o->cutoff = parse_cutoff(optarg); break;
    case 'n': o->min_norm = true; break;
    case 'r': o->no_refine = true; break;
    case 's': o->spd = true; break;
    case 'S': o->symmetric = true; break;
    case 't': o->transpose = true; break;
    case 'a': o->adjoint = o->transpose = true; break;
    case 'q': o->quick = true; break;
    case 'l': o->list = true; break;
    case 'C': o->only_complex = true; break;
    case 'W': o->skip_float = true; break;
    case 'D': o->device = optarg; break;
    case 'T': o->team = parse_team(optarg); break;
    case 'F': o->type = TLA_F32; break;
    case 'J': o->json = true; break;
    case 'h': fputs(usage, stdout); exit(finish(EXIT_SUCCESS));
    case 'V': printf("teamla %s\n", tla_version()); exit(finish(EXIT_SUCCESS));
    default: quit(STATUS_BAD_INPUT, "see teamla --help");  // getopt has named the fault
    }
}

static const subcommand *find_subcommand(const char *name) {
    for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++)
        if (strcmp(name, subcommands[i].name) == 0) return &subcommands[i];
    quit(STATUS_BAD_INPUT, "unknown command '%s': see teamla --help", name);
}

static const char *name_of(int value) {
    const struct option *flag = flags;
    while (flag->val != value) flag++;
    return flag->name;
}

// Each of these tells solve what its system is.
static void check_exclusive(const bool *given) {
    for (const char *one = "Ssta"; *one; one++)
        for (const char *other = one + 1; *other; other++)
            if (given[(int)*one] && given[(int)*other])
                quit(STATUS_BAD_INPUT, "solve takes --%s or --%s, not both", name_of(*one), name_of(*other));
}

int main(int argc, char **argv) {
    guard_outputs();
    options o = {.type = TLA_F64, .cutoff = -1};
    bool given[128] = {false};
    for (int flag; (flag = getopt_long(argc, argv, "o:h", flags, NULL)) != -1; given[flag] = true) apply_flag(&o, flag);
    if (optind == argc) {
        fputs(usage, stderr);
        return STATUS_BAD_INPUT;
    }

    const subcommand *chosen = find_subcommand(argv[optind]);
    const int files = argc - optind - 1;
    if (files < chosen->least_files || files > chosen->most_files)
        quit(STATUS_BAD_INPUT, "%s takes %s: see teamla --help", chosen->name, chosen->files);
    for (const struct option *flag = flags; flag->name; flag++)
        if (given[flag->val] && !strchr(common_flags, flag->val) && !strchr(chosen->own_flags, flag->val))
            quit(STATUS_BAD_INPUT, "%s does not take --%s", chosen->name, flag->name);
    check_exclusive(given);
    if (o.skip_float && o.type == TLA_F32) quit(STATUS_BAD_INPUT, "give --float or --double, not both");
    o.jacobi = o.method && strcmp(o.method, "jacobi") == 0;
    if (o.method && !o.jacobi && strcmp(o.method, chosen->other_method) != 0)
        quit(STATUS_BAD_INPUT, "--method takes jacobi or %s, not '%s'", chosen->other_method, o.method);
    o.command = chosen->name;
    o.operands = argv + optind + 1;
    o.a = o.operands[0];
    o.b = o.a ? o.operands[1] : NULL;
    return finish(chosen->run(&o));
}
