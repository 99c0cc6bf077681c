// A GPU hides the wait for memory behind other work-items, so it needs nothing of ../cpu/ahead.h.

TLA_INLINE void tla_read_ahead(tla_team team) { (void)team; }
