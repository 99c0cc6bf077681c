// The integrator of rosenbrock.cl, one cell at a time, over two other solvers.
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

#include "rivals.h"
#include "rosenbrock/cells.h"

namespace {

constexpr int N = SPECIES, MOST_STEPS = 100000;

// Gaussian elimination with partial pivoting, in place.
class PlainLu {
    double *a;
    int piv[N];

  public:
    explicit PlainLu(double *matrix) : a(matrix) {
        for (int j = 0; j < N; j++) {
            piv[j] = j;
            for (int i = j + 1; i < N; i++)
                if (std::abs(a[i * N + j]) > std::abs(a[piv[j] * N + j])) piv[j] = i;
            for (int k = 0; k < N; k++) std::swap(a[j * N + k], a[piv[j] * N + k]);
            for (int i = j + 1; i < N; i++) {
                const double factor = a[i * N + j] /= a[j * N + j];
                for (int k = j + 1; k < N; k++) a[i * N + k] -= factor * a[j * N + k];
            }
        }
    }

    void solve(double *x) const {
        for (int i = 0; i < N; i++) {
            std::swap(x[i], x[piv[i]]);
            for (int k = 0; k < i; k++) x[i] -= a[i * N + k] * x[k];
        }
        for (int i = N - 1; i >= 0; i--) {
            for (int k = i + 1; k < N; k++) x[i] -= a[i * N + k] * x[k];
            x[i] /= a[i * N + i];
        }
    }
};

class EigenLu {
    using Vector = Eigen::Matrix<double, N, 1>;
    Eigen::PartialPivLU<Eigen::Matrix<double, N, N>> lu;

  public:
    explicit EigenLu(double *matrix) : lu(Eigen::Map<Eigen::Matrix<double, N, N, Eigen::RowMajor>>(matrix)) {}

    void solve(double *x) const { Eigen::Map<Vector>{x} = lu.solve(Vector(Eigen::Map<Vector>(x))); }
};

template <class Lu> double try_step(double rate, const double *y, double h, double tolerance, double *next) {
    double a[N * N] = {0}, k1[N], k2[N], squares = 0;
    for (int i = 0; i < N; i++) a[i * N + i] = 1;
    add_jacobian(rate, y, -(1 + M_SQRT1_2) * h, a);
    const Lu lu(a);

    find_slope(rate, y, k1);
    lu.solve(k1);
    for (int i = 0; i < N; i++) next[i] = y[i] + h * k1[i];
    find_slope(rate, next, k2);
    for (int i = 0; i < N; i++) k2[i] -= 2 * k1[i];
    lu.solve(k2);
    for (int i = 0; i < N; i++) {
        const double correction = 0.5 * h * (k1[i] + k2[i]);
        next[i] += correction;
        squares += correction * correction;
    }
    return std::sqrt(squares) / tolerance;
}

template <class Lu> int64_t integrate(const cells &c, int64_t begin, int64_t end) {
    for (int64_t m = begin; m < end; m++) {
        double y[N], next[N], left = c.duration, h = 1e-6 * c.duration;
        std::copy_n(c.starts[m], N, y);
        int tried = 0;
        for (; tried < MOST_STEPS && left > 0; tried++) {
            const double error = try_step<Lu>(c.rates[m], y, h, c.tolerance, next);
            if (error <= 1) std::copy_n(next, N, y), left -= h;
            h = std::min(left, h * std::min(std::max(0.2, 0.9 / std::sqrt(error)), 5.0));
        }
        std::copy_n(y, N, c.ends[m]);
        c.steps[m] = left > 0 ? 0 : tried;
    }
    return 0;
}

}  // namespace

int64_t integrate_with_plain_lu(const void *data, int64_t begin, int64_t end) {
    return integrate<PlainLu>(*static_cast<const cells *>(data), begin, end);
}

int64_t integrate_with_eigen(const void *data, int64_t begin, int64_t end) {
    return integrate<EigenLu>(*static_cast<const cells *>(data), begin, end);
}
