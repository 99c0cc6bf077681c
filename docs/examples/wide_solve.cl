#define TLA_UNROLL_LANES
#include <teamla/kernel.h>

enum { N = 8 };

// Each lane solves one system of a batch, whatever the number of work-items.
__kernel void solve(int batch, const __global double *a, const __global double *b, __global double *x,
                    __global int *infos) {
    const int lanes = (int)get_global_size(0) * TLA_WIDTH_F64;
    for (int first = (int)get_global_id(0) * TLA_WIDTH_F64; first < batch; first += lanes) {
        tla_real_wide_f64 lu[N * N], y[N];
        tla_int_wide_f64 piv[N], info;
        tla_load_wide_f64(tla_view_f64(a, batch, N * N), first, lu);
        tla_load_wide_f64(tla_view_f64(b, batch, N), first, y);
        tla_lane_lu_wide_f64(N, lu, lu, piv, &info);
        tla_lane_lu_solve_wide_f64(N, 1, lu, piv, info, y, y);
        tla_store_wide_f64(tla_view_f64(x, batch, N), first, y);
        tla_store_int_wide_f64(infos, batch, 1, first, &info);
    }
}
