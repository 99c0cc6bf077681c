// What the CPU back end takes from its surroundings: the number of threads, and the instruction set.
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../host/os/cores.h"
#include "problems.h"

static void set_variable(const char *name, const char *value) { value ? setenv(name, value, 1) : unsetenv(name); }

static int64_t threads_with(const char *own, const char *openmps) {
    set_variable("TEAMLA_NUM_THREADS", own);
    set_variable("OMP_NUM_THREADS", openmps);
    tla_context *ctx = open_device("host");
    const int64_t threads = device_of(ctx).compute_units;
    assert_ok(tla_set_threads(ctx, 9));
    assert_int_equal(device_of(ctx).compute_units, 9);
    assert_ok(tla_set_threads(ctx, 0));
    assert_int_equal(device_of(ctx).compute_units, threads);
    tla_close(ctx);
    return threads;
}

static void variables_set_the_threads(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    const int64_t cores = threads_with(NULL, NULL);
    assert_int_equal(threads_with("5", "3"), 5);
    assert_int_equal(threads_with("0", "3,2"), 3);
    assert_int_equal(threads_with("", "many"), cores);  // that one is another library's to refuse
    setenv("TEAMLA_NUM_THREADS", "two", 1);
    assert_fails(tla_open(&(tla_context *){NULL}, "host"), TLA_INVALID_ARGUMENT, "TEAMLA_NUM_THREADS");
    unsetenv("TEAMLA_NUM_THREADS");
}

static void affinity_limits_the_threads(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    cpu_set_t all, one = {{0}};
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const int64_t threads = threads_with(NULL, NULL);
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);
    assert_int_equal(threads, 1);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int64_t quota_for(const char *groups) {
    write_file("groups", groups);
    return teamla_quota_of("groups", ".");
}

static void control_groups_limit_the_threads(tla_context *ctx, tla_type type) {
    (void)ctx, (void)type;
    const char *const folders[] = {"control-groups", "control-groups/pod", "control-groups/pod/job",
                                   "control-groups/cpu"};
    FOR_EACH (folder, folders) mkdir(*folder, S_IRWXU);
    assert_int_equal(chdir(folders[0]), 0);
    write_file("cpu.max", "max 100000\n");
    write_file("pod/cpu.max", "250000 100000\n");
    write_file("pod/job/cpu.max", "800000 100000\n");
    write_file("cpu/cpu.cfs_quota_us", "50000\n");
    write_file("cpu/cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota_for("0::/\n"), MOST_THREADS);
    assert_int_equal(quota_for("0::/pod/job\n"), 3);
    assert_int_equal(quota_for("5:cpuset:/\n"), MOST_THREADS);
    assert_int_equal(quota_for("5:memory:/\n4:cpu,cpuacct:/outside/the/container\n"), 1);
    assert_int_equal(chdir(".."), 0);
}

static void a_variable_chooses_the_instructions(tla_context *ctx, tla_type type) {
    const problem p = new_problem(SOLVE, type, (problem_size){37, 6, 6, 1, 0}), expected = copy_of_problem(p);
    assert_ok(run(ctx, &expected));
    setenv("TEAMLA_INSTRUCTIONS", "Portable", 1);
    tla_context *portable = open_device("host");
    assert_non_null(strstr(device_of(portable).driver, "portable"));
    assert_ok(run(portable, &p));
    assert_same_operands(p, expected);
    tla_close(portable);
    setenv("TEAMLA_INSTRUCTIONS", "mmx", 1);
    assert_fails(tla_open(&portable, "host"), TLA_UNSUPPORTED, "portable");
    unsetenv("TEAMLA_INSTRUCTIONS");
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(variables_set_the_threads), TEST_IN_DOUBLE(affinity_limits_the_threads),
                               TEST_IN_DOUBLE(control_groups_limit_the_threads),
                               TEST(a_variable_chooses_the_instructions)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
