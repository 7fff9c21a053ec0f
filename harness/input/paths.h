/* Paths in a file are relative to that file's folder. The caller frees what these return. */
#ifndef IDEMRIG_INPUT_PATHS_H
#define IDEMRIG_INPUT_PATHS_H

#include "harness/input/node.h"

/* The absolute folder of a file that exists. */
char *path_folder(const char *file);

/* The absolute path that a setting names. Rejects it, and returns NULL, if nothing is there. */
char *path_read(struct node node);

#endif
