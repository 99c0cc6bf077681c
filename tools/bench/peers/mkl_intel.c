// MKL runs its best kernels only on Intel's processors. Linked with this, which takes the place of its test for one,
// it chooses by the instruction set alone.

typedef int vendor_test(void);
vendor_test *mkl_serv_get_cpu_true(void);

static int is_intel(void) { return 1; }

__attribute__((visibility("default"))) vendor_test *mkl_serv_get_cpu_true(void) { return is_intel; }
