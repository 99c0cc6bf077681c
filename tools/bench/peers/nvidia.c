// cuBLAS and cuSOLVER at their best: column-major data that stays on the device, workspace allocated beforehand, and
// loops over single matrices spread over several streams.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../batch.h"
#include "../system.h"
#include "protocol.h"

#define CUBLAS(name, ...) (int)(p->f64 ? cublasD##name(blas, __VA_ARGS__) : cublasS##name(blas, __VA_ARGS__))
#define CUSOLVER(name, ...) (int)(p->f64 ? cusolverDnD##name(__VA_ARGS__) : cusolverDnS##name(__VA_ARGS__))

// A loop over more small matrices than this measures only the cost of a launch.
enum { STREAMS = 8, LONGEST_LOOP = 1024, SMALL_N = 128 };
enum { LONGEST_SYEV_BATCH = 32000 };  // XsyevBatched is reported to fail on more

// The functions return the library's status, which is 0 for success.
typedef struct {
    const char *name;
    int (*run)(int64_t index);  // a batched routine is called once, for index 0
    int (*size_workspace)(void);
    work work;
    int (*factor)(int64_t index);  // for a solve: makes the factor, before the clock starts
    int max_n;                     // 0: any
    bool looped, upper, one_column;
} variant;

static batch data;
static const problem *const p = &data.problem;
static const variant *offered[MAX_VARIANTS], *current;
static bool usable;  // the current variant has its workspace

static cublasHandle_t blas;
static cusolverDnHandle_t solvers[STREAMS];
static cudaStream_t streams[STREAMS + 1];  // the solvers', and the default one, which is cuBLAS's
static cudaEvent_t start, ends[STREAMS + 1];
static cusolverDnParams_t defaults;
static syevjInfo_t jacobi_defaults;
static void *operands[OPERAND_COUNT], *saved[B + 1];
static void *pointers[OPERAND_COUNT];  // device arrays, with the address of each matrix
static struct {
    void *device[STREAMS], *host;
    int count;  // the older routines size it in elements, the newer in bytes
    size_t device_bytes, host_bytes;
} workspace;

static void require(cudaError_t status) {
    if (status != cudaSuccess) errx(1, "CUDA: %s", cudaGetErrorString(status));
}

static void *at(operand which, int64_t index) { return (char *)operands[which] + data.stride[which] * (size_t)index; }
static cusolverDnHandle_t solver(int64_t index) { return solvers[index % STREAMS]; }
static void *scratch(int64_t index) { return workspace.device[index % STREAMS]; }
static int count(void) { return (int)data.total; }
static cublasFillMode_t uplo(void) { return current->upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER; }
static cudaDataType cuda_type(void) { return p->f64 ? CUDA_R_64F : CUDA_R_32F; }
static int b_cols(void) { return data.shapes[B].cols; }
static long long stride(operand which) { return (long long)(data.stride[which] / entry_bytes(p, which)); }

static const void *scalar(int zero_or_one) {
    static const double doubles[] = {0, 1};
    static const float floats[] = {0, 1};
    return p->f64 ? (const void *)&doubles[zero_or_one] : &floats[zero_or_one];
}

static const cusolverEigMode_t vectors = CUSOLVER_EIG_MODE_VECTOR;

static int getrf_batched(int64_t i) {
    return CUBLAS(getrfBatched, p->n, pointers[A], p->n, at(IPIV, i), at(STATUS, i), count());
}

static int getrf_size(void) {
    return CUSOLVER(getrf_bufferSize, solver(0), p->n, p->n, at(A, 0), p->n, &workspace.count);
}

static int getrf(int64_t i) {
    return CUSOLVER(getrf, solver(i), p->n, p->n, at(A, i), p->n, scratch(i), at(IPIV, i), at(STATUS, i));
}

static int getrs_batched(int64_t i) {
    int bad_argument = 0;
    const int status = CUBLAS(getrsBatched, CUBLAS_OP_N, p->n, b_cols(), pointers[A], p->n, at(IPIV, i), pointers[B],
                              p->n, &bad_argument, count());
    return status ? status : bad_argument;
}

static int getrs(int64_t i) {
    return CUSOLVER(getrs, solver(i), CUBLAS_OP_N, p->n, b_cols(), at(A, i), p->n, at(IPIV, i), at(B, i), p->n,
                    at(STATUS, i));
}

static int getri_batched(int64_t i) {
    return CUBLAS(getriBatched, p->n, pointers[A], p->n, at(IPIV, i), pointers[B], p->n, at(STATUS, i), count());
}

static int gesv_batched(int64_t i) { return getrf_batched(i) || getrs_batched(i); }
static int gesv(int64_t i) { return getrf(i) || getrs(i); }

static int potrf_batched(int64_t i) {
    return CUSOLVER(potrfBatched, solver(i), uplo(), p->n, pointers[A], p->n, at(STATUS, i), count());
}

static int potrf_size(void) {
    return CUSOLVER(potrf_bufferSize, solver(0), uplo(), p->n, at(A, 0), p->n, &workspace.count);
}

static int potrf(int64_t i) {
    return CUSOLVER(potrf, solver(i), uplo(), p->n, at(A, i), p->n, scratch(i), workspace.count, at(STATUS, i));
}

static int potrs_batched(int64_t i) {
    return CUSOLVER(potrsBatched, solver(i), uplo(), p->n, p->k, pointers[A], p->n, pointers[B], p->n, at(STATUS, i),
                    count());
}

static int substitute(bool forward) {
    return CUBLAS(trsmBatched, CUBLAS_SIDE_LEFT, uplo(), forward == current->upper ? CUBLAS_OP_T : CUBLAS_OP_N,
                  CUBLAS_DIAG_NON_UNIT, p->n, p->k, scalar(1), pointers[A], p->n, pointers[B], p->n, count());
}

static int trsm_batched(int64_t i) {
    (void)i;
    return substitute(true) || (p->work == CHO_SOLVE && substitute(false));
}

static int gemm_batched(int64_t i) {
    return CUBLAS(gemmStridedBatched, p->work == BLOCK_SUM ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, p->n, p->n, p->m,
                  scalar(1), at(A, i), p->m, stride(A), at(B, i), p->m, stride(B), scalar(0), at(C, i), p->n, stride(C),
                  count());
}

static int gels_batched(int64_t i) {
    int bad_argument = 0;
    const int status = CUBLAS(gelsBatched, CUBLAS_OP_N, p->m, p->n, p->k, pointers[A], p->m, pointers[B], p->m,
                              &bad_argument, at(STATUS, i), count());
    return status ? status : bad_argument;
}

static int geqrf_batched(int64_t i) {
    (void)i;
    int bad_argument = 0;
    const int status = CUBLAS(geqrfBatched, p->m, p->n, pointers[A], p->m, pointers[VALUES], &bad_argument, count());
    return status ? status : bad_argument;
}

static int geqrf_size(void) {
    return CUSOLVER(geqrf_bufferSize, solver(0), p->m, p->n, at(A, 0), p->m, &workspace.count);
}

static int geqrf(int64_t i) {
    return CUSOLVER(geqrf, solver(i), p->m, p->n, at(A, i), p->m, at(VALUES, i), scratch(i), workspace.count,
                    at(STATUS, i));
}

static int syevj_batched_size(void) {
    return CUSOLVER(syevjBatched_bufferSize, solver(0), vectors, uplo(), p->n, at(A, 0), p->n, at(VALUES, 0),
                    &workspace.count, jacobi_defaults, count());
}

static int syevj_batched(int64_t i) {
    return CUSOLVER(syevjBatched, solver(i), vectors, uplo(), p->n, at(A, i), p->n, at(VALUES, i), scratch(i),
                    workspace.count, at(STATUS, i), jacobi_defaults, count());
}

static int64_t syev_part(int64_t first) {
    return data.total - first < LONGEST_SYEV_BATCH ? data.total - first : LONGEST_SYEV_BATCH;
}

static int syev_batched_size(void) {
    return (int)cusolverDnXsyevBatched_bufferSize(solver(0), defaults, vectors, uplo(), p->n, cuda_type(), at(A, 0),
                                                  p->n, cuda_type(), at(VALUES, 0), cuda_type(),
                                                  &workspace.device_bytes, &workspace.host_bytes, syev_part(0));
}

// The parts follow each other on one stream, and so can share the workspace.
static int syev_batched(int64_t i) {
    int status = 0;
    for (; i < data.total && !status; i += LONGEST_SYEV_BATCH)
        status =
            (int)cusolverDnXsyevBatched(solver(0), defaults, vectors, uplo(), p->n, cuda_type(), at(A, i), p->n,
                                        cuda_type(), at(VALUES, i), cuda_type(), scratch(0), workspace.device_bytes,
                                        workspace.host, workspace.host_bytes, at(STATUS, i), syev_part(i));
    return status;
}

static int syevd_size(void) {
    return CUSOLVER(syevd_bufferSize, solver(0), vectors, uplo(), p->n, at(A, 0), p->n, at(VALUES, 0),
                    &workspace.count);
}

static int syevd(int64_t i) {
    return CUSOLVER(syevd, solver(i), vectors, uplo(), p->n, at(A, i), p->n, at(VALUES, i), scratch(i), workspace.count,
                    at(STATUS, i));
}

// geqrfBatched, gelsBatched and syevjBatched are meant for small matrices, and are not tried on large ones.
static const variant variants[] = {
    {"getrfBatched", getrf_batched, .work = LU},
    {"looped getrf", getrf, getrf_size, LU, .looped = true},
    {"getrsBatched", getrs_batched, .work = LU_SOLVE, getrf_batched},
    {"looped getrs", getrs, .work = LU_SOLVE, getrf_batched, .looped = true},
    {"getriBatched", getri_batched, .work = LU_INVERSE, getrf_batched},
    {"getrsBatched", getrs_batched, .work = LU_INVERSE, getrf_batched},
    {"looped getrs", getrs, .work = LU_INVERSE, getrf_batched, .looped = true},
    {"getrfBatched, getrsBatched", gesv_batched, .work = SOLVE},
    {"looped getrf, getrs", gesv, getrf_size, SOLVE, .looped = true},
    {"potrfBatched L", potrf_batched, .work = CHOLESKY_LOWER},
    {"potrfBatched U", potrf_batched, .work = CHOLESKY_LOWER, .upper = true},
    {"looped potrf L", potrf, potrf_size, CHOLESKY_LOWER, .looped = true},
    {"looped potrf U", potrf, potrf_size, CHOLESKY_LOWER, .looped = true, .upper = true},
    {"trsmBatched L", trsm_batched, .work = LOWER_SOLVE},
    {"trsmBatched U", trsm_batched, .work = LOWER_SOLVE, .upper = true},
    {"potrsBatched L", potrs_batched, .work = CHO_SOLVE, potrf_batched, .one_column = true},
    {"potrsBatched U", potrs_batched, .work = CHO_SOLVE, potrf_batched, .one_column = true, .upper = true},
    {"trsmBatched L", trsm_batched, .work = CHO_SOLVE, potrf_batched},
    {"trsmBatched U", trsm_batched, .work = CHO_SOLVE, potrf_batched, .upper = true},
    {"geqrfBatched", geqrf_batched, .work = QR, .max_n = 512},
    {"looped geqrf", geqrf, geqrf_size, QR, .looped = true},
    {"gelsBatched", gels_batched, .work = LSTSQ, .max_n = 512},
    {"syevjBatched", syevj_batched, syevj_batched_size, EIGH, .max_n = 128},
    {"XsyevBatched", syev_batched, syev_batched_size, .work = EIGH},
    {"looped syevd", syevd, syevd_size, EIGH, .looped = true},
    {"gemmStridedBatched", gemm_batched, .work = MATMUL},
    {"gemmStridedBatched", gemm_batched, .work = BLOCK_SUM},
};

static void start_libraries(void) {
    if (cublasCreate(&blas) || cusolverDnCreateParams(&defaults) || cusolverDnCreateSyevjInfo(&jacobi_defaults))
        errx(1, "cannot start cuBLAS and cuSOLVER");
    for (int s = 0; s < STREAMS; s++) {
        require(cudaStreamCreateWithFlags(&streams[s], cudaStreamNonBlocking));
        if (cusolverDnCreate(&solvers[s]) || cusolverDnSetStream(solvers[s], streams[s]))
            errx(1, "cannot start cuSOLVER");
    }
    require(cudaEventCreate(&start));
    for (int s = 0; s <= STREAMS; s++) require(cudaEventCreate(&ends[s]));
}

static struct cudaDeviceProp choose_device(uuid wanted) {
    const bool any = memcmp(&wanted, &(uuid){{0}}, sizeof wanted) == 0;
    int devices = 0;
    require(cudaGetDeviceCount(&devices));
    for (int i = 0; i < devices; i++) {
        struct cudaDeviceProp device;
        require(cudaGetDeviceProperties(&device, i));
        if (!any && memcmp(device.uuid.bytes, wanted.bytes, sizeof wanted.bytes) != 0) continue;
        require(cudaSetDevice(i));
        return device;
    }
    errx(1, "teamla's GPU is not among CUDA's devices: check CUDA_VISIBLE_DEVICES");
}

void library_start(uuid device, char *description, size_t size) {
    const struct cudaDeviceProp chosen = choose_device(device);
    start_libraries();
    int version = 0;
    require(cudaRuntimeGetVersion(&version));
    snprintf(description, size, "cuBLAS and cuSOLVER of CUDA %d.%d (%.64s)", version / 1000, version % 1000 / 10,
             chosen.name);
}

static void *allocate_on_device(size_t bytes) {
    void *memory = NULL;
    require(cudaMalloc(&memory, bytes));
    return memory;
}

// Each copy doubles the sample's repeats.
static void upload(operand which) {
    const size_t sample = operand_bytes(&data, which), total = device_bytes(&data, which);
    char *memory = operands[which] = allocate_on_device(total);
    require(cudaMemcpy(memory, data.data[which], sample, cudaMemcpyHostToDevice));
    for (size_t done = sample; done < total; done *= 2)
        require(cudaMemcpy(memory + done, memory, done < total - done ? done : total - done, cudaMemcpyDeviceToDevice));
    if (which > B) return;
    saved[which] = allocate_on_device(total);
    require(cudaMemcpy(saved[which], memory, total, cudaMemcpyDeviceToDevice));
}

static void upload_pointers(operand which) {
    const size_t bytes = (size_t)data.total * sizeof(void *);
    void **addresses = allocate_pages(bytes);
    for (int64_t i = 0; i < data.total; i++) addresses[i] = at(which, i);
    pointers[which] = allocate_on_device(bytes);
    require(cudaMemcpy(pointers[which], addresses, bytes, cudaMemcpyHostToDevice));
    free(addresses);
}

static bool suits(const variant *v, const problem *wanted) {
    const work w = wanted->work == CHOLESKY ? CHOLESKY_LOWER : wanted->work;
    return v->work == w && (!v->max_n || wanted->n <= v->max_n) && (!v->one_column || wanted->k == 1) &&
           (!v->looped || wanted->batch <= LONGEST_LOOP || wanted->n > SMALL_N);
}

int library_prepare(const problem *wanted, int64_t first) {
    int found = 0;
    for (const variant *v = variants; v < variants + sizeof variants / sizeof *v; v++)
        if (!wanted->is_complex && suits(v, wanted)) offered[found++] = v;
    if (!found) return 0;
    data = new_sample(wanted);
    data.first = first;
    data.column_major = true;
    data.as_lapack = true;
    if (p->work == LSTSQ) data.answer = B;
    fill_inputs(&data);
    for (operand which = A; which < OPERAND_COUNT; which++) {
        if (data.stride[which]) upload(which);
        if (data.stride[which] && (which <= B || which == VALUES)) upload_pointers(which);
    }
    return found;
}

static void free_workspace(void) {
    for (int s = 0; s < STREAMS; s++) cudaFree(workspace.device[s]);
    free(workspace.host);
    memset(&workspace, 0, sizeof workspace);
}

static bool allocate_workspace(void) {
    free_workspace();
    if (!current->size_workspace) return true;
    if (current->size_workspace() || workspace.count < 0) return false;
    workspace.host = allocate_pages(workspace.host_bytes);
    const size_t bytes = workspace.device_bytes + (size_t)workspace.count * entry_bytes(p, A);
    for (int s = 0; s < (current->looped ? STREAMS : 1); s++)
        if (cudaMalloc(&workspace.device[s], bytes + 1) != cudaSuccess) return false;
    return true;
}

const char *library_restore(int index) {
    if (current != offered[index]) {
        current = offered[index];
        usable = allocate_workspace();
        cudaGetLastError();  // forgets a failed allocation
    }
    data.upper_factor = current->upper;
    for (operand which = A; which <= B; which++)
        if (saved[which])
            require(cudaMemcpy(operands[which], saved[which], device_bytes(&data, which), cudaMemcpyDeviceToDevice));
    require(cudaDeviceSynchronize());  // the solvers' streams do not wait for the copies
    if (current->factor && current->factor(0)) usable = false;
    require(cudaDeviceSynchronize());
    return current->name;
}

// The device is idle at the start, so one event there serves all streams.
bool library_run(void) {
    bool ran = usable;
    require(cudaEventRecord(start, NULL));
    for (int64_t i = 0; ran && i < (current->looped ? data.total : 1); i++) ran = current->run(i) == 0;
    for (int s = 0; s <= STREAMS; s++) require(cudaEventRecord(ends[s], streams[s]));
    require(cudaDeviceSynchronize());
    cudaGetLastError();  // forgets a refused launch, which the next variant's library would take for its own
    return ran;
}

double library_device_seconds(void) {
    float longest = 0;
    for (int s = 0; s <= STREAMS; s++) {
        float milliseconds = 0;
        require(cudaEventElapsedTime(&milliseconds, start, ends[s]));
        if (milliseconds > longest) longest = milliseconds;
    }
    return 1e-3 * longest;
}

static void read_operand(const void *side, operand which, size_t offset, size_t bytes, void *to) {
    (void)side;
    require(cudaMemcpy(to, (char *)operands[which] + offset, bytes, cudaMemcpyDeviceToHost));
}

int64_t library_check(void) { return count_wrong_on_device(&data, read_operand, NULL); }

static void release(void **memory) {
    cudaFree(*memory);
    *memory = NULL;
}

void library_release(void) {
    for (operand which = A; which < OPERAND_COUNT; which++) {
        release(&operands[which]);
        release(&pointers[which]);
        if (which <= B) release(&saved[which]);
    }
    free_workspace();
    free_batch(&data);
    current = NULL;
}
