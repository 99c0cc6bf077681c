// A GPU gets column-major operands repacked, so what ../cpu/turn.h describes does nothing here.

typedef int tla_turner;

TLA_INLINE bool tla_copy_transposing(const tla_task *task, int from, int to, tla_range rows) {
    return (void)task, (void)from, (void)to, (void)rows, false;
}

TLA_INLINE tla_task tla_start_turning(const tla_task *task, int at_once, const tla_turner *turner) {
    return (void)at_once, (void)turner, *task;
}

TLA_INLINE void tla_turn_operands(tla_team team, const tla_task *task, int at_once, const tla_task *turned, bool back) {
    (void)team, (void)task, (void)at_once, (void)turned, (void)back;
}
