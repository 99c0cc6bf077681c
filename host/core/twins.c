#include "twins.h"

#include "memory.h"

static teamla_runner twin_of(const teamla_runner *runner, teamla_twins *twins) {
    return (teamla_runner){runner->device,
                           runner->state,
                           runner->build_options,
                           &twins->host,
                           &twins->silence,
                           .team_size = runner->team_size,
                           .largest_fixed_team = runner->largest_fixed_team,
                           .programs = runner->programs};
}

tla_status teamla_step_aside(const teamla_runner *runner, teamla_twins *twins) {
    *twins = (teamla_twins){twin_of(runner, twins), twin_of(runner->host, twins)};
    twins->host.device.info.compute_units = 1;  // so that it starts no threads
    return backend_of(runner)->state_aside ? backend_of(runner)->state_aside(runner, &twins->device.state) : TLA_OK;
}

void teamla_step_back(teamla_twins *twins) {
    teamla_release_spares(&twins->device);
    teamla_release_spares(&twins->host);
}
