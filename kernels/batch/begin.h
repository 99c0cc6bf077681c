// Opens a family's program: the algorithms that its job.h asks for, and what all entries use. A program has one
// precision, which TLA_NO_F32 or TLA_NO_F64 chooses, and its operands are in global memory.

#ifdef TLA_OWN_LOCAL_BYTES  // a kernel's own choice overrides the profile's
#undef TLA_TEAM_LOCAL_BYTES
#define TLA_TEAM_LOCAL_BYTES TLA_OWN_LOCAL_BYTES
#endif

#define TLA_ONLY
#include <teamla/kernel.h>

#ifdef TLA_NO_F64
#include "../instances/f32.h"
#else
#include "../instances/f64.h"
#endif

#include "task.h"

#include "slices.h"

#if TLA_COOPERATIVE
#include "gpu/lanes.h"
#include "gpu/preload.h"
#else
#include "cpu/lanes.h"
#include "cpu/preload.h"
#endif

// The host plans for the twin as for a CPU, even where a test builds it with the GPU's code.
#if TLA_COOPERATIVE && defined(TLA_ENTRY)
#include "gpu/turn.h"
#else
#include "cpu/turn.h"
#endif

#ifdef TLA_CREW
#include "gpu/crews.h"
#endif

// The twin has one build for all batches.
#if defined(TLA_RAGGED) || !defined(TLA_ENTRY)
#include "schedule.h"

#include "ragged.h"
#endif

#include "lanes.h"
#include "steps.h"

#ifndef TLA_EXPORT  // the host twin's way in
#define TLA_EXPORT(name)
#endif

// The twin with the widest vectors has no lanes, which would outgrow its stack.
#ifdef TLA_NO_LANES
#define TLA_LANE_KERNEL(name)
#else
#define TLA_LANE_KERNEL(name) TLA_KERNEL(name, tla_lane_count(team))
#endif

// Makes a kernel of the function entry_<name>(team, task), which gets up to `at_once` matrices in each call.
#define TLA_KERNEL(name, at_once)                                      \
    TLA_INLINE void TLA(group_##name)(tla_team team, tla_task given) { \
        tla_preloader preloader;                                       \
        tla_turner turner;                                             \
        tla_start_preloading(&team, &preloader);                       \
        tla_task task = tla_start_turning(&given, at_once, &turner);   \
        while (tla_advance(&task, at_once)) {                          \
            tla_turn_operands(team, &given, &task, false);             \
            entry_##name(team, &task);                                 \
            tla_turn_operands(team, &given, &task, true);              \
        }                                                              \
    }                                                                  \
    TLA_EXPORT(name)
