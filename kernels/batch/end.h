// Closes a family's program. An OpenCL program holds the one kernel that TLA_ENTRY names.

#ifdef TLA_ENTRY

#ifdef TLA_FIXED_TEAM
#define TLA_TEAM_SIZE __attribute__((reqd_work_group_size(TLA_FIXED_TEAM, 1, 1)))
#else
#define TLA_TEAM_SIZE
#endif

// On these of AMD's GPUs, the compiler would otherwise give one wave over half of a SIMD's registers.
#if defined(__gfx90a__) || defined(__gfx942__)
#define TLA_TWO_WAVES __attribute__((amdgpu_waves_per_eu(2)))
#else
#define TLA_TWO_WAVES
#endif

__kernel TLA_TEAM_SIZE TLA_TWO_WAVES void tla_batch(const tla_job job, __global void *p0, __global void *p1,
                                                    __global void *p2, __global void *p3, __global void *p4,
                                                    __global void *p5, __global void *p6, __global void *p7,
                                                    __global void *p8, __global void *p9, __global void *p10,
                                                    __global void *p11, __global void *p12) {
    TLA_TEAM(team);
    const tla_task task = {&job,
                           {p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12},
                           job.first_group + (tla_long)get_group_id(0),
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
