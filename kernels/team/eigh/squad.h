// A team cut into squads, each of which works on a small problem of its own as if it were a team. They share the
// team's barriers, so all must call the same routines, and those must sync equally often whatever they are given.
#ifndef TEAMLA_TEAM_EIGH_SQUAD_H
#define TEAMLA_TEAM_EIGH_SQUAD_H

typedef struct {
    tla_team own;  // with its share of the local memory
    tla_team all;
    int index, count;
} tla_squad;

// This work-item's squad, of `count` that are at most as many as the work-items. The last takes those left over.
TLA_INLINE tla_squad tla_squad_of(tla_team team, int count) {
    const int size = tla_size(team) / count, index = tla_min(tla_rank(team) / size, count - 1);
    tla_squad squad = {team, team, index, count};
    squad.own.rank = tla_rank(team) - index * size;
    squad.own.size = index + 1 < count ? size : tla_size(team) - index * size;
    squad.own.scratch_bytes = team.scratch_bytes / 64 / count * 64;
    squad.own.scratch += index * squad.own.scratch_bytes;
    return squad;
}

TLA_INLINE tla_squad tla_one_squad(tla_team team) {
    const tla_squad squad = {team, team, 0, 1};
    return squad;
}

#endif
