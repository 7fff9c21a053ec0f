/*
 * What a process prints: its end is kept for messages, and both ends in a file if wanted.
 * The file is filled when the log closes, since a token may be printed before it is known as one.
 */
#ifndef IDEMRIG_PROCESS_LOG_H
#define IDEMRIG_PROCESS_LOG_H

#include "harness/process/pipe_reader.h"
#include "harness/process/transcript.h"

#include <stdio.h>

struct log {
    struct pipe_reader pipe_reader;
    struct buffer tail;
    struct buffer start;
    FILE *file;
    size_t size;
    struct transcript *transcript; /* or NULL */
    struct speaker speaker;
};

/*
 * "FOLDER/007-NAME.log", numbered through all of this process's worlds; NULL for a NULL folder.
 * The caller frees.
 */
char *log_path(const char *folder, const char *name);

/* As pipe_reader_open. `path` may be NULL. */
int log_open(struct log *log, struct loop *loop, const char *path);
void log_close(struct log *log);

/* Until it is closed, an open log also feeds `transcript`, which must outlive that. */
void log_join(struct log *log, struct transcript *transcript, struct speaker speaker);

/* Adds the last lines to `message`, indented, or says that there are none. */
void log_quote(struct log *log, struct buffer *message);

/* The same for any output. */
void quote_last_lines(const char *text, size_t size, struct buffer *message);

#endif
