/* What world.c needs of instances.c. The rest of that file is declared in world.h. */
#ifndef IDEMRIG_WORLD_INSTANCES_H
#define IDEMRIG_WORLD_INSTANCES_H

#include "harness/world/world.h"

/* Also times its boot. */
bool world_start_first_instance(struct world *world, struct error *error);

void world_free_instances(struct world *world);

#endif
