// A GPU hides the wait for memory behind other work-items, so what ../cpu/preload.h describes does nothing here.

typedef int tla_preloader;

TLA_INLINE void tla_start_preloading(const tla_team *team, const tla_preloader *preloader) {
    (void)team, (void)preloader;
}

TLA_INLINE void tla_preload_matrix(tla_team team, tla_matrix m, tla_long next) { (void)team, (void)m, (void)next; }
TLA_INLINE void tla_preload(tla_team team, const tla_task *task, int arg) { (void)team, (void)task, (void)arg; }

TLA_INLINE void tla_preload_factor(tla_team team, const tla_task *task, int arg, int k) {
    (void)team, (void)task, (void)arg, (void)k;
}

TLA_INLINE void tla_preload_lanes(tla_team team, const tla_task *task, int arg) { (void)team, (void)task, (void)arg; }
