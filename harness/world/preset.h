/* Starts the store that a service names with `use`. */
#ifndef IDEMRIG_WORLD_PRESET_H
#define IDEMRIG_WORLD_PRESET_H

#include "harness/world/world.h"

/*
 * Finds the store's programs on this machine, gives it a data folder in {{dir}}, and sets the
 * service's `run`. If the store is not installed, the error has the commands that install it.
 */
bool preset_set_up(struct world *world, struct program_config *service, struct error *error);

/* Waits until the store takes requests, for up to the `start_timeout`. */
bool preset_await_ready(struct world *world, struct program *service, struct error *error);

/* The name of its data folder in {{dir}}. The caller frees. */
char *preset_folder(const struct program_config *service);

/* Takes all data out of a running service. False if it is no preset, or cannot be emptied. */
bool preset_empty(struct world *world, const struct program *service);

/* The value of {{NAME.url}}, as a new string. */
json_t *preset_url(const struct program *service);

#endif
