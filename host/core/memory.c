#include "memory.h"

#include <inttypes.h>

#include "array.h"
#include "error.h"

int64_t teamla_memory_budget(const teamla_runner *runner) {
    const tla_device_info *info = &runner->device.info;
    const int64_t share = info->global_bytes / (runner->device.lends_memory ? LENT_SHARE : 4);
    return least(is_cpu(&runner->device) ? 16 << 20 : share, info->max_buffer_bytes);
}

static void release(const teamla_runner *runner, teamla_spare *spare) {
    if (spare->bytes) backend_of(runner)->release(runner, spare->memory);
    *spare = (teamla_spare){0};
}

void teamla_release_spares(teamla_runner *runner) {
    for (int arg = 0; arg < SPARES; arg++) release(runner, &runner->spares[arg]);
}

void teamla_trim_spares(teamla_runner *runner) {
    int64_t held = 0;
    for (int arg = 0; arg < SPARES; arg++) held += runner->spares[arg].bytes;
    for (teamla_spare *spare = runner->spares; spare < runner->spares + SPARES; spare++) {
        const bool is_wasted = held > teamla_memory_budget(runner) && spare->bytes > 2 * spare->wanted;
        if (is_wasted || runner->device.lends_memory) release(runner, spare);
        spare->wanted = 0;
    }
}

static tla_status spare_array(teamla_runner *runner, int arg, tla_array shape, int64_t stride, tla_array *array) {
    teamla_spare *spare = &runner->spares[arg];
    const tla_device_info *device = &runner->device.info;
    if ((double)shape.batch * (double)stride > (double)device->max_buffer_bytes)
        return FAIL(TLA_OUT_OF_MEMORY,
                    "%" PRId64 " x %" PRId64 " x %" PRId64 " elements exceed the largest buffer of %s, %" PRId64
                    " bytes",
                    shape.batch, shape.rows, shape.cols, device->name, device->max_buffer_bytes);
    const int64_t bytes = most(shape.batch * stride, CACHE_LINE);
    if (bytes > spare->bytes) {
        release(runner, spare);
        TRY(backend_of(runner)->allocate(runner, SCRATCH, NULL, bytes, &spare->memory));
        spare->bytes = bytes;
    }
    spare->wanted = most(spare->wanted, bytes);
    tla_array dense = tla_host_array(spare->memory.data, (tla_type)shape.type, shape.batch, shape.rows, shape.cols);
    dense.buffer = spare->memory.buffer;
    dense.batch_stride = stride / element_bytes(shape.type);
    *array = teamla_tidy(dense);
    return TLA_OK;
}

tla_status teamla_spare_array(teamla_runner *runner, int arg, tla_array shape, tla_array *array) {
    return spare_array(runner, arg, shape, matrix_bytes(&shape), array);
}

// A core reads ahead to the end of a page, and would take its neighbour's lines away. So a page lies between two slots.
int64_t teamla_slot_stride(const teamla_runner *runner, int64_t bytes) {
    return is_cpu(&runner->device) ? ceil_div(bytes, CACHE_LINE) * CACHE_LINE + PAGE : bytes;
}

tla_status teamla_slot_array(teamla_runner *runner, int arg, tla_array shape, tla_array *array) {
    const int64_t bytes = matrix_bytes(&shape);
    return spare_array(runner, arg, shape, shape.batch > 1 ? teamla_slot_stride(runner, bytes) : bytes, array);
}
