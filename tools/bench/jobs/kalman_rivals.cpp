// The filter of kalman.cl in fixed-size Eigen, and the cheaper one that keeps the covariance itself.
#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <Eigen/QR>

#include "kalman/filters.h"
#include "rivals.h"

namespace {

template <int Rows, int Cols> using Matrix = Eigen::Matrix<double, Rows, Cols>;
template <int Rows, int Cols> using Stored = Eigen::Map<Eigen::Matrix<double, Rows, Cols, Eigen::RowMajor>>;
template <int Rows> using StoredVector = Eigen::Map<Matrix<Rows, 1>>;
using Square = Matrix<STATES, STATES>;

void store(const filters &f, int64_t m, const Matrix<STATES, 1> &x, const Square &u) {
    StoredVector<STATES>{f.states[m]} = x;
    Stored<STATES, STATES>{*f.roots[m]} = u;
    f.failures[m] = 0;
}

}  // namespace

int64_t filter_roots_with_eigen(const void *data, int64_t begin, int64_t end) {
    const filters &f = *static_cast<const filters *>(data);
    for (int64_t m = begin; m < end; m++) {
        const Matrix<BOTH, STATES> model = Stored<BOTH, STATES>(*f.models[m]);
        Matrix<BOTH + STATES, BOTH> stack;
        stack.topRows<BOTH>() = Stored<BOTH, BOTH>(*f.noises[m]);
        Matrix<STATES, 1> x = Matrix<STATES, 1>::Zero();
        Square u = Square::Identity();
        for (int t = 0; t < f.steps; t++) {
            stack.bottomRows<STATES>() = u.lazyProduct(model.transpose());
            const Eigen::HouseholderQR<decltype(stack)> qr(stack);
            const auto &r = qr.matrixQR();
            const Matrix<BOTH, 1> predicted = model.lazyProduct(x);
            Matrix<SENSORS, 1> surprise =
                StoredVector<SENSORS>(f.readings[m * f.steps + t]) - predicted.head<SENSORS>();
            r.topLeftCorner<SENSORS, SENSORS>().transpose().triangularView<Eigen::Lower>().solveInPlace(surprise);
            x = predicted.tail<STATES>() + r.topRightCorner<SENSORS, STATES>().transpose() * surprise;
            u = r.block<STATES, STATES>(SENSORS, SENSORS).triangularView<Eigen::Upper>();
        }
        store(f, m, x, u);
    }
    return 0;
}

int64_t filter_covariances_with_eigen(const void *data, int64_t begin, int64_t end) {
    const filters &f = *static_cast<const filters *>(data);
    for (int64_t m = begin; m < end; m++) {
        const Matrix<BOTH, STATES> model = Stored<BOTH, STATES>(*f.models[m]);
        const Matrix<BOTH, BOTH> root = Stored<BOTH, BOTH>(*f.noises[m]), noise = root.transpose().lazyProduct(root);
        Matrix<STATES, 1> x = Matrix<STATES, 1>::Zero();
        Square p = Square::Identity();
        for (int t = 0; t < f.steps; t++) {
            const Matrix<BOTH, STATES> spread = model.lazyProduct(p);
            const Matrix<BOTH, BOTH> joint = noise + spread.lazyProduct(model.transpose());
            const Matrix<STATES, SENSORS> gain =
                joint.bottomLeftCorner<STATES, SENSORS>() * joint.topLeftCorner<SENSORS, SENSORS>().inverse();
            const Matrix<BOTH, 1> predicted = model.lazyProduct(x);
            x = predicted.tail<STATES>() +
                gain * (StoredVector<SENSORS>(f.readings[m * f.steps + t]) - predicted.head<SENSORS>());
            p = joint.bottomRightCorner<STATES, STATES>() - gain * joint.topRightCorner<SENSORS, STATES>();
        }
        store(f, m, x, p.llt().matrixU());
    }
    return 0;
}
