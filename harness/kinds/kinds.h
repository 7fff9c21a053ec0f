/* The table of kinds (harness/input/kind.h), and which of them a file is written for. */
#ifndef IDEMRIG_KINDS_KINDS_H
#define IDEMRIG_KINDS_KINDS_H

#include "harness/input/kind.h"

/* The kind whose block the target has. Without any it is server, whose schema then says so. */
const struct kind *kind_of_target(struct node target);

/* NULL, having rejected it, if the scenario names no known kind. */
const struct kind *kind_of_scenario(struct node scenario);

#endif
