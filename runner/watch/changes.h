/*
 * Tells the changes that call for a new run from all others. inotify does not say who wrote a file,
 * so that is judged by its name, by what the run was doing, and by the guard's ledger.
 */
#ifndef IDEMRIG_RUNNER_WATCH_CHANGES_H
#define IDEMRIG_RUNNER_WATCH_CHANGES_H

#include "runner/cli/options.h"
#include "runner/watch/inputs.h"

/* Who, besides the user, may be writing files. */
enum writer { WRITER_NONE, WRITER_BUILD, WRITER_CHECK };

struct changes;

/* Watches the target's folder. These three fail as file_events.h says. */
struct changes *changes_new(const struct options *options, struct error *error);
bool changes_add_inputs(struct changes *changes, const struct inputs *inputs, struct error *error);
bool changes_read(struct changes *changes, struct error *error);

void changes_free(struct changes *changes);

/* Can be polled for more to read. */
int changes_fd(const struct changes *changes);

/* Forgets the changes so far. The run's `scratch` folder exists, and holds its ledger. */
void changes_begin_run(struct changes *changes, const char *scratch);

/* Read first, since what is read afterwards is put down to the next writer. */
void changes_set_writer(struct changes *changes, enum writer writer);

/* When the last change that counts was read, by monotonic_ms; 0 if there is none since the run
 * began. */
int64_t changes_last_ms(const struct changes *changes);

/* Whether one of them is to a file that idemrig itself reads, such as the target. */
bool changes_include_document(const struct changes *changes);

/* Such as "server.py and 2 more". The caller frees. */
char *changes_describe(const struct changes *changes);

/* The files that have come to be taken for the run's own, in words; or NULL. The caller frees. */
char *changes_describe_disregarded(const struct changes *changes);

#endif
