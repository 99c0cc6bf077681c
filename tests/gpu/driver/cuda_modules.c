// The stand-in's modules and launches, as programs and kernels of the OpenCL driver.
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

enum { MOST_PARAMETER_BYTES = 4096 };

typedef struct cuda_function {
    struct cuda_function *next;
    cl_program program;
    cl_kernel kernel;
    const function *code;
} cuda_function;

typedef struct {
    cl_program program;
    cuda_function *functions;
} cuda_module;

EXPORT(cuModuleLoadDataEx, void **handle, const void *image, unsigned count, int *options, void **values) {
    IN_A_CONTEXT;
    if (strncmp(image, "\177ELF", 4) == 0) return CUDA_ERROR_NO_BINARY_FOR_GPU;
    char *limit =
        count && *options == CU_JIT_MAX_REGISTERS ? text_of("-cl-nv-maxrregcount=%d", (int)(uintptr_t)*values) : NULL;
    cl_program program = all_calls()->clCreateProgramWithBinary(current_context()->queue->context, 1, NULL, NULL,
                                                                (const unsigned char **)&image, NULL, NULL);
    const cl_int code = all_calls()->clBuildProgram(program, 0, NULL, limit, NULL, NULL);
    free(limit);
    if (code != CL_SUCCESS) return release(program), CUDA_ERROR_INVALID_PTX;
    cuda_module *loaded = *handle = allocate(1, sizeof *loaded);
    loaded->program = program;
    return CUDA_SUCCESS;
}

EXPORT(cuModuleGetFunction, void **handle, void *from, const char *name) {
    IN_A_CONTEXT;
    cuda_module *loaded = from;
    cl_kernel kernel = all_calls()->clCreateKernel(loaded->program, name, NULL);
    if (!kernel) return CUDA_ERROR_NOT_FOUND;
    cuda_function *f = *handle = allocate(1, sizeof *f);
    *f = (cuda_function){loaded->functions, loaded->program, kernel, loaded->program->module->functions};
    while (strcmp(f->code->name, name) != 0) f->code++;
    loaded->functions = f;
    return CUDA_SUCCESS;
}

EXPORT(cuModuleUnload, void *handle) {
    IN_A_CONTEXT;
    cuda_module *loaded = handle;
    for (cuda_function *f = loaded->functions, *next = NULL; f; f = next) {
        next = f->next;
        release(f->kernel);
        free(f);
    }
    release(loaded->program);
    free(loaded);
    return CUDA_SUCCESS;
}

EXPORT(cuFuncGetAttribute, int *value, int attribute, void *handle) {
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) return CUDA_ERROR_INVALID_VALUE;
    size_t limit = 0;
    all_calls()->clGetKernelWorkGroupInfo(((cuda_function *)handle)->kernel, the_device(), CL_KERNEL_WORK_GROUP_SIZE,
                                          sizeof limit, &limit, NULL);
    *value = (int)limit;
    return CUDA_SUCCESS;
}

typedef struct {
    const cuda_function *function;
    cl_command_queue queue;
    size_t global[3], local[3];
    char values[MOST_PARAMETER_BYTES];  // of the parameters, one after another
} launching;

static size_t parameter_bytes(const cuda_function *f, int index) {
    return (size_t)f->program->module->variables[SPACE_PRIVATE][f->code->arguments.variables[index]].bytes;
}

// Pointers are looked up only now, so one that was freed too early is caught.
static void run_kernel(void *what) {
    const launching *l = what;
    const cuda_function *f = l->function;
    cl_mem *buffers = allocate((size_t)f->code->arguments.count + 1, sizeof(cl_mem));
    const char *value = l->values;
    cl_int code = CL_SUCCESS;
    for (int k = 0; k < f->code->arguments.count && code == CL_SUCCESS; value += parameter_bytes(f, k++)) {
        void *address = NULL;
        if (parameter_bytes(f, k) == sizeof address) memcpy(&address, value, sizeof address);
        buffers[k] = buffer_at(address);
        code = all_calls()->clSetKernelArg(f->kernel, (cl_uint)k, parameter_bytes(f, k),
                                           buffers[k] ? (const void *)&buffers[k] : value);
    }
    if (code == CL_SUCCESS)
        code = all_calls()->clEnqueueNDRangeKernel(l->queue, f->kernel, 3, NULL, l->global, l->local, 0, NULL, NULL);
    if (code != CL_SUCCESS) stop("the launch of %s is wrong, as OpenCL's error %d says", f->code->name, code);
    for (int k = 0; k < f->code->arguments.count; k++)
        if (buffers[k]) release(buffers[k]);
    free(buffers);
}

EXPORT(cuLaunchKernel, void *handle, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned team_x,
       unsigned team_y, unsigned team_z, unsigned shared_bytes, void *stream, void **given, void **extra) {
    IN_A_CONTEXT;
    const cuda_function *f = handle;
    if (f->program->context != current_context()->queue->context) return CUDA_ERROR_INVALID_CONTEXT;
    if (shared_bytes || extra) return CUDA_ERROR_NOT_SUPPORTED;
    launching l = {f,
                   current_context()->queue,
                   {(size_t)groups_x * team_x, (size_t)groups_y * team_y, (size_t)groups_z * team_z},
                   {team_x, team_y, team_z}};
    char *value = l.values;
    for (int k = 0; k < f->code->arguments.count; value += parameter_bytes(f, k++))
        memcpy(value, given[k], parameter_bytes(f, k));
    return enqueue(stream, run_kernel, &l, sizeof l);
}
