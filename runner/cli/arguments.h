/* Reads the command line by the tables of syntax.h. */
#ifndef IDEMRIG_RUNNER_CLI_ARGUMENTS_H
#define IDEMRIG_RUNNER_CLI_ARGUMENTS_H

#include "runner/cli/options.h"

/* Borrows from `arguments`, and may reorder them. Release the options on failure too. */
bool options_parse(struct options *options, int count, char **arguments, struct error *error);
void options_release(struct options *options);

#endif
