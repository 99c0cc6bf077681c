// Programs that were built against version 1 rely on these offsets, sizes and values. This file has only to compile.
#include <teamla/teamla.h>

#define PIN(condition) _Static_assert(condition, #condition)
#define PIN_FIELD(type, field, offset, bytes) \
    PIN(offsetof(type, field) == (offset) && sizeof((type){0}.field) == (bytes))

PIN(sizeof(tla_array) == 96);
PIN_FIELD(tla_array, data, 0, 8);
PIN(offsetof(tla_array, buffer) == 8);
PIN_FIELD(tla_array, offset, 16, 8);
PIN_FIELD(tla_array, batch, 24, 8);
PIN_FIELD(tla_array, rows, 32, 8);
PIN_FIELD(tla_array, cols, 40, 8);
PIN_FIELD(tla_array, batch_stride, 48, 8);
PIN_FIELD(tla_array, row_stride, 56, 8);
PIN_FIELD(tla_array, col_stride, 64, 8);
PIN_FIELD(tla_array, type, 72, 4);
PIN_FIELD(tla_array, reserved, 76, 20);

PIN(sizeof(tla_extent) == 32 && offsetof(tla_extent, offset) == 0 && offsetof(tla_extent, rows) == 8);
PIN(offsetof(tla_extent, cols) == 16 && offsetof(tla_extent, row_stride) == 24);

PIN(sizeof(tla_lu_factor) == 288 && offsetof(tla_lu_factor, piv) == 96 && offsetof(tla_lu_factor, info) == 192);
PIN(sizeof(tla_qr_factor) == 288 && offsetof(tla_qr_factor, tau) == 96 && offsetof(tla_qr_factor, info) == 192);
PIN(sizeof(tla_cholesky_factor) == 192 && offsetof(tla_cholesky_factor, info) == 96);
PIN(sizeof(tla_band_lu_factor) == 304 && offsetof(tla_band_lu_factor, a) == 16);
PIN_FIELD(tla_band_lu_factor, below, 0, 8);
PIN_FIELD(tla_band_lu_factor, above, 8, 8);
PIN(offsetof(tla_band_lu_factor, piv) == 112 && offsetof(tla_band_lu_factor, info) == 208);
PIN(sizeof(tla_band_cholesky_factor) == 192 && offsetof(tla_band_cholesky_factor, info) == 96);

// These two carry their size, and may grow at the end.
PIN_FIELD(tla_device_info, size, 0, 8);
PIN(offsetof(tla_device_info, id) == 8);
PIN_FIELD(tla_device_info, name, 16, 128);
PIN_FIELD(tla_device_info, platform, 144, 128);
PIN_FIELD(tla_device_info, driver, 272, 64);
PIN_FIELD(tla_device_info, kind, 336, 4);
PIN_FIELD(tla_device_info, has_f64, 340, 4);
PIN_FIELD(tla_device_info, compute_units, 344, 8);
PIN_FIELD(tla_device_info, max_team_size, 352, 8);
PIN_FIELD(tla_device_info, local_bytes, 360, 8);
PIN_FIELD(tla_device_info, global_bytes, 368, 8);
PIN_FIELD(tla_device_info, max_buffer_bytes, 376, 8);

PIN_FIELD(tla_block_sum_options, size, 0, 8);
PIN(offsetof(tla_block_sum_options, weights) == 8 && offsetof(tla_block_sum_options, rows) == 16);
PIN_FIELD(tla_block_sum_options, accumulate, 24, 8);

PIN(TLA_OK == 0 && TLA_INVALID_ARGUMENT == 1 && TLA_UNSUPPORTED == 2 && TLA_NO_DEVICE == 3);
PIN(TLA_OUT_OF_MEMORY == 4 && TLA_BUILD_FAILED == 5 && TLA_DEVICE_ERROR == 6 && TLA_INTERRUPTED == 7);
PIN(TLA_F32 == 1 && TLA_F64 == 2 && TLA_I32 == 3);
PIN(TLA_DEVICE_HOST == 0 && TLA_DEVICE_CPU == 1 && TLA_DEVICE_GPU == 2 && TLA_DEVICE_OTHER == 3);
PIN(TLA_LAUNCH_AUTO == 0 && TLA_LAUNCH_TEAM == 1 && TLA_LAUNCH_LANE == 2 && TLA_LAUNCH_SHARED == 3);
PIN(TLA_EIGH_AUTO == 0 && TLA_EIGH_JACOBI == 1 && TLA_EIGH_TRIDIAGONAL == 2);
PIN(TLA_EIGH_NOT_CONVERGED == 1 && TLA_EIGH_CLOSE == 2);
PIN(TLA_SET == 0 && TLA_ADD == 1 && TLA_SUBTRACT == 2 && TLA_TRANSPOSE_A == 4 && TLA_TRANSPOSE_B == 8);
