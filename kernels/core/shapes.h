// With TLA_CHECK_SHAPES, the public team routines check their operands. Each states its shapes before tla_enter:
//
//   TLA_SHAPES(TLA_IS(f.a, n, n) && TLA_IS(b, n, k) && TLA_MAY_BE(x, n, k));
//
// m, n and k take their values from the first operand that has them, and r is the lesser of m and n. The first misfit
// is printed, and leaves the routine's `team` with no members. Returning early would skip barriers, which PoCL
// miscompiles.

#ifdef TLA_CHECK_SHAPES

#if !TLA_OPENCL && !defined(__CUDACC_RTC__)
#include <stdio.h>
#endif

typedef struct {
    int of_m, of_n, of_k, of_r, of_1;  // -1 until known
} tla_letters;

TLA_INLINE void tla_learn(tla_letters *letters, int *letter, int size) {
    if (*letter < 0) *letter = size;
    if (letters->of_r < 0) letters->of_r = tla_min(letters->of_m, letters->of_n);
}

TLA_INLINE bool tla_fits(tla_letters *letters, int rows, int cols, int *height, int *breadth) {
    tla_learn(letters, height, rows);
    tla_learn(letters, breadth, cols);
    return rows == *height && cols == *breadth;
}

// OpenCL's printf takes only literal strings, so it cannot move into a function.
#define TLA_MISFIT(format, a, b, c, d) \
    ((void)(team.rank == 0 && printf("%s: " format "\n", __func__, a, b, c, d)), false)

#define TLA_IS(view, height, breadth)                                                                       \
    (tla_fits(&letters, (view).rows, (view).cols, &letters.of_##height, &letters.of_##breadth) ||           \
     TLA_MISFIT(#view " is %d x %d, but must be " #height " x " #breadth ", which is %d x %d", (view).rows, \
                (view).cols, letters.of_##height, letters.of_##breadth))

#define TLA_MAY_BE(view, height, breadth) (!(view).data || TLA_IS(view, height, breadth))

#define TLA_IS_TALL(view, height, breadth)                                                                             \
    (TLA_IS(view, height, breadth) &&                                                                                  \
     ((view).rows >= (view).cols || TLA_MISFIT(#view " is %d x %d, but %d columns need at least %d rows", (view).rows, \
                                               (view).cols, (view).cols, (view).cols)))

#define TLA_SHAPES(all_fit)                        \
    do {                                           \
        tla_letters letters = {-1, -1, -1, -1, 1}; \
        if (!(all_fit)) team.size = 0;             \
    } while (0)

#else

#define TLA_SHAPES(all_fit)

#endif
