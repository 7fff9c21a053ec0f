/* How `init` ends, whatever it drafted from. */
#ifndef IDEMRIG_RUNNER_INIT_ENDING_H
#define IDEMRIG_RUNNER_INIT_ENDING_H

#include "runner/cli/invocation.h"

/*
 * Prints the error, which may quote a credential and is masked, and gives the status for bad input.
 */
enum exit_status ending_refuse(struct error *error);

/* Never replaces a file. Takes `text`. */
bool ending_write_file(const char *path, char *text, struct error *error);

/* Names those of `variables` that the draft uses, with what each stands for, but never a value. */
void ending_print_variables(struct screen *screen, const json_t *draft, json_t *variables,
                            const char *heading);

void ending_print_next(struct screen *screen, const char *path);

#endif
