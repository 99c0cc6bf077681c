// teamla devices
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "command.h"
#include "console.h"
#include "json.h"
#include "listing.h"

static const char *const kinds[] = {"host", "cpu", "gpu", "other"};

// With no name, the command's arrays stay on the CPU back end, unless their teams need a driver.
tla_context *open_device(const char *name, int64_t team, tla_device_info *info) {
    tla_context *ctx;
    require(tla_open(&ctx, name));
    require(tla_set_team_size(ctx, team));
    *info = (tla_device_info){.size = sizeof *info};
    require(team > 1 ? tla_describe(ctx, info) : tla_describe_last_call(ctx, info));
    return ctx;
}

void json_device(const tla_device_info *info) {
    json_string("name", info->name);
    json_string("kind", kinds[info->kind]);
    json_string("platform", info->platform);
    json_string("driver", info->driver);
    json_boolean("has_double", info->has_f64);
    json_integer("compute_units", info->compute_units);
    json_integer("max_team_size", info->max_team_size);
    json_integer("local_bytes", info->local_bytes);
    json_integer("global_bytes", info->global_bytes);
    json_integer("max_buffer_bytes", info->max_buffer_bytes);
}

static void print_device(const options *o, int64_t index, const tla_device_info *info, bool chosen) {
    if (o->json) {
        json_open(NULL, '{');
        json_integer("index", index);
        json_boolean("chosen", chosen);
        json_device(info);
        json_close('}');
    } else {
        printf("%c %5" PRId64 "  %-5s  %-6s  %5" PRId64 "  %8" PRId64 "  %s (%s %s)\n", chosen ? '*' : ' ', index,
               kinds[info->kind], info->has_f64 ? "yes" : "no", info->compute_units, info->max_team_size, info->name,
               info->platform, info->driver);
    }
}

int run_devices(const options *o) {
    tla_device_info chosen;
    int64_t count;
    tla_close(open_device(o->device, o->team, &chosen));
    require(tla_device_count(&count));
    const int64_t chosen_index = listed_index(&chosen, o->device);
    if (o->json) {
        json_open(NULL, '{');
        json_open("devices", '[');
    } else {
        puts("  index  kind   double  units  max team  name");
    }
    for (int64_t i = 0; i < count; i++) {
        tla_device_info info = {.size = sizeof info};
        require(tla_describe_device(i, &info));
        print_device(o, i, &info, i == chosen_index);
    }
    if (o->json) {
        json_close(']');
        json_close('}');
    }
    return EXIT_SUCCESS;
}
