// What the library knows of a device: a description, and one table of functions. Each folder of host/backends has one.
#ifndef TEAMLA_CORE_BACKEND_H
#define TEAMLA_CORE_BACKEND_H

#include <stdbool.h>
#include <teamla/kernels/batch/job.h>
#include <teamla/teamla.h>

#include "description.h"

typedef struct teamla_backend teamla_backend;
typedef struct teamla_runner teamla_runner;
typedef struct teamla_search teamla_search;

typedef struct {
    tla_device_info info;
    const teamla_backend *backend;
    int ordinal;          // among its back end's devices, where info.id does not tell
    int capability;       // of NVIDIA's GPUs: 10 * major + minor
    int vector_bytes;     // in the CPU profile; 0 if only its compiler knows
    char alias[16];       // another name that finds it, or empty
    const char *defect;   // why it cannot be used, as a clause to follow its name; or null
    bool cpu_profile;     // a real CPU, with local memory enough for the packed panels
    bool takes_pointers;  // its kernels work on host arrays as they are
    bool compiles;        // a kernel's first use costs a build
    bool claims_ieee[2];  // [is double]: subnormals, infinities and rounding to nearest
    bool is_integrated;
    bool has_watchdog;        // or may have one
    bool only_by_name;        // it is too limited to be anyone's best device
    bool prefers_few_groups;  // which take many matrices each, as a CPU's cores do
    bool lends_memory;        // which the caller's allocator needs too, so a call takes little and keeps none
    bool lacks_subgroups;     // a subgroup's kernel crashes the compiler of Mesa 22.3
} teamla_device;

static inline bool is_cpu(const teamla_device *device) {
    return device->info.kind == TLA_DEVICE_CPU || device->info.kind == TLA_DEVICE_HOST;
}

// One of the library's kernels.
typedef struct {
    const char *family, *name;
    const char *program;  // the text of its family's kernels.h
    int sized_up_to;      // a CPU has a build of it for each n from 2 to this
} teamla_entry;

// These define ENTRY(name), for the kernel of that name in kernels/<family>. The CPU back end's build looks for them
// at the start of a line. It leaves out those of the GPU profile alone.
#define TEAMLA_LANE_ENTRY(family, name, sized_up_to) \
    extern const char teamla_##family##_program[];   \
    const teamla_entry teamla_entry_##name = {#family, #name, teamla_##family##_program, sized_up_to}
#define TEAMLA_ENTRY(family, name) TEAMLA_LANE_ENTRY(family, name, 0)
#define TEAMLA_CPU_ENTRY TEAMLA_ENTRY
#define TEAMLA_GPU_ENTRY TEAMLA_ENTRY
#define ENTRY(name) (&teamla_entry_##name)

// A kernel, and what a build of it may assume. An option of 0 assumes nothing, and a back end may answer with a kernel
// that assumes less. Variants are compared as bytes, so the fields leave no padding.
typedef struct {
    const teamla_entry *entry;
    int64_t m, n, k;                  // the sizes of a lane's matrices
    int64_t column_major;             // a bit for each operand that lanes get in that order
    int64_t subgroup, subgroup_rows;  // the work-items that hold a matrix, and the most rows that it has
    int64_t mode;                     // the job's
    int64_t method;                   // of a kernel that has a choice, such as a tla_svd_method
    int64_t transposes;               // it has column-major operands to transpose in the cache
    int64_t local_bytes;              // of its team, a multiple of 64, in place of the profile's
    int64_t fixed_team;               // the only team size that it runs with
    int64_t most_registers;           // for each work-item, where the compiler takes such a limit
    int64_t is_ragged;                // it follows a schedule
} teamla_variant;

typedef struct {
    const void *handle;
    int64_t max_team_size;
} teamla_kernel;

// Some work-groups of a job, from job->first_group on.
typedef struct {
    teamla_kernel kernel;
    const tla_job *job;
    const tla_array *arrays;  // TLA_MAX_OPERANDS of them, for their memory
    int64_t groups, team_size;
    double nanoseconds;  // roughly, on one core: of this launch and those that it comes in a row with
} teamla_grid;

// Memory that a device's kernels can reach. At most one of the two is set.
typedef struct {
    void *data, *buffer;
} teamla_memory;

// What new memory holds: nothing yet; a copy of some host memory; or that memory itself, if the device can share it.
typedef enum { SCRATCH, COPIED, ZERO_COPY } teamla_contents;

// What an argument check needs to know of a caller's buffer.
typedef struct {
    void *root;  // the buffer that it is a part of, or itself
    int64_t origin, bytes;
    bool is_read_only;
} teamla_buffer_facts;

struct teamla_backend {
    // Passes each device to teamla_offer_device. One whose queries fail is left out, and hides no other.
    void (*list)(teamla_search *search);
    // Sets runner->state. `queue` is the caller's to adopt, or null. `close` follows even a failure.
    tla_status (*open)(teamla_runner *runner, void *queue);
    void (*close)(teamla_runner *runner);  // waits, and releases the runner's kernels too
    // May be null. A state like the runner's, with a queue that waits for no other. It lasts as long as the runner.
    tla_status (*state_aside)(const teamla_runner *runner, void **state);

    tla_status (*allocate)(const teamla_runner *runner, teamla_contents contents, void *host, int64_t bytes,
                           teamla_memory *memory);
    void (*release)(const teamla_runner *runner, teamla_memory memory);  // it lasts until the queue is done with it
    // Refuses a buffer, the operand `name`, whose first `bytes` kernels cannot read. It may leave its size to the
    // facts.
    tla_status (*inspect)(const teamla_runner *runner, const char *name, void *buffer, int64_t bytes,
                          teamla_buffer_facts *facts);
    // Only where buffers are addresses, as those of tla_cuda_array are: the device that has this one.
    tla_status (*find_owner)(const void *buffer, teamla_device *device);

    // May be null. Fails if the device would get a launch wrong, whose work-groups each run the kernel up to `repeats`
    // times.
    tla_status (*admit)(const teamla_runner *runner, const teamla_variant *variant, const teamla_sizes *sizes,
                        int64_t repeats);
    // For the profile that the runner is now set to.
    tla_status (*build)(const teamla_runner *runner, const teamla_variant *variant, tla_type type,
                        teamla_kernel *kernel);

    // These two may only enqueue their work, in order. A device that takes pointers is never asked for the first.
    tla_status (*transfer)(const teamla_runner *runner, void *buffer, int64_t start, void *host, int64_t bytes,
                           bool to_host);
    tla_status (*launch)(const teamla_runner *runner, const teamla_grid *grid);
    // Has the device start on its queue and, if asked, waits for the end.
    tla_status (*submit)(const teamla_runner *runner, bool waits);

    bool has_driver;  // which starts when its devices are listed, and does not survive a fork
    // Or null. Its devices are "<name>" and "<name>:N". Other names find them only if no earlier device answers, and
    // none is anyone's best device.
    const char *own_name;
};

// All back ends, in the order of their devices' indices. The list ends with null.
extern const teamla_backend *const teamla_backends[];

// For `list`. A remark tells of something that was left out, and starts with ". ".
void teamla_offer_device(teamla_search *search, const teamla_device *device);
__attribute__((format(printf, 2, 3))) void teamla_remark(teamla_search *search, const char *format, ...);

#endif
