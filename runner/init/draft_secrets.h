/* Keeps secrets out of the target file that `init` writes, since that file gets committed. */
#ifndef IDEMRIG_RUNNER_INIT_DRAFT_SECRETS_H
#define IDEMRIG_RUNNER_INIT_DRAFT_SECRETS_H

#include <jansson.h>

/*
 * Puts {{env.NAME}} in the draft's commands and write wherever the shell had expanded an exported
 * variable. A credential that was typed out gets a variable of its own, which is set in this
 * process so that the draft can be tried.
 *
 * Returns a new object that says, for each such variable's name, where its value was typed.
 */
json_t *draft_hide_secrets(json_t *draft);

#endif
