/*
 * What several programs print while a trial runs, and when. Time is counted in pages: the trial
 * turns one at each of its events. The bytes are only copied here. Nothing splits or masks them
 * unless the trial has a finding to show.
 */
#ifndef IDEMRIG_PROCESS_TRANSCRIPT_H
#define IDEMRIG_PROCESS_TRANSCRIPT_H

#include "harness/base/list.h"
#include "harness/base/text.h"

#include <sys/types.h>

struct speaker {
    pid_t process;
    const char *worker; /* its name, borrowed; NULL for an instance of the server */
};

/* The lines that one program began on one page. */
struct passage {
    struct speaker speaker;
    size_t page;
    struct buffer text; /* not masked. It starts a line, but may end in the middle of one */
    size_t lines_lost;  /* past the limit on its size */
};

/* Zeroed, it is empty and records nothing. */
struct transcript {
    struct list pipes; /* of struct pipe_reader, borrowed: those that feed it */
    struct list passages;
    size_t page;
    bool is_recording;
};

/* Records from page 0, until transcript_stop, which forgets all that was recorded. */
void transcript_start(struct transcript *transcript);
void transcript_stop(struct transcript *transcript);

/* Takes in what waits in the pipes, so that it belongs to the page on which it was printed. */
void transcript_turn_page(struct transcript *transcript);

/* `is_mid_line` says that what the speaker printed last did not end in a line feed. */
void transcript_add(struct transcript *transcript, struct speaker speaker, bool is_mid_line,
                    const char *data, size_t size);

void transcript_release(struct transcript *transcript);

#endif
