// A libFuzzer target for the readers. What they accept must also survive being written and read again.
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool read_memory(const void *data, size_t size, matrix *out) {
    const int descriptor = memfd_create("input", 0);
    if (write(descriptor, data, size) != (ssize_t)size) abort();
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    source from = {.max_cols = 100, .max_entries = 10000};
    const bool accepted = read_matrix(&from, path, out);
    close(descriptor);
    if (!accepted && !from.error[0]) abort();
    return accepted;
}

static void check_round_trip(void (*save)(FILE *, const matrix *), const matrix *m) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    save(stream, m);
    fclose(stream);
    matrix copy = {0};
    const tla_array *a = &m->array, *b = &copy.array;
    if (!read_memory(text, size, &copy)) abort();
    if (b->batch != a->batch || b->rows != a->rows || b->cols != a->cols || b->type != a->type) abort();
    const double *before = a->data, *after = b->data;
    for (int64_t i = 0; i < a->batch * a->rows * a->cols * parts_of(type_of(*a)); i++)
        if (before[i] != after[i] && !(isnan(before[i]) && isnan(after[i]))) abort();
    free(copy.array.data);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    matrix m = {0};
    if (read_memory(data, size, &m)) {
        check_round_trip(write_npy, &m);
        if (m.array.batch == 1) check_round_trip(write_matrix_market, &m);
        if (m.array.batch == 1 && m.array.rows > 0 && m.array.cols > 0) check_round_trip(write_csv, &m);
    }
    free(m.array.data);
    return 0;
}
