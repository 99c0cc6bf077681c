// A team cut into subteams, each of which works on a small problem of its own as if it were a team. They share the
// team's barriers, so all must call the same routines, and those must sync equally often whatever they are given.

typedef struct {
    tla_team own;  // with its share of the local memory
    tla_team all;
    int index, count;
} tla_subteam;

// This work-item's subteam, of `count` that are at most as many as the work-items. The last takes those left over.
TLA_INLINE tla_subteam tla_subteam_of(tla_team team, int count) {
    const int size = tla_size(team) / count, index = tla_min(tla_rank(team) / size, count - 1);
    tla_subteam subteam = {team, team, index, count};
    subteam.own.rank = tla_rank(team) - index * size;
    subteam.own.size = index + 1 < count ? size : tla_size(team) - index * size;
    subteam.own.scratch_bytes = team.scratch_bytes / 64 / count * 64;
    subteam.own.scratch += index * subteam.own.scratch_bytes;
    return subteam;
}

TLA_INLINE tla_subteam tla_one_subteam(tla_team team) {
    const tla_subteam subteam = {team, team, 0, 1};
    return subteam;
}
