/* Compose's variables: files of NAME=VALUE lines, and ${NAME} in a text. */
#ifndef IDEMRIG_RUNNER_INIT_DOTENV_H
#define IDEMRIG_RUNNER_INIT_DOTENV_H

#include <jansson.h>

/* Adds a file's variables to the object. A file that is missing or over 64 KiB adds none. */
void dotenv_read(const char *path, json_t *variables);

/*
 * Fills $NAME, ${NAME}, ${NAME:-default} and their like. The process's own environment is not
 * asked, since it may point at a store that is in use. The caller frees.
 */
char *dotenv_fill(const char *text, const json_t *variables);

#endif
