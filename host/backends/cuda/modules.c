// Finds a kernel among the device's modules, or on disk, or has it compiled.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../core/source.h"
#include "cuda.h"

struct teamla_module {
    teamla_module *next;
    char *options;  // which name its kernel
    void *handle;
    teamla_kernel kernel;
};

tla_status teamla_find_image(const char *source, const char *options, int capability, teamla_blob *image) {
    const int compiler[] = {teamla_nvrtc_version(), capability};
    uint64_t key = teamla_hash(0, compiler, sizeof compiler);
    key = teamla_hash(key, options, strlen(options) + 1);
    key = teamla_hash(key, source, strlen(source));
    *image = teamla_read_cache(key);
    if (image->bytes) return TLA_OK;
    TRY(teamla_run_nvrtc(source, options, capability, image));
    teamla_write_cache(key, *image);
    return TLA_OK;
}

// PTX does not carry a limit on registers, so the driver is told of it too.
static tla_status load(teamla_module *module, teamla_blob image, int64_t most_registers) {
    int option = CU_JIT_MAX_REGISTERS, most_threads = 0;
    void *value = (void *)(uintptr_t)most_registers, *function = NULL;
    TRY(CUDA(cuModuleLoadDataEx, &module->handle, image.bytes, most_registers ? 1 : 0, &option, &value));
    tla_status status = CUDA(cuModuleGetFunction, &function, module->handle, "tla_batch");
    if (status == TLA_OK)
        status = CUDA(cuFuncGetAttribute, &most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    if (status != TLA_OK) teamla_cuda.cuModuleUnload(module->handle);
    module->kernel = (teamla_kernel){function, most_threads};
    return status;
}

static tla_status build(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                        teamla_module *module) {
    char *source = NULL;
    TRY(teamla_expand_source(variant->entry->program, is_complex(type), &source));
    teamla_blob image = {0};
    tla_status status = teamla_find_image(source, module->options, runner->device.capability, &image);
    if (status == TLA_OK) status = IN_CONTEXT(gpu_of(runner), load(module, image, variant->most_registers));
    free(image.bytes);
    free(source);
    return status;
}

// Modules stay as they are once listed, and a build holds no lock. So two threads may both add the same one.
static const teamla_module *find_module(teamla_gpu *gpu, const char *options) {
    pthread_mutex_lock(&gpu->modules_lock);
    const teamla_module *module = gpu->modules;
    pthread_mutex_unlock(&gpu->modules_lock);
    while (module && strcmp(module->options, options) != 0) module = module->next;
    return module;
}

static void free_module(teamla_module *module) {
    free(module->options);
    free(module);
}

tla_status teamla_build_module(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                               teamla_kernel *kernel) {
    teamla_gpu *gpu = gpu_of(runner);
    teamla_options own = teamla_options_for(variant, type);
    teamla_add_option(&own, "-maxrregcount", variant->most_registers);
    teamla_module *module = calloc(1, sizeof *module);
    if (!module || asprintf(&module->options, "-default-device -DTLA_COOPERATIVE=1 %s %s", own.text,
                            runner->build_options ? runner->build_options : "") < 0) {
        free(module);
        return NO_MEMORY_FOR("the build options");
    }
    const teamla_module *known = find_module(gpu, module->options);
    const tla_status status = known ? TLA_OK : build(runner, variant, type, module);
    *kernel = known ? known->kernel : module->kernel;
    if (known || status != TLA_OK) {
        free_module(module);
        return status;
    }
    pthread_mutex_lock(&gpu->modules_lock);
    module->next = gpu->modules;
    gpu->modules = module;
    pthread_mutex_unlock(&gpu->modules_lock);
    return TLA_OK;
}

void teamla_unload_modules(teamla_gpu *gpu) {
    for (teamla_module *module = gpu->modules, *next = NULL; module; module = next) {
        next = module->next;
        teamla_cuda.cuModuleUnload(module->handle);
        free_module(module);
    }
}
