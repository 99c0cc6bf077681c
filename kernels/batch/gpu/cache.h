// What ../cpu/cache.h describes does nothing here. A GPU hides the wait for memory behind other work-items, and gets
// column-major operands repacked.

typedef int tla_preloader;

TLA_INLINE void tla_start_preloading(const tla_team *team, const tla_preloader *preloader) {
    (void)team, (void)preloader;
}

TLA_INLINE void tla_preload_matrix(tla_team team, tla_matrix m, tla_long next) { (void)team, (void)m, (void)next; }
TLA_INLINE void tla_preload(tla_team team, const tla_task *task, int arg) { (void)team, (void)task, (void)arg; }

TLA_INLINE void tla_preload_factor(tla_team team, const tla_task *task, int arg, int k) {
    (void)team, (void)task, (void)arg, (void)k;
}

TLA_INLINE void tla_preload_all(tla_team team, const tla_task *task, int first, int second, int third) {
    (void)team, (void)task, (void)first, (void)second, (void)third;
}

TLA_INLINE void tla_preload_lanes(tla_team team, const tla_task *task, int arg) { (void)team, (void)task, (void)arg; }

typedef int tla_transposed_job;

TLA_INLINE bool tla_copy_transposing(const tla_task *task, int from, int to, tla_range rows) {
    return (void)task, (void)from, (void)to, (void)rows, false;
}

TLA_INLINE tla_task tla_start_transposing(const tla_task *task, int at_once, const tla_transposed_job *own_job) {
    return (void)at_once, (void)own_job, *task;
}

TLA_INLINE void tla_transpose_operands(tla_team team, const tla_task *task, int at_once, const tla_task *transposed,
                                       bool back) {
    (void)team, (void)task, (void)at_once, (void)transposed, (void)back;
}
