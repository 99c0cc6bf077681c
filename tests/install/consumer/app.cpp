#include <iostream>
#include <memory>
#include <teamla/teamla.h>
#include <vector>

int main() {
    tla_context *opened = nullptr;
    if (tla_open(&opened, "host") != TLA_OK) return 1;
    const std::unique_ptr<tla_context, decltype(&tla_close)> ctx(opened, tla_close);

    std::vector<double> columns{0, 0, 5, 2, 0, 0, 0, 4, 0};
    std::vector<double> x{4, 12, 5};
    int32_t info = -1;
    const tla_array stored = tla_host_array(columns.data(), TLA_F64, 1, 3, 3);
    const tla_array xs = tla_host_array(x.data(), TLA_F64, 1, 3, 1);
    const tla_array infos = tla_host_array(&info, TLA_I32, 1, 1, 1);
    if (tla_solve(ctx.get(), TLA_REF(tla_transposed(stored)), &xs, &xs, &infos) != TLA_OK) return 1;
    std::cout << x[0] << ' ' << x[1] << ' ' << x[2] << '\n';
    return info;
}
