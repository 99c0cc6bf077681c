// Readers for the public data sets. They share no code with the command's, and trust the files.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { LINE = 256, NIST_HEADER_LINES = 60, MOST_PARAMETERS = 16, MOST_OBSERVATIONS = 256, MOST_FIELDS = 8 };

bool have_data(void) {
    if (access(TEAMLA_DATA_DIR "/mtx", R_OK) == 0) return true;
    printf("Skipped: no data sets in %s\n", TEAMLA_DATA_DIR);
    return false;
}

static FILE *open_data(const char *folder, const char *name, const char *extension) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s/%s.%s", TEAMLA_DATA_DIR, folder, name, extension);
    FILE *file = fopen(path, "r");
    if (!file) fail_with("cannot open %s", path);
    return file;
}

// The numbers at the start of the text, and how many there are.
static int parse_numbers(const char *text, double numbers[MOST_FIELDS]) {
    int count = 0;
    for (char *end = NULL; count < MOST_FIELDS; count++, text = end) {
        numbers[count] = strtod(text, &end);
        if (end == text) break;
    }
    return count;
}

// Skips lines that start with no number; 0 at the end of the file.
static int next_numbers(FILE *file, double numbers[MOST_FIELDS]) {
    char line[LINE];
    int count = 0;
    while (count == 0 && fgets(line, sizeof line, file)) count = parse_numbers(line, numbers);
    return count;
}

static tla_array read_mtx(const char *folder, const char *name, tla_type type) {
    FILE *file = open_data(folder, name, "mtx");
    char banner[LINE];
    double field[MOST_FIELDS];
    if (!fgets(banner, sizeof banner, file) || next_numbers(file, field) < 2) fail_with("%s has no header", name);
    const bool dense = strstr(banner, "array"), mirrored = strstr(banner, "symmetric"), skew = strstr(banner, "skew");
    const bool hermitian = strcasestr(banner, "hermitian");
    const tla_array a = new_array(type, 1, (int64_t)field[0], (int64_t)field[1]);
    const int64_t entries = dense ? a.rows * a.cols : (int64_t)field[2];
    fill(a, 0);
    for (int64_t e = 0; e < entries; e++) {
        const int count = next_numbers(file, field);
        if (count < (dense ? 1 : 2)) fail_with("%s ends early", name);
        if (dense) {
            put(a, 0, e % a.rows, e / a.rows, field[0]);
            continue;
        }
        const int64_t i = (int64_t)field[0] - 1, j = (int64_t)field[1] - 1;
        const double complex value = CMPLX(count > 2 ? field[2] : 1, count > 3 ? field[3] : 0);
        if (mirrored) put_complex(a, 0, j, i, skew ? -value : value);
        if (hermitian) put_complex(a, 0, j, i, conj(value));
        put_complex(a, 0, i, j, value);
    }
    fclose(file);
    return a;
}

tla_array read_matrix_market(const char *name) { return read_mtx("mtx", name, TLA_F64); }
tla_array read_complex_matrix_market(const char *name) { return read_mtx("complex", name, TLA_C128); }

tla_array read_stc(const char *name) {
    FILE *file = open_data("stc", name, "dat");
    double field[MOST_FIELDS];
    if (next_numbers(file, field) != 1) fail_with("%s has no header", name);
    const tla_array a = new_array(TLA_F64, 1, (int64_t)field[0], (int64_t)field[0]);
    fill(a, 0);
    for (int64_t i = 0; i < a.rows; i++) {
        if (next_numbers(file, field) != 3) fail_with("row %d of %s does not have three numbers", (int)i + 1, name);
        put(a, 0, i, i, field[1]);
        if (i + 1 < a.rows) put(a, 0, i, i + 1, field[2]);
        if (i + 1 < a.rows && name[0] != 'B') put(a, 0, i + 1, i, field[2]);
    }
    fclose(file);
    return a;
}

// A parameter's line is "B0 estimate deviation", or "b1 = start start estimate deviation".
static int parse_parameter(const char *line, double numbers[MOST_FIELDS]) {
    int length = 0;
    sscanf(line, " %*1[Bb]%*[0-9]%*[ =]%n", &length);
    return length ? parse_numbers(line + length, numbers) : 0;
}

static void put_row(tla_array table, int64_t row, const double *numbers, int count) {
    for (int j = 0; j < count; j++) put(table, 0, row, j, numbers[j]);
}

nist_set read_nist(const char *name) {
    FILE *file = open_data("nist", name, "dat");
    const tla_array parameters = new_array(TLA_F64, 1, MOST_PARAMETERS, MOST_FIELDS);
    const tla_array observations = new_array(TLA_F64, 1, MOST_OBSERVATIONS, MOST_FIELDS);
    char line[LINE];
    double field[MOST_FIELDS];
    int64_t n = 0, m = 0, starts = 0, predictors = 0;
    for (int i = 0; i < NIST_HEADER_LINES && fgets(line, sizeof line, file); i++) {
        const int count = parse_parameter(line, field);
        if (count < 2) continue;
        put_row(parameters, n++, field, count);
        starts = count - 2;
    }
    for (int count = next_numbers(file, field); count > 0; count = next_numbers(file, field)) {
        put_row(observations, m++, field, count);
        predictors = count - 1;
    }
    fclose(file);
    return (nist_set){.y = copy_of(block_of(observations, 0, 0, m, 1)),
                      .x = copy_of(block_of(observations, 0, 1, m, predictors)),
                      .estimates = copy_of(block_of(parameters, 0, starts, n, 1)),
                      .deviations = copy_of(block_of(parameters, 0, starts + 1, n, 1)),
                      .starts = copy_of(block_of(parameters, 0, 0, n, starts))};
}
