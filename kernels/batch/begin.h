// Opens a family's program: the algorithms that its routines.h asks for, and what all entries use. A program has one
// precision, which TLA_NO_F32 or TLA_NO_F64 chooses, and is complex if it has that instance. Its operands are in global
// memory.
//
// A device's compiler makes the one kernel that TLA_ENTRY names, for one kind of batch. Without that, as for the CPU
// back end, all families' programs follow each other, and each kernel takes any batch.
#ifndef TEAMLA_BATCH_BEGIN_H
#define TEAMLA_BATCH_BEGIN_H

#ifdef TLA_OWN_LOCAL_BYTES  // a kernel's own choice overrides the profile's
#undef TLA_TEAM_LOCAL_BYTES
#define TLA_TEAM_LOCAL_BYTES TLA_OWN_LOCAL_BYTES
#endif

#include <teamla/kernel.h>

#if defined(TLA_WITH_C64)
#include "../instances/c64.h"
#elif defined(TLA_WITH_C128)
#include "../instances/c128.h"
#elif defined(TLA_NO_F64)
#include "../instances/f32.h"
#else
#include "../instances/f64.h"
#endif

#include "task.h"

#include "slices.h"

#if TLA_COOPERATIVE
#include "gpu/cache.h"
#include "gpu/lanes.h"
#else
#include "cpu/cache.h"
#include "cpu/lanes.h"
#endif

#ifdef TLA_SUBGROUP
#include "gpu/subgroups.h"
#endif

#if defined(TLA_RAGGED) || !defined(TLA_ENTRY)
#include "schedule.h"

#include "ragged.h"
#endif

#include "lanes.h"
#include "steps.h"

// PoCL compiles whatever is inlined in a kernel three times.
#if TLA_COOPERATIVE
#define TLA_GROUP_FUNCTION TLA_INLINE
#else
#define TLA_GROUP_FUNCTION TLA_FUNCTION
#endif

// Makes a kernel of the function entry_<name>(team, task), which gets up to `at_once` matrices in each call.
#define TLA_KERNEL(name, at_once)                                              \
    TLA_GROUP_FUNCTION void TLA(group_##name)(tla_team team, tla_task given) { \
        tla_preloader preloader;                                               \
        tla_transposed_job own_job;                                            \
        tla_start_preloading(&team, &preloader);                               \
        tla_task task = tla_start_transposing(&given, at_once, &own_job);      \
        tla_find_slot(&task);                                                  \
        while (tla_advance(&task, at_once)) {                                  \
            tla_transpose_operands(team, &given, at_once, &task, false);       \
            entry_##name(team, &task);                                         \
            tla_transpose_operands(team, &given, at_once, &task, true);        \
        }                                                                      \
    }

#define TLA_LANE_KERNEL(name) TLA_KERNEL(name, tla_lane_count(team))

#endif
