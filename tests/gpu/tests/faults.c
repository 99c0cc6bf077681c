// The simulator stops at each kind of fault, and passes the same kernel without it.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "programs.h"

#define WITHOUT_ROUTINES "-DTLA_NO_F32 -DTLA_NO_F64"

static const struct {
    const char *kernel, *finding;
} faults[] = {
    {"global_overrun", "out of bounds: lane 31 is at byte 512 of global"},
    {"global_underrun", "out of bounds: lane 0 is at byte -4 of global"},
    {"local_overrun", "out of bounds: lane 0 is at byte 256 of local"},
    {"private_overrun", "out of bounds: lane 15 is at byte 64 of private"},
    {"misaligned_vector", "misaligned access of 16 bytes"},
    {"race_of_warps", "race_of_warps_$_values, with another warp's"},
    {"store_after_loads", "store_after_loads_$_value, with another warp's"},
    {"race_of_groups", "with another group's st.global"},
    {"race_on_a_byte", "with another lane's st.volatile.shared.u8"},
    {"race_of_lanes", "with another lane's st.shared"},
    {"race_beyond_half_a_warp", "with another lane's st.shared"},
    {"race_beyond_a_warp", "with another warp's"},
    {"barrier_without_a_lane", "divergent barrier: only lanes fffffffe"},
    {"barrier_without_a_warp", "divergent barrier: warp 0 has finished"},
    {"barrier_after_an_exit", "divergent barrier: only lanes 55555555"},
    {"warp_barrier_without_a_lane", "divergent barrier: only lanes fffffffe"},
    {"unknown_operation", "unknown instruction\n  in warp 0 of group 0, in unknown_operation, at nanosleep.u32"},
    {"unknown_modifier", "unknown instruction\n  in warp 0 of group 0, in unknown_modifier, at add.sat.s32"},
    {"unknown_register", "unknown instruction\n  in warp 0 of group 0, in unknown_register, at mov.u32"},
};

static void launch_with(tla_context *ctx, cl_kernel kernel, int planted) {
    const tla_array data = new_array(TLA_I32, 1, 1, 128);
    const argument arguments[] = {{.array = &data}, {.value = planted}};
    assert_true(run_kernel(ctx, kernel, 2, (group_shape){64, 1}, arguments, COUNT(arguments)));
}

static void assert_stops(tla_context *ctx, cl_kernel kernel, const char *finding) {
    FILE *errors = tmpfile();
    assert_non_null(errors);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        dup2(fileno(errors), STDERR_FILENO);
        launch_with(ctx, kernel, 1);
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    char said[1024] = "";
    assert_true(pread(fileno(errors), said, sizeof said - 1, 0) >= 0);
    fclose(errors);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != EX_SOFTWARE || !strstr(said, finding))
        fail_with("expected \"%s\", and got status %#x with: %s", finding, (unsigned)status, said);
}

static void planted_faults(tla_context *ctx, tla_type type) {
    (void)type;
    FOR_EACH (fault, faults) {
        trying("%s", fault->kernel);
        cl_kernel kernel = build_kernel(ctx, source_of(GPU_TESTS "/faults.cl", NULL), WITHOUT_ROUTINES, fault->kernel);
        launch_with(ctx, kernel, 0);
        assert_stops(ctx, kernel, fault->finding);
        clReleaseKernel(kernel);
    }
}

// The estimate schedules the warps in another order.
static void planted_faults_when_timed(tla_context *ctx, tla_type type) {
    setenv("TEAMLA_SIM_REPORT", "1", 1);
    planted_faults(ctx, type);
}

int main(int argc, char **argv) {
    const test_case cases[] = {TEST_IN_DOUBLE(planted_faults), TEST_IN_DOUBLE(planted_faults_when_timed)};
    return run_cases(cases, COUNT(cases), argc, argv);
}
