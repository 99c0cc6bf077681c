// A batch of Kalman filters, as kalman.cl takes it.
#ifndef EXAMPLES_FILTERS_H
#define EXAMPLES_FILTERS_H

enum { STATES = 6, SENSORS = 3, BOTH = SENSORS + STATES };

typedef struct {
    int count, steps;
    double (*models)[BOTH][STATES];  // H above F, in z = Hx + noise and next x = Fx + noise
    double (*noises)[BOTH][BOTH];    // N, where N'N is the covariance of both noises
    double (*readings)[SENSORS];     // `steps` for each filter

    double (*states)[STATES];         // the last prediction
    double (*roots)[STATES][STATES];  // U, where U'U is its covariance
    int *failures;
} filters;

#endif
