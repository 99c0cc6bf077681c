// The device's peak rate of fused multiply-adds.
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "measure.h"
#include "ours.h"
#include "system.h"

// Twelve chains hide the latency of two pipelines, and fit sixteen registers. A GPU does the work-items of a group at
// once; a CPU needs only one.
enum { CHAINS = 12, CPU_STEPS = 1 << 17, GPU_STEPS = 1 << 12, GPU_GROUP = 256, GROUPS_A_UNIT = 8, RUNS = 40 };

static const char source[] =
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#endif\n"
    "__kernel void peak(__global VECTOR *out, float seed, int steps) {\n"
    "    const VECTOR scale = (VECTOR)(seed), start = out[0] + scale;\n"
    "    VECTOR chains[CHAINS], sum = 0;\n"
    "#pragma unroll\n"
    "    for (int c = 0; c < CHAINS; c++) chains[c] = start + (VECTOR)(c + get_global_id(0));\n"
    "    for (int step = 0; step < steps; step++) {\n"
    "#pragma unroll\n"
    "        for (int c = 0; c < CHAINS; c++) chains[c] = fma(chains[c], scale, start);\n"
    "    }\n"
    "#pragma unroll\n"
    "    for (int c = 0; c < CHAINS; c++) sum += chains[c];\n"
    "    out[1 + get_global_id(0)] = sum;\n"
    "}\n";

static cl_kernel build_kernel(tla_context *context, bool f64, cl_uint width) {
    char suffix[16] = "", defines[64];
    if (width > 1) snprintf(suffix, sizeof suffix, "%u", width);
    snprintf(defines, sizeof defines, "-w -DCHAINS=%d -DVECTOR=%s%s", CHAINS, f64 ? "double" : "float", suffix);
    cl_program program = NULL;
    if (tla_build_program(context, source, defines, &program)) errx(1, "%s", tla_last_error());
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "peak", &status);
    must_opencl(status, "create the peak's kernel");
    clReleaseProgram(program);
    return kernel;
}

static cl_mem zeroed_buffer(cl_command_queue queue, cl_kernel kernel, size_t bytes) {
    cl_context context = NULL;
    cl_int status = clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
    must_opencl(status, "find the kernel's context");
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    must_opencl(status, "create a buffer");
    must_opencl(clEnqueueFillBuffer(queue, buffer, "", 1, 0, bytes, 0, NULL, NULL), "clear a buffer");
    return buffer;
}

double measure_peak(const bench *b, bool f64) {
    const tla_device_info device = describe_device(b->context);
    if (!device.id || (f64 && !device.has_f64)) return 0;
    cl_uint width = 0;
    const cl_device_info query = f64 ? CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE : CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
    must_opencl(clGetDeviceInfo(device.id, query, sizeof width, &width, NULL), "find the vector width");

    const bool cpu = device.kind == TLA_DEVICE_CPU;
    const size_t group = cpu ? 1 : GPU_GROUP, items = group * GROUPS_A_UNIT * (size_t)device.compute_units;
    const cl_int steps = cpu ? CPU_STEPS : GPU_STEPS;
    const cl_float seed = 0.5F;
    cl_command_queue queue = tla_queue(b->context);
    cl_kernel kernel = build_kernel(b->context, f64, width);
    cl_mem out = zeroed_buffer(queue, kernel, (1 + items) * width * sizeof(double));
    must_opencl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out), "set an argument");
    must_opencl(clSetKernelArg(kernel, 1, sizeof seed, &seed), "set an argument");
    must_opencl(clSetKernelArg(kernel, 2, sizeof steps, &steps), "set an argument");

    double best = INFINITY;
    for (int run = 0; run < RUNS; run++) {
        const double start = seconds_on(b->clock);
        must_opencl(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL), "run the peak");
        must_opencl(clFinish(queue), "run the peak");
        best = fmin(best, seconds_on(b->clock) - start);
    }
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    return 2.0 * CHAINS * width * steps * (double)items / best;
}
