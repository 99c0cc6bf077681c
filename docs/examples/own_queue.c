// An OpenCL program that has its own queue, buffers and kernel, and lets teamla solve in the middle of its work.
// The systems are rods of N cells that are heated evenly and cooled at both ends. The matrices never visit the host.
#include <math.h>

#include "check.h"

enum { RODS = 100, N = 40 };

static const char *source = "__kernel void assemble(__global float *a, __global float *heat) {"
                            "    int n = get_global_size(0), j = get_global_id(0), i = get_global_id(1);"
                            "    int rod = get_global_id(2);"
                            "    a[(rod * n + i) * n + j] = i == j ? 2 : abs(i - j) == 1 ? -1 : 0;"
                            "    if (j == 0) heat[rod * n + i] = rod + 1;"
                            "}";

static cl_device_id first_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    skip_unless(device != NULL, "an OpenCL device");
    return device;
}

static cl_mem new_buffer(cl_context context, size_t bytes) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    check_cl(code);
    return buffer;
}

static void assemble(cl_context context, cl_command_queue queue, cl_mem a, cl_mem heat) {
    cl_int code;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    check_cl(code);
    check_cl(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "assemble", &code);
    check_cl(code);
    check_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &a));
    check_cl(clSetKernelArg(kernel, 1, sizeof(cl_mem), &heat));
    check_cl(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, (size_t[]){N, N, RODS}, NULL, 0, NULL, NULL));
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

int main(void) {
    float temperature[RODS][N];
    int32_t failed[RODS];
    cl_int code;
    cl_device_id device = first_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check_cl(code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    check_cl(code);
    cl_mem a = new_buffer(context, N * sizeof temperature), b = new_buffer(context, sizeof temperature);
    cl_mem info = new_buffer(context, sizeof failed);
    assemble(context, queue, a, b);

    tla_context *ctx;
    check(tla_adopt(&ctx, queue));
    const tla_array as = tla_device_array(a, 0, TLA_F32, RODS, N, N), bs = tla_device_array(b, 0, TLA_F32, RODS, N, 1);
    const tla_array infos = tla_device_array(info, 0, TLA_I32, RODS, 1, 1);
    check(tla_solve_spd(ctx, &as, &bs, &bs, &infos));  // only enqueues; X replaces B

    check_cl(clEnqueueReadBuffer(queue, b, CL_TRUE, 0, sizeof temperature, temperature, 0, NULL, NULL));
    check_cl(clEnqueueReadBuffer(queue, info, CL_TRUE, 0, sizeof failed, failed, 0, NULL, NULL));
    for (int rod = 0; rod < RODS; rod++)
        for (int i = 0; i < N; i++) {
            const double parabola = (rod + 1) * (i + 1) * (N - i) / 2.0;
            require(!failed[rod] && fabs(temperature[rod][i] / parabola - 1) < 1e-4, "a temperature is wrong");
        }
    printf("All %d rods have the expected parabola of temperatures.\n", RODS);

    tla_close(ctx);
    clReleaseMemObject(a);
    clReleaseMemObject(b);
    clReleaseMemObject(info);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
