// What the library knows of a device: a description, and one table of functions. Each folder of host/backends has one.
#ifndef TEAMLA_CORE_BACKEND_H
#define TEAMLA_CORE_BACKEND_H

#include <stdbool.h>
#include <teamla/kernels/batch/job.h>
#include <teamla/teamla.h>

typedef struct teamla_backend teamla_backend;
typedef struct teamla_runner teamla_runner;
typedef struct teamla_search teamla_search;

typedef struct {
    tla_device_info info;
    const teamla_backend *backend;
    const char *alias;    // another name that finds it, or null
    const char *defect;   // why it cannot be used, as a clause to follow its name; or null
    bool cpu_profile;     // a real CPU, with local memory enough for the packed panels
    bool takes_pointers;  // its kernels work on host arrays as they are
    bool compiles;        // a kernel's first use costs a build
    bool claims_ieee[2];  // [is double]: subnormals, infinities and rounding to nearest
    bool is_integrated;
    bool has_watchdog;     // or may have one
    bool cuts_loops;       // llvmpipe silently ends a work-item's loops after 65535 turns in all
    bool lacks_subgroups;  // a subgroup's kernel crashes the compiler of Mesa 22.3
} teamla_device;

static inline bool is_cpu(const teamla_device *device) {
    return device->info.kind == TLA_DEVICE_CPU || device->info.kind == TLA_DEVICE_HOST;
}

// One of the library's kernels.
typedef struct {
    const char *name;
    const char *program;  // the text of its family's kernels.h
    int sized_up_to;      // a CPU has a build of it for each n from 2 to this
} teamla_entry;

// These define <name>_entry, for the kernel of that name in kernels/<family>. The CPU back end's build looks for
// them at the start of a line. It leaves out those of the GPU profile alone.
#define TEAMLA_LANE_ENTRY(family, name, sized_up_to) \
    extern const char teamla_##family##_program[];   \
    static const teamla_entry name##_entry = {#name, teamla_##family##_program, sized_up_to}
#define TEAMLA_ENTRY(family, name) TEAMLA_LANE_ENTRY(family, name, 0)
#define TEAMLA_GPU_ENTRY TEAMLA_ENTRY

typedef struct {
    const char *name;
    int64_t value;
} teamla_define;

enum { MOST_DEFINES = 4 };

// A kernel, and what a build of it may assume. A back end may answer with a kernel that assumes less.
typedef struct {
    const teamla_entry *entry;
    teamla_define defines[MOST_DEFINES];  // its size class; one with a value of 0 is left out
    int64_t local_bytes;                  // of its team, a multiple of 64; 0 for the profile's
    int64_t fixed_team;                   // the only team size that it runs with, as TLA_FIXED_TEAM; or 0
    int64_t most_registers;               // for each work-item, where the compiler takes such a limit; or 0
    int64_t is_ragged;                    // it follows a schedule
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
typedef enum { SCRATCH, COPIED, LENT } teamla_contents;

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

    tla_status (*allocate)(const teamla_runner *runner, teamla_contents contents, void *host, int64_t bytes,
                           teamla_memory *memory);
    void (*release)(teamla_memory memory);  // it lasts until the queue is done with it
    // Refuses a buffer, the operand `name`, that kernels cannot read.
    tla_status (*inspect)(const teamla_runner *runner, const char *name, void *buffer, teamla_buffer_facts *facts);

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
};

// All back ends, in the order of their devices' indices. The list ends with null.
extern const teamla_backend *const teamla_backends[];

// For `list`. A remark tells of something that was left out, and starts with ". ".
void teamla_offer_device(teamla_search *search, const teamla_device *device);
__attribute__((format(printf, 2, 3))) void teamla_remark(teamla_search *search, const char *format, ...);

#endif
