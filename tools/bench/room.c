// Fits the rows to the memory at hand.
#include <err.h>
#include <math.h>

#include "driver.h"
#include "modes.h"
#include "system.h"

// The rest is for both sides' scratch, and for the peer's libraries.
static const double share_of_gpu = 0.75;

// Each side holds its operands and a copy of its inputs, and NVIDIA's libraries take up to three arrays of pointers.
static double bytes_a_matrix(const problem *p) {
    double bytes = 3 * sizeof(void *);
    for (operand which = A; which < OPERAND_COUNT; which++)
        bytes += (which <= B ? 4 : 2) * (double)matrix_bytes(p, which);
    return bytes;
}

static double room_on_gpu(const bench *b) {
    const peer_kind kind = b->options->peer;
    const bool peer_on_host = kind == OPENBLAS || kind == MKL || kind == MKL_INTEL || kind == HOST;
    const double unused =
        fmin(driver_of(b->context)->free_bytes(b->context), peer_on_host ? free_host_bytes() : INFINITY);
    return b->options->megabytes ? 1e6 * b->options->megabytes : share_of_gpu * unused;
}

static double most_in_a_buffer(const tla_device_info *device, const problem *p) {
    double largest = 0;
    for (operand which = A; which < OPERAND_COUNT; which++) largest = fmax(largest, (double)matrix_bytes(p, which));
    return floor((double)device->max_buffer_bytes / largest);
}

void fit_rows(const bench *b, row_list list) {
    const tla_device_info device = describe_device(b->context);
    const bool gpu = device.kind == TLA_DEVICE_GPU;
    const double room = gpu ? room_on_gpu(b) : free_host_bytes();
    int cut = 0;
    for (size_t i = 0; i < list.count; i++) {
        problem *p = &list.rows[i].problem;
        const double fitting = fmin(floor(room / bytes_a_matrix(p)), gpu ? most_in_a_buffer(&device, p) : INFINITY);
        if ((double)p->batch <= fitting) continue;
        if (!gpu || b->options->batch || fitting < 1)
            errx(2, "%s, %d x %d, needs %.3g GB, and there is room for %.0f matrices: give a smaller --size or --batch",
                 works[p->work].name, p->m, p->n, bytes_a_matrix(p) * (double)p->batch / 1e9, fitting);
        p->batch = (int64_t)fitting;
        cut++;
    }
    if (cut) warnx("the batches of %d rows are cut to fit %.3g GB and the device's largest buffer", cut, room / 1e9);
}
