/*
 * Coverage for every language but C. In one copy of the sources, each statement of a function has
 * a probe before it, which opens a file of its own for reading. The kernel tells us at once, so
 * nothing is lost when the subject is killed, and such an open is not a step.
 */
#ifndef IDEMRIG_MUTANTS_PROBES_H
#define IDEMRIG_MUTANTS_PROBES_H

#include "mutants/coverage.h"
#include "mutants/generate.h"

/* Zeroed, there are none, and every test counts as reaching every site. */
struct probes {
    struct list all; /* of struct probe; each has its index as its number */
};

/* `generation` need not have sites, and must outlive the probes. Release them on failure too. */
bool probes_place(struct probes *probes, const struct generation *generation, struct error *error);
void probes_release(struct probes *probes);

/* Adds the source with its probes to `text`. */
void probes_write(const struct probes *probes, const struct source_file *source,
                  struct buffer *text);

/* Whether `coverage` shows that any test met a probe in the source. */
bool probes_were_met(const struct coverage *coverage, const struct source_file *source);

/* The files that the probes of one run open. */
struct probe_watch;

/* Makes them in the existing `folder`, and tells this process's children. NULL on failure. */
struct probe_watch *probe_watch_new(const struct probes *probes,
                                    const struct generation *generation, const char *folder,
                                    struct error *error);

/* Credits the tests `ids` with the lines whose probes have been met since the last call. */
void probe_watch_credit(struct probe_watch *watch, struct coverage *coverage, const json_t *ids);

/* Takes NULL. */
void probe_watch_free(struct probe_watch *watch);

#endif
