// A batch spread over MPI ranks, one device a rank: mpirun -n 2 mpi_batch
// The solutions have the same bits, and so the same hash, for any number of ranks.
#include <inttypes.h>
#include <math.h>
#include <mpi.h>

#include "check.h"

enum { BATCH = 1001, N = 48 };

// The ranks on one machine share its GPUs round-robin. Without a GPU, each takes the CPU back end.
static tla_context *open_own_device(void) {
    MPI_Comm machine;
    int local_rank;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &local_rank);
    MPI_Comm_free(&machine);

    char gpus[64][12];
    int gpu_count = 0;
    tla_device_info device = {.size = sizeof device};
    for (int i = 0; i < 64 && tla_describe_device(i, &device) == TLA_OK; i++)
        if (device.kind == TLA_DEVICE_GPU && device.has_f64) snprintf(gpus[gpu_count++], sizeof *gpus, "%d", i);
    tla_context *ctx;
    check(tla_open(&ctx, gpu_count ? gpus[local_rank % gpu_count] : NULL));
    return ctx;
}

// A system depends only on its place in the whole batch, and its solution is close to all ones.
static void build_system(int place, double a[N][N], double b[N]) {
    srand48(place);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) b[i] += a[i][j] = drand48() - 0.5;
}

static void solve_share(int first, int count, double x[][N]) {
    double(*a)[N][N] = zeros((size_t)count, sizeof *a);
    int32_t *info = zeros((size_t)count, sizeof *info);
    for (int s = 0; s < count; s++) build_system(first + s, a[s], x[s]);
    const tla_array as = tla_host_array(a, TLA_F64, count, N, N), xs = tla_host_array(x, TLA_F64, count, N, 1);
    const tla_array infos = tla_host_array(info, TLA_I32, count, 1, 1);
    tla_context *ctx = open_own_device();
    check(tla_solve(ctx, &as, &xs, &xs, &infos));
    tla_close(ctx);
    for (int s = 0; s < count; s++)
        for (int i = 0; i < N; i++) require(info[s] == 0 && fabs(x[s][i] - 1) < 1e-8, "a solution is wrong");
    free(a);
    free(info);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int starts[ranks], counts[ranks];  // of each rank's share, in doubles
    for (int r = 0; r < ranks; r++) {
        starts[r] = r * BATCH / ranks * N;
        counts[r] = (r + 1) * BATCH / ranks * N - starts[r];
    }

    static double share[BATCH][N], all[BATCH][N];
    solve_share(starts[rank] / N, counts[rank] / N, share);
    MPI_Gatherv(share, counts[rank], MPI_DOUBLE, all, counts, starts, MPI_DOUBLE, 0, MPI_COMM_WORLD);

    if (rank == 0) {
        uint32_t hash = 2166136261U;  // FNV-1a
        for (size_t i = 0; i < sizeof all; i++) hash = (hash ^ ((const unsigned char *)all)[i]) * 16777619U;
        printf("The %d solutions hash to %08" PRIx32 ".\n", BATCH, hash);
    }
    MPI_Finalize();
}
