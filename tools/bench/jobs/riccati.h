// The cost-to-go of many linear regulators. From P = I, each step back in time is
// P = I + A'PA - S'(I + B'PB)^-1 S, where S = B'PA. The host, the kernel and the rivals all compile this file.
#ifndef JOBS_RICCATI_H
#define JOBS_RICCATI_H

enum { STATES = 12, CONTROLS = 4, HORIZON = 50, REGULATORS = 1024 };

// By rows.
typedef struct {
    double a[STATES * STATES], b[STATES * CONTROLS], p[STATES * STATES];
} regulator;

#endif
