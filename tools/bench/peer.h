// Drives the library that teamla is compared with. A peer that ends or hangs is lost, which standard error says.
// Until it is prepared again it then answers with no variants and infinite times.
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <teamla/teamla.h>

#include "peers/protocol.h"

// MKL_INTEL is MKL with the kernels that it keeps for Intel's processors, and HOST is teamla's CPU back end.
typedef enum { OPENBLAS, MKL, MKL_INTEL, NVIDIA, NO_PEER, HOST, PEER_KIND_COUNT } peer_kind;
extern const char *const peer_names[PEER_KIND_COUNT];

typedef struct peer peer;

bool peer_is_built(peer_kind kind);

// `core_type` names the kernels that OpenBLAS must use; NULL lets it choose. NVIDIA's libraries run on `gpu`.
// Returns NULL if the library does not start.
peer *open_peer(peer_kind kind, int cores, const char *core_type, uuid gpu);
void close_peer(peer *p);
const char *peer_description(const peer *p);
bool peer_is_lost(const peer *p);

// Returns the number of variants, which is 0 for work that the peer does not do. A lost peer first starts again.
int peer_prepare(peer *p, const problem *work_to_do);
// Restores the inputs, and returns the time of one run as the value and the variant's name as the text.
reply peer_time(peer *p, int variant, clockid_t clock);
int64_t peer_count_wrong(peer *p);
void peer_release(peer *p);

#endif
