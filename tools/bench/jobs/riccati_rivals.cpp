// The Riccati recursion by Eigen's fixed sizes.
#include <Eigen/Cholesky>

#include "riccati.h"
#include "rivals.h"

template <int rows, int cols> using matrix = Eigen::Matrix<double, rows, cols, Eigen::RowMajor>;

int64_t recurse_with_eigen(const void *data, int64_t begin, int64_t end) {
    regulator *all = *static_cast<regulator *const *>(data);
    for (regulator *own = all + begin; own < all + end; own++) {
        const matrix<STATES, STATES> a(own->a);
        const matrix<STATES, CONTROLS> b(own->b);
        const matrix<STATES, STATES> a_t = a.transpose();  // its products are quicker by rows
        const matrix<CONTROLS, STATES> b_t = b.transpose();
        matrix<STATES, STATES> p = matrix<STATES, STATES>::Identity();
        for (int step = 0; step < HORIZON; step++) {
            const matrix<STATES, STATES> pa = p.lazyProduct(a);
            const matrix<STATES, CONTROLS> pb = p.lazyProduct(b);
            matrix<CONTROLS, CONTROLS> h = b_t.lazyProduct(pb);
            matrix<CONTROLS, STATES> s = b_t.lazyProduct(pa);
            h.diagonal().array() += 1;
            h.llt().matrixL().solveInPlace(s);
            const matrix<STATES, CONTROLS> s_t = s.transpose();
            p = a_t.lazyProduct(pa);
            p -= s_t.lazyProduct(s);
            p.diagonal().array() += 1;
        }
        Eigen::Map<matrix<STATES, STATES>>{own->p} = p;
    }
    return 0;
}
