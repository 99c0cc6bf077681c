// What a call takes: its own memory, the caller's, and pieces within the device's largest buffer.
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "mock.h"

static const double mebibyte = 1 << 20;

static void run_watched(tla_context *ctx, const problem *p) {
    resume_watch();
    const tla_status status = run(ctx, p);
    unwatch();
    assert_ok(status);
}

static tla_context *open_watched(tla_context *real, disguise device) {
    watch();
    tla_context *ctx = open_disguised(real, device);
    unwatch();
    return ctx;
}

static double peak_resident_bytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return 1024 * (double)usage.ru_maxrss;
}

// This runs first, while the process's peak is its present size. The peak shows a copy inside the driver too.
static void a_cpu_factors_in_place(tla_context *real, tla_type type) {
    if (device_of(real).kind > TLA_DEVICE_CPU) skip();
    const int64_t n = 40, batch = 4000;
    tla_context *ctx = open_watched(real, (disguise){0});
    const tla_array one = random_array(type, 1, n, n);
    const problem warming = {LU, {one, new_array(TLA_I32, 1, n, 1), new_info(1), one}};
    run_watched(ctx, &warming);
    const tla_lu_factor f = new_lu_factor(type, batch, n);
    assign(f.a, one);
    const double before = peak_resident_bytes();
    run_watched(ctx, &(problem){LU, {f.a, f.piv, f.info, f.a}});
    assert_below("the growth of the process", peak_resident_bytes() - before, 20 * mebibyte);  // A has 49
    assert_below("the library's memory", (double)mock.peak_bytes, 2 * mebibyte);  // a thread's scratch has 1
    assert_all("info", f.info, 0);
    tla_close(ctx);
}

// Each matrix ends a read-only page, at no round address, and the page after it must not be touched.
static void inputs_are_read_in_place_and_their_gaps_never(tla_context *real, tla_type type) {
    require_same_bits(real, type);
    enum { BATCH = 5, N = 9 };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    problem p = new_problem(SOLVE, type, (problem_size){BATCH, N, N, 1, 0});
    char *pages = mmap(NULL, 2 * BATCH * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    tla_array a = tla_host_array(pages + page - N * N * element_bytes(type), type, BATCH, N, N);
    a.batch_stride = (int64_t)(2 * page / element_bytes(type));
    assign(a, p.at[0]);
    p.at[0] = a;
    for (size_t i = 0; i < 2 * BATCH; i++) mprotect(pages + i * page, page, i % 2 ? PROT_NONE : PROT_READ);
    const problem expected = solved_on_host(p);
    tla_context *ctx = open_watched(real, (disguise){0});
    run_watched(ctx, &p);
    tla_close(ctx);
    assert_same_operands(p, expected);
    munmap(pages, 2 * BATCH * page);
}

static void batches_beyond_the_largest_buffer(tla_context *real, tla_type type) {
    require_opencl(real);
    require_same_bits(real, type);
    const problem_size size = {67, 11, 9, 5, 4};
    const disguise devices[] = {
        {.largest_buffer = 16384}, {.largest_buffer = 16384, .copies = true}, {.largest_buffer = 16384, .gpu = true}};
    const routine some[] = {LU, SOLVE, LSTSQ, TRIDIAGONAL, BLOCK_SUM_ONTO, LU_SOLVE_BACKWARD};
    FOR_EACH (device, devices) {
        tla_context *ctx = open_watched(real, *device);
        FOR_EACH (r, some) {
            trying("%s on device %td", name_of(*r), device - devices);
            problem p = new_problem(*r, type, size);
            if (!has_role(&p, 1, OUT)) p.at[1].batch = 1;
            const problem expected = solved_on_host(p);
            mock.most_matrices = 0;
            run_watched(ctx, &p);
            assert_same_operands(p, expected);
            assert_in_range(mock.most_matrices, 1, size.batch / 2);
        }
        tla_close(ctx);
    }
}

// The host gathers these 20 MB in two passes.
static void a_large_strided_batch_crosses_to_a_gpu(tla_context *real, tla_type type) {
    require_opencl(real);
    tla_context *ctx = open_watched(real, (disguise){.gpu = true});
    problem p = new_problem(DIAG_ADD, type, (problem_size){5, 700, 700, 0, 0});
    p.at[0] = tla_transposed(p.at[0]);
    const problem expected = solved_on_host(p);
    run_watched(ctx, &p);
    assert_same_operands(p, expected);
    tla_close(ctx);
}

// The matrices are column-major, and overlap, which makes them no cheaper to repack.
static problem long_batch(tla_type type, int64_t batch) {
    problem p = new_problem(SOLVE, type, (problem_size){1, 40, 40, 1, 0});
    p.at[0] = tla_transposed(
        tla_host_array(address_of(random_array(type, 1, 1, batch + 1600), 0, 0, 0), type, batch, 40, 40));
    p.at[0].batch_stride = 1;
    p.at[2] = new_array(type, batch, 40, 1);
    p.at[3] = new_info(batch);
    return p;
}

static void ten_times_the_batch_takes_no_more_memory(tla_context *real, tla_type type) {
    const disguise devices[] = {{.idle = true}, {.idle = true, .gpu = true, .memory = 256 << 20}};
    FOR_EACH (device, devices) {
        if (device->gpu && !tla_queue(real)) continue;
        mock_record records[2];
        for (int i = 0; i < 2; i++) {
            const problem p = long_batch(type, (device->gpu ? 6000 : 1400) * (i ? 10 : 1));
            tla_context *ctx = open_watched(real, *device);
            run_watched(ctx, &p);
            records[i] = mock;
            tla_close(ctx);
        }
        trying("device %td", device - devices);
        assert_below("the growth of the memory", (double)records[1].peak_bytes / (double)records[0].peak_bytes, 1.05);
        assert_below("the memory", (double)records[1].peak_bytes, (device->gpu ? 2 * 64 + 17 : 2 * 16) * mebibyte);
        assert_true(records[1].launches <= 10 * records[0].launches);
    }
}

// Each of these calls fills the budget with other operands. Together they would fill the device.
static void a_context_gives_back_what_it_no_longer_needs(tla_context *real, tla_type type) {
    require_opencl(real);
    const int64_t memory = 1 << 20;
    tla_context *ctx = open_watched(real, (disguise){.idle = true, .gpu = true, .memory = memory});
    const int64_t idle_bytes = mock.bytes;
    const problem calls[] = {new_problem(LU_DET, type, (problem_size){400, 10, 10, 0, 0}),
                             new_problem(DIAG_ADD, type, (problem_size){400, 10, 10, 0, 0}),
                             new_problem(MATMUL, type, (problem_size){400, 1, 20, 20, 0}),
                             new_problem(MATMUL, type, (problem_size){400, 20, 1, 20, 0})};
    FOR_EACH (call, calls) {
        run_watched(ctx, call);
        assert_in_range(mock.bytes - idle_bytes, memory / 8, memory / 2);
    }
    tla_close(ctx);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(a_cpu_factors_in_place),
                               TEST_IN_DOUBLE(batches_beyond_the_largest_buffer),
                               TEST_IN_DOUBLE(a_large_strided_batch_crosses_to_a_gpu),
                               TEST_IN_DOUBLE(ten_times_the_batch_takes_no_more_memory),
                               TEST_IN_DOUBLE(a_context_gives_back_what_it_no_longer_needs),
                               TEST_IN_DOUBLE(inputs_are_read_in_place_and_their_gaps_never)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
