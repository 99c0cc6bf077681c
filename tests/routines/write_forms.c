// Usage: write_forms FOLDER
// Writes the registry's kernel forms as source: team_calls.h and lane_calls.h, which complete team_forms.cl and
// lane_forms.cl, and work_size.c.
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "forms.h"

static void write_to(const char *file) {
    if (!freopen(file, "w", stdout)) err(EXIT_FAILURE, "%s", file);
    puts("// Written by write_forms.c, from the registry.");
}

static void declare(const parameter *p, int index, bool team) {
    static const char *const pointers[][2] = {[ENTRIES] = {"SPACE form_entry *", "entries"},
                                              [REALS] = {"SPACE form_real *", "reals"},
                                              [INTEGERS] = {"SPACE form_int *", "integers"}};
    static const char *const views[][2] = {[ENTRIES] = {"matrix ", "view"}, [REALS] = {"real_matrix ", "real_view"}};
    static const char *const picks[] = {"int *", "shared_picks"};
    const char *const *how = team && is_view(p)         ? views[p->element]
                             : !team && p->role & PICKS ? picks
                                                        : pointers[p->element];
    const char *type = how[0], *source = how[1];
    printf("        __attribute__((unused)) %s", type);
    for (const char *c = p->name; *c; c++)
        if (*c != '>') putchar(*c == '-' ? '_' : *c);
    printf(" = %s(own, %d);\n", source, index);
}

static void write_calls(const char *file, bool team) {
    write_to(file);
    puts("HELPER void run(const slab *own) {");
    if (team) puts("    const tla_team team = own->team;");
    puts("    __attribute__((unused)) const int m = own->layout->m, n = own->layout->n, k = own->layout->k;\n"
         "    __attribute__((unused)) const int picks = own->layout->r, width = picks;\n"
         "    __attribute__((unused)) SPACE form_entry *work = entries(own, WORK);\n"
         "    switch (own->layout->routine) {");
    for (int index = 0; routine_at(index); index++) {
        const check_routine *r = routine_at(index);
        const char *call = team ? r->team_form : r->lane_form;
        if (!call) continue;
        printf("#if SUITE < 0 || SUITE == %d\n    case %d: {\n", suite_of(index), index);
        for (int i = 0; i < MOST_PARAMETERS && r->parameters[i].name; i++) declare(&r->parameters[i], i, team);
        printf("        %s;\n    } break;\n#endif\n", call);
    }
    puts("    }\n}");
}

static void write_work_size(const char *file) {
    write_to(file);
    puts("#include <teamla/kernel.h>\n#include \"forms.h\"\n"
         "int64_t work_size(int routine, bool one_thread, int64_t m, int64_t n, int64_t k, int64_t width) {");
    for (int index = 0; routine_at(index); index++) {
        const check_routine *r = routine_at(index);
        if (r->lane_work) printf("    if (routine == %d && one_thread) return %s;\n", index, r->lane_work);
        if (r->work) printf("    if (routine == %d) return %s;\n", index, r->work);
    }
    puts("    return 0;\n}");
}

int main(int argc, char **argv) {
    if (argc != 2 || chdir(argv[1])) errx(EXIT_FAILURE, "give the folder to write in");
    write_calls("team_calls.h", true);
    write_calls("lane_calls.h", false);
    write_work_size("work_size.c");
    return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
