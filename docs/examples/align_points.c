// Aligns 30,000 pairs of point sets in one launch of align_points.cl: solid sets, planar ones and mirrored ones.
#include <math.h>

#include "launch.h"

enum { SETS = 30000, POINTS = 8 };
typedef enum { SOLID, PLANAR, MIRRORED, KINDS } set_kind;

typedef struct {
    double rotation[3][3], translation[3];
} motion;

// The rotation is that of the quaternion w + xi + yj + zk.
static motion random_motion(void) {
    const double w = drand48() - 0.5, x = drand48() - 0.5, y = drand48() - 0.5, z = drand48() - 0.5;
    const double s = 2 / (w * w + x * x + y * y + z * z);
    return (motion){{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
                     {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
                     {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}},
                    {10 * drand48(), 10 * drand48(), 10 * drand48()}};
}

static void move(const motion *m, const double from[3], double to[3]) {
    for (int i = 0; i < 3; i++) {
        to[i] = m->translation[i];
        for (int j = 0; j < 3; j++) to[i] += m->rotation[i][j] * from[j];
    }
}

// The source is a box's corners, in any pose, and the target is the source after the `wanted` motion. No rotation
// undoes a mirror across the box's thinnest side, and none does better than to ignore it, so `wanted` is still the
// answer.
static void make_pair(set_kind kind, const motion *wanted, double source[POINTS][3], double target[POINTS][3]) {
    const motion pose = random_motion();
    const double length = 3 + drand48(), width = 2 + drand48(), height = kind == PLANAR ? 0 : drand48();
    for (int p = 0; p < POINTS; p++) {
        double corner[3] = {p & 1 ? length : -length, p & 2 ? width : -width, p & 4 ? height : -height}, posed[3];
        move(&pose, corner, source[p]);
        if (kind == MIRRORED) corner[2] = -corner[2];
        move(&pose, corner, posed);
        move(wanted, posed, target[p]);
    }
}

int main(void) {
    static double sources[SETS][POINTS][3], targets[SETS][POINTS][3], rotations[SETS][3][3], translations[SETS][3];
    static motion wanted[SETS];
    static int info[SETS];
    for (int s = 0; s < SETS; s++) {
        wanted[s] = random_motion();
        make_pair((set_kind)(s % KINDS), &wanted[s], sources[s], targets[s]);
    }

    tla_context *ctx = open_for_kernels();
    cl_kernel kernel = load_kernel(ctx, "align", (const char *[]){EXAMPLES "/align_points.cl", NULL});
    int points = POINTS;
    argument arguments[] = {BY_BUFFER(sources, SETS),   BY_BUFFER(targets, SETS),      BY_VALUE(points),
                            BY_BUFFER(rotations, SETS), BY_BUFFER(translations, SETS), BY_BUFFER(info, SETS)};
    launch_items(ctx, kernel, SETS, NULL, arguments, 6);
    clReleaseKernel(kernel);
    tla_close(ctx);

    for (int s = 0; s < SETS; s++) {
        require(info[s] == 0, "a polar decomposition failed");
        for (int i = 0; i < 3; i++) {
            require(fabs(translations[s][i] - wanted[s].translation[i]) < 1e-12, "a translation is wrong");
            for (int j = 0; j < 3; j++)
                require(fabs(rotations[s][i][j] - wanted[s].rotation[i][j]) < 1e-12, "a rotation is wrong");
        }
    }
    printf("Aligned %d point sets, a third of them planar and a third mirrored, each to 12 decimals.\n", SETS);
}
