// The device's memory, taken and given back in the order of the runner's stream.
#include "cuda.h"

static tla_status take(const teamla_gpu *gpu, void *stream, int64_t bytes, void **address) {
    if (!gpu->pool) return CUDA(cuMemAlloc, address, (size_t)bytes);
    return CUDA(cuMemAllocFromPoolAsync, address, (size_t)bytes, gpu->pool, stream);
}

static tla_status give_back(const teamla_gpu *gpu, void *stream, void *address) {
    if (gpu->pool) {
        teamla_cuda.cuMemFreeAsync(address, stream);
    } else {
        teamla_cuda.cuStreamSynchronize(stream);
        teamla_cuda.cuMemFree(address);
    }
    return TLA_OK;
}

tla_status teamla_refuse_capture(const teamla_runner *runner, const char *what) {
    int is_capturing = 0;
    TRY(CUDA(cuStreamIsCapturing, stream_of(runner), &is_capturing));
    return is_capturing ? FAIL(TLA_UNSUPPORTED, "a CUDA graph cannot capture %s", what) : TLA_OK;
}

// The host memory is free to change on return, without a wait for the runner's stream.
static tla_status take_copy(const teamla_runner *runner, const void *host, int64_t bytes, void **address) {
    const teamla_gpu *gpu = gpu_of(runner);
    TRY(teamla_refuse_capture(runner, "a call with a ragged batch"));
    TRY(take(gpu, gpu->own_stream, bytes, address));
    tla_status status = CUDA(cuMemcpyHtoDAsync, *address, host, (size_t)bytes, gpu->own_stream);
    if (status == TLA_OK) status = CUDA(cuStreamSynchronize, gpu->own_stream);
    if (status != TLA_OK) give_back(gpu, gpu->own_stream, *address);
    return status;
}

// No GPU is asked for ZERO_COPY.
tla_status teamla_cuda_allocate(const teamla_runner *runner, teamla_contents contents, void *host, int64_t bytes,
                                teamla_memory *memory) {
    *memory = (teamla_memory){0};
    const teamla_gpu *gpu = gpu_of(runner);
    if (contents == COPIED) return IN_CONTEXT(gpu, take_copy(runner, host, bytes, &memory->buffer));
    return IN_CONTEXT(gpu, take(gpu, stream_of(runner), bytes, &memory->buffer));
}

void teamla_cuda_release(const teamla_runner *runner, teamla_memory memory) {
    (void)IN_CONTEXT(gpu_of(runner), give_back(gpu_of(runner), stream_of(runner), memory.buffer));
}

static tla_status copy(const teamla_runner *runner, void *address, void *host, int64_t bytes, bool to_host) {
    TRY(teamla_refuse_capture(runner, "a call with host arrays"));
    if (to_host) return CUDA(cuMemcpyDtoHAsync, host, address, (size_t)bytes, stream_of(runner));
    return CUDA(cuMemcpyHtoDAsync, address, host, (size_t)bytes, stream_of(runner));
}

tla_status teamla_cuda_transfer(const teamla_runner *runner, void *buffer, int64_t start, void *host, int64_t bytes,
                                bool to_host) {
    return IN_CONTEXT(gpu_of(runner), copy(runner, (char *)buffer + start, host, bytes, to_host));
}
