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
    "  solve A [B] [--spd | --transpose] [-o X] solve AX = B; without B, solve for x = ones and report the error\n"
    "  lstsq A B [-o X]                         minimise |AX - B|\n"
    "  inv A [-o X]                             invert A\n"
    "  det A                                    print A's determinant\n"
    "  eigh A [--method M] [-o W] [--vectors V] find a symmetric matrix's eigenvalues, and its vectors\n"
    "  check [ROUTINE...] [--quick]             test every routine, or those named, on every device\n"
    "\n"
    "  -o, --output FILE  write the result here, not to standard output\n"
    "  --spd              A is symmetric and positive definite: use Cholesky\n"
    "  --transpose        solve A'X = B\n"
    "  --method M         jacobi or tridiagonal; the default goes by A's size\n"
    "  --list             print the names of the routines that check knows\n"
    "  --device D         host, cpu, gpu, an index, or part of a name\n"
    "  --team N           use one work-group of N work-items for each matrix\n"
    "  --float            compute in single precision\n"
    "  --double           the default; with check, skip float\n"
    "  --json             print one JSON object\n"
    "  --help, --version\n"
    "\n"
    "Files are Matrix Market (.mtx) or NumPy (.npy), perhaps gzipped. Dimensions before the last two make a batch.\n"
    "The exit status is 1 if a matrix or a check failed, and 2 for bad usage or input.\n";

static const struct option flags[] = {{"output", required_argument, NULL, 'o'},
                                      {"vectors", required_argument, NULL, 'v'},
                                      {"method", required_argument, NULL, 'm'},
                                      {"spd", no_argument, NULL, 's'},
                                      {"transpose", no_argument, NULL, 't'},
                                      {"quick", no_argument, NULL, 'q'},
                                      {"list", no_argument, NULL, 'l'},
                                      {"double", no_argument, NULL, 'W'},
                                      {"device", required_argument, NULL, 'D'},
                                      {"team", required_argument, NULL, 'T'},
                                      {"float", no_argument, NULL, 'F'},
                                      {"json", no_argument, NULL, 'J'},
                                      {"help", no_argument, NULL, 'h'},
                                      {"version", no_argument, NULL, 'V'},
                                      {0}};
static const char common_flags[] = "DTFWJ";

typedef struct {
    const char *name, *own_flags, *files;
    int least_files, most_files;
    int (*run)(const options *);
} subcommand;

static const subcommand subcommands[] = {
    {"devices", "", "no file", 0, 0, run_devices},
    {"solve", "ost", "the file A and optionally B", 1, 2, run_solve},
    {"lstsq", "o", "the files A and B", 2, 2, run_lstsq},
    {"inv", "o", "the file A", 1, 1, run_inv},
    {"det", "", "the file A", 1, 1, run_det},
    {"eigh", "ovm", "the file A", 1, 1, run_eigh},
    {"check", "ql", "names of routines", 0, INT_MAX, run_check},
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

static tla_eigh_method parse_method(const char *text) {
    if (strcmp(text, "jacobi") == 0) return TLA_EIGH_JACOBI;
    if (strcmp(text, "tridiagonal") == 0) return TLA_EIGH_TRIDIAGONAL;
    quit(STATUS_BAD_INPUT, "--method takes jacobi or tridiagonal, not '%s'", text);
}

static void apply_flag(options *o, int flag) {
    switch (flag) {
    case 'o': o->output = optarg; break;
    case 'v': o->vectors = optarg; break;
    case 'm': o->method = parse_method(optarg); break;
    case 's': o->spd = true; break;
    case 't': o->transpose = true; break;
    case 'q': o->quick = true; break;
    case 'l': o->list = true; break;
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

int main(int argc, char **argv) {
    guard_outputs();
    options o = {.type = TLA_F64};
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
    if (o.spd && o.transpose) quit(STATUS_BAD_INPUT, "solve takes --spd or --transpose, not both");
    if (o.skip_float && o.type == TLA_F32) quit(STATUS_BAD_INPUT, "give --float or --double, not both");
    o.command = chosen->name;
    o.operands = argv + optind + 1;
    o.a = o.operands[0];
    o.b = o.a ? o.operands[1] : NULL;
    return finish(chosen->run(&o));
}
