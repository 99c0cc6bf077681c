// A GPU factors only row-major operands, so what ../cpu/order.h describes does nothing here.

TLA_INLINE bool load_by_columns(const tla_task *task, bool symmetrize, tla_matrix l, tla_range rows) {
    return (void)task, (void)symmetrize, (void)l, (void)rows, false;
}

TLA_INLINE bool deliver_by_columns(tla_team team, const tla_task *task, tla_matrix l, int info, tla_range rows) {
    return (void)team, (void)task, (void)l, (void)info, (void)rows, false;
}
