/*
 * The kinds of subject. A target's kind is the name of its top-level block, such as `server` or
 * `store`. A scenario's is its `kind`, by default server, and only those of the target's kind are
 * loaded. Each kind has a scenario with the id `control`, which blocks the rest. Selection,
 * workers, results, reports and mutation do not know one kind from another.
 *
 * To add a kind, write these and give it a row in harness/kinds/kinds.c:
 *
 *   - a schema for its targets and one for its scenarios, in fixtures/schemas;
 *   - a reader for each, which checks what a schema cannot;
 *   - `play`, which interprets one case's steps on a stage (harness/subject/subject.h) and says
 * what it saw in a journal (harness/judge/journal.h);
 *   - its scenarios, in a folder of fixtures/scenarios.
 */
#ifndef IDEMRIG_INPUT_KIND_H
#define IDEMRIG_INPUT_KIND_H

#include "harness/input/node.h"

struct journal;
struct subject;

struct kind {
    const char *name;
    const char *target_schema; /* both as schema_check names them */
    const char *scenario_schema;

    /*
     * Adds to `settings`, which has "scenarios", "prepare", "timeout" and "mutate" already. If it
     * sets "shares_store", only one worker runs.
     */
    void (*read_target)(struct node target, json_t *settings);

    /* The `steps` of one case, or of a scenario without `cases`, as a new array. */
    json_t *(*read_steps)(struct node block);

    /*
     * Runs a case, which has "steps" and perhaps a "name", and ends whatever it started. NULL for
     * servers, whose cases the engine itself examines and sweeps over their crash points.
     */
    void (*play)(struct subject *subject, const json_t *block, struct journal *journal);
};

#endif
