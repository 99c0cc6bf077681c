#include "source.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "array.h"
#include "error.h"

extern const char teamla_kernel_header[];

const char *tla_kernel_source(void) { return teamla_kernel_header; }

// The complex instances come last. Even to skip them would take a compiler some time.
static int header_length(bool with_complex) {
    const char *header = tla_kernel_source();
    return with_complex ? (int)strlen(header) : (int)(strstr(header, "#ifndef TEAMLA_INSTANCES_COMPLEX_H") - header);
}

static void expand(const regex_t *directive, const char *source, int length, FILE *text) {
    if (regexec(directive, source, 0, NULL, 0) != 0) fprintf(text, "%.*s\n#line 1\n", length, tla_kernel_source());
    int line = 1;
    regmatch_t match;
    while (regexec(directive, source, 1, &match, 0) == 0) {
        for (regoff_t i = 0; i < match.rm_so; i++) line += source[i] == '\n';
        fprintf(text, "%.*s%.*s\n#line %d\n", (int)match.rm_so, source, length, tla_kernel_source(), line);
        source += match.rm_eo;
    }
    fputs(source, text);
}

tla_status teamla_expand_source(const char *source, bool with_complex, char **text) {
    regex_t directive;
    if (regcomp(&directive, "^[ \t]*#[ \t]*include[ \t]*[<\"]teamla/kernel[.]h[>\"]", REG_NEWLINE) != 0)
        return NO_MEMORY_FOR("the source");
    size_t length = 0;
    *text = NULL;
    FILE *stream = open_memstream(text, &length);
    if (stream) expand(&directive, source, header_length(with_complex), stream);
    regfree(&directive);
    if (stream && (ferror(stream) | fclose(stream)) == 0) return TLA_OK;
    free(*text);
    return NO_MEMORY_FOR("the source");
}

void teamla_add_option(teamla_options *options, const char *name, int64_t value) {
    const size_t used = strlen(options->text);
    if (value) snprintf(options->text + used, sizeof options->text - used, " %s=%" PRId64, name, value);
}

const char *teamla_suffix_of(tla_type type) {
    static const char *const suffixes[] = {
        [TLA_F32] = "f32", [TLA_F64] = "f64", [TLA_C64] = "c64", [TLA_C128] = "c128"};
    return suffixes[type];
}

teamla_options teamla_options_for(const teamla_variant *variant, tla_type type) {
    teamla_options options;
    snprintf(options.text, sizeof options.text, "-w -DTLA_NO_F%d -DTLA_ENTRY=tla_group_%s_%s",
             is_double(type) ? 32 : 64, variant->entry->name, teamla_suffix_of(type));
    teamla_add_option(&options, "-DTLA_WITH_C64", type == TLA_C64);
    teamla_add_option(&options, "-DTLA_WITH_C128", type == TLA_C128);
    teamla_add_option(&options, "-DTLA_N", variant->n);
    teamla_add_option(&options, "-DTLA_M", variant->m);
    teamla_add_option(&options, "-DTLA_K", variant->k);
    teamla_add_option(&options, "-DTLA_BY_COLUMNS", variant->column_major);
    teamla_add_option(&options, "-DTLA_SUBGROUP", variant->subgroup);
    teamla_add_option(&options, "-DTLA_SUBGROUP_ROWS", variant->subgroup_rows);
    teamla_add_option(&options, "-DTLA_FIXED_MODE", variant->mode);
    teamla_add_option(&options, "-DTLA_ONLY_METHOD", variant->method);
    teamla_add_option(&options, "-DTLA_TRANSPOSES", variant->transposes);
    teamla_add_option(&options, "-DTLA_OWN_LOCAL_BYTES", variant->local_bytes);
    teamla_add_option(&options, "-DTLA_FIXED_TEAM", variant->fixed_team);
    teamla_add_option(&options, "-DTLA_MOST_REGISTERS", variant->fixed_team ? variant->most_registers : 0);
    teamla_add_option(&options, "-DTLA_RAGGED", variant->is_ragged);
    return options;
}
