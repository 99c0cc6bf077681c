// Closes a family's program. A device's program holds the one kernel that TLA_ENTRY names.

#ifdef TLA_ENTRY

#if TLA_OPENCL
#define TLA_DEVICE_KERNEL __kernel
#define TLA_ONLY_TEAM(size) __attribute__((reqd_work_group_size(size, 1, 1)))
#define TLA_GROUP_INDEX get_group_id(0)
#else
#define TLA_DEVICE_KERNEL extern "C" __global__
#ifdef TLA_MOST_REGISTERS  // launch bounds override the compiler's option, so they must say the same
#define TLA_ONLY_TEAM(size) __launch_bounds__(size, 65536 / ((size)*TLA_MOST_REGISTERS))
#else
#define TLA_ONLY_TEAM(size) __launch_bounds__(size)
#endif
#define TLA_GROUP_INDEX blockIdx.x
#endif

#ifdef TLA_FIXED_TEAM
#define TLA_TEAM_SIZE TLA_ONLY_TEAM(TLA_FIXED_TEAM)
#else
#define TLA_TEAM_SIZE
#endif

// On these of AMD's GPUs, the compiler would otherwise give one wave over half of a SIMD's registers.
#if defined(__gfx90a__) || defined(__gfx942__)
#define TLA_TWO_WAVES __attribute__((amdgpu_waves_per_eu(2)))
#else
#define TLA_TWO_WAVES
#endif

TLA_DEVICE_KERNEL TLA_TEAM_SIZE TLA_TWO_WAVES void
tla_batch(const tla_job job, TLA_GLOBAL void *p0, TLA_GLOBAL void *p1, TLA_GLOBAL void *p2, TLA_GLOBAL void *p3,
          TLA_GLOBAL void *p4, TLA_GLOBAL void *p5, TLA_GLOBAL void *p6, TLA_GLOBAL void *p7, TLA_GLOBAL void *p8,
          TLA_GLOBAL void *p9, TLA_GLOBAL void *p10, TLA_GLOBAL void *p11, TLA_GLOBAL void *p12) {
    TLA_TEAM(team);
    const tla_task task = {&job,
                           {p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12},
                           job.first_group + (tla_long)TLA_GROUP_INDEX,
                           0,
                           0,
                           0,
                           0};
#ifdef TLA_RAGGED
    for (tla_cursor cursor = tla_first_cursor(&task); tla_next_step(team, &task, &cursor);) {
        tla_job step;
        TLA_ENTRY(team, tla_task_at(&task, &cursor, &step));
    }
#else
    TLA_ENTRY(team, task);
#endif
}

#endif
