// Runs the kernel in newton_step.cu on systems whose solution is all ones. It needs only teamla's headers:
//   nvcc -arch=native -I PREFIX/include main.cu -o newton_step
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "newton_step.cu"

constexpr int batch = 200, n = 50, block = 64;

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(status));
    std::exit(1);
}

template <typename T> static T *managed(size_t count) {
    T *array = nullptr;
    check(cudaMallocManaged(&array, count * sizeof(T)));
    return array;
}

int main() {
    double *jacobians = managed<double>(batch * n * n), *steps = managed<double>(batch * n);
    int *pivots = managed<int>(batch * n), *info = managed<int>(batch);
    for (int row = 0; row < batch * n; row++) {
        steps[row] = 0;
        for (int col = 0; col < n; col++) steps[row] += jacobians[row * n + col] = drand48() - 0.5;
    }

    newton_step<<<batch, block>>>(jacobians, pivots, info, steps, n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());

    int wrong = 0;
    for (int row = 0; row < batch * n; row++) wrong += info[row / n] != 0 || !(std::fabs(steps[row] - 1) < 1e-8);
    std::printf("%d of %d entries are wrong.\n", wrong, batch * n);
    return wrong != 0;
}
