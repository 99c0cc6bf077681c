// A user's kernel of wide one-thread forms against the host call, on the same buffers.
#include <math.h>
#include <string.h>

#include "launch.h"
#include "race.h"

enum { N = 8, BATCH = 65537 };  // N is the kernel's

typedef struct {
    double a[BATCH][N][N], b[BATCH][N], x[BATCH][N];
    int info[BATCH];
    tla_context *ctx;
    cl_kernel kernel;
    cl_mem on_a, on_b, on_x, on_info;
} solve_job;

static argument by_handle(cl_mem *buffer) { return (argument){VALUE, buffer, sizeof(cl_mem), NULL}; }

static void in_own_kernel(void *job) {
    solve_job *j = job;
    int batch = BATCH;
    argument arguments[] = {BY_VALUE(batch), by_handle(&j->on_a), by_handle(&j->on_b), by_handle(&j->on_x),
                            by_handle(&j->on_info)};
    launch_lanes(j->ctx, j->kernel, BATCH, arguments, 5);
    check_cl(clFinish(tla_queue(j->ctx)));
}

static void by_host_call(void *job) {
    const solve_job *j = job;
    const tla_array a = tla_device_array(j->on_a, 0, TLA_F64, BATCH, N, N),
                    b = tla_device_array(j->on_b, 0, TLA_F64, BATCH, N, 1);
    const tla_array x = tla_device_array(j->on_x, 0, TLA_F64, BATCH, N, 1),
                    info = tla_device_array(j->on_info, 0, TLA_I32, BATCH, 1, 1);
    check(tla_solve(j->ctx, &a, &b, &x, &info));
    check_cl(clFinish(tla_queue(j->ctx)));
}

static void spoil(void *job) {
    const solve_job *j = job;
    const cl_int ones = -1;
    check_cl(clEnqueueFillBuffer(tla_queue(j->ctx), j->on_x, &ones, sizeof ones, 0, sizeof j->x, 0, NULL, NULL));
    check_cl(clEnqueueFillBuffer(tla_queue(j->ctx), j->on_info, &ones, sizeof ones, 0, sizeof j->info, 0, NULL, NULL));
}

static void verify(void *job) {
    solve_job *j = job;
    check_cl(clEnqueueReadBuffer(tla_queue(j->ctx), j->on_x, CL_TRUE, 0, sizeof j->x, j->x, 0, NULL, NULL));
    check_cl(clEnqueueReadBuffer(tla_queue(j->ctx), j->on_info, CL_TRUE, 0, sizeof j->info, j->info, 0, NULL, NULL));
    for (int m = 0; m < BATCH; m++)
        for (int i = 0; i < N; i++) {
            double residual = j->b[m][i], size = 0;
            for (int k = 0; k < N; k++) residual -= j->a[m][i][k] * j->x[m][k], size += fabs(j->x[m][k]);
            require(j->info[m] == 0 && fabs(residual) <= 1e-14 * size, "a solution is wrong");
        }
}

static cl_mem buffer_with(tla_context *ctx, void *data, size_t bytes) {
    cl_context context;
    check_cl(clGetCommandQueueInfo(tla_queue(ctx), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL));
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, &code);
    check_cl(code);
    return buffer;
}

void race_wide_solve(tla_context *ctx, int repeats) {
    solve_job *j = zeros(1, sizeof *j);
    for (int m = 0; m < BATCH; m++)
        for (int i = 0; i < N; i++) {
            j->b[m][i] = drand48() - 0.5;
            for (int k = 0; k < N; k++) j->a[m][i][k] = drand48() - 0.5;
        }
    j->ctx = ctx;
    j->kernel = load_kernel(ctx, "solve", (const char *[]){EXAMPLES "/wide_solve.cl", NULL});
    j->on_a = buffer_with(ctx, j->a, sizeof j->a), j->on_b = buffer_with(ctx, j->b, sizeof j->b);
    j->on_x = buffer_with(ctx, j->x, sizeof j->x), j->on_info = buffer_with(ctx, j->info, sizeof j->info);
    const race r = {"65537 systems of 8 unknowns",
                    "system",
                    BATCH,
                    j,
                    spoil,
                    verify,
                    {{"wide forms in a user's kernel", in_own_kernel, 0}, {"tla_solve", by_host_call, 1 / 1.5}}};
    run_race(&r, repeats);
    clReleaseMemObject(j->on_a), clReleaseMemObject(j->on_b), clReleaseMemObject(j->on_x),
        clReleaseMemObject(j->on_info);
    clReleaseKernel(j->kernel);
    free(j);
}
