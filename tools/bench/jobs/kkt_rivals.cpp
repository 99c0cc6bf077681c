// The KKT systems by Eigen's LU.
#include <Eigen/LU>

#include "kkt_systems.h"
#include "rivals.h"

int64_t solve_kkt_with_eigen(const void *data, int64_t begin, int64_t end) {
    const kkt_systems &s = *static_cast<const kkt_systems *>(data);
    for (int64_t i = begin; i < end; i++) {
        const int64_t n = s.squares[i].rows;
        Eigen::Map<Eigen::MatrixXd> a(s.matrices + s.squares[i].offset, n, n);
        Eigen::Map<Eigen::VectorXd> x(s.vectors + s.columns[i].offset, n);
        x = Eigen::PartialPivLU<Eigen::Ref<Eigen::MatrixXd>>(a).solve(x);
    }
    return 0;
}
