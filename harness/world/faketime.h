/*
 * The clock where there is no supervisor: libfaketime, told the time through files. It does not
 * reach static programs and upsets some runtimes, so only scenarios that move the clock use it.
 */
#ifndef IDEMRIG_WORLD_FAKETIME_H
#define IDEMRIG_WORLD_FAKETIME_H

#include "harness/base/error.h"

#include <jansson.h>
#include <stdint.h>
#include <sys/types.h>

struct faketime;

bool faketime_is_installed(void);

/* Keeps its files in `folder`. */
struct faketime *faketime_new(const char *folder, struct error *error);
void faketime_free(struct faketime *faketime);

/* Adds what puts a process on this clock. Does nothing when `faketime` is NULL. */
void faketime_add_to(const struct faketime *faketime, json_t *env, bool is_server);

bool faketime_set(struct faketime *faketime, int64_t ahead_ms, struct error *error);

/* Whether the server itself has read the time since it was last set. */
bool faketime_was_read(struct faketime *faketime);

/* Removes the shared memory that libfaketime leaves when the first process to load it is killed. */
void faketime_clean_up_after(pid_t leader);

#endif
