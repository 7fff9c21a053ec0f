#include "harness/process/log.h"

#include "harness/process/secrets.h"

#include <string.h>

/* More is kept than is quoted, so that a secret on the edge of a quotation is seen whole. */
enum { TAIL_BYTES = 2048, KEPT_BYTES = 8192, TAIL_LINES = 15, HEADING_BYTES = 300 };

/* Any log may keep its first KEPT_BYTES. A server that floods does so at each of its restarts. */
enum { FILE_LIMIT = 4 << 20, FOLDER_LIMIT = 16 << 20 };

/* A process has one folder of logs. */
static int files_made;
static size_t bytes_filed;

char *log_path(const char *folder, const char *name)
{
    return folder ? text_format("%s/%03d-%s.log", folder, ++files_made, name) : NULL;
}

static void keep_start(struct log *log, const char *data, size_t size)
{
    size_t limit = bytes_filed < FOLDER_LIMIT ? FILE_LIMIT : KEPT_BYTES;
    if (log->start.size < log->size || log->start.size >= limit)
        return;
    size = size < limit - log->start.size ? size : limit - log->start.size;
    buffer_add(&log->start, data, size);
    bytes_filed += size;
}

static void keep(void *context, const char *data, size_t size)
{
    struct log *log = context;
    if (log->file)
        keep_start(log, data, size);
    if (log->transcript) {
        bool is_mid_line = log->tail.size && log->tail.data[log->tail.size - 1] != '\n';
        transcript_add(log->transcript, log->speaker, is_mid_line, data, size);
    }
    log->size += size;
    buffer_add(&log->tail, data, size);
    if (log->tail.size > KEPT_BYTES) {
        memmove(log->tail.data, log->tail.data + log->tail.size - KEPT_BYTES, KEPT_BYTES + 1);
        log->tail.size = KEPT_BYTES;
    }
}

int log_open(struct log *log, struct loop *loop, const char *path)
{
    *log = (struct log){.file = path ? fopen(path, "we") : NULL};
    return pipe_reader_open(&log->pipe_reader, loop, keep, log);
}

void log_join(struct log *log, struct transcript *transcript, struct speaker speaker)
{
    log->transcript = transcript;
    log->speaker = speaker;
    list_append(&transcript->pipes, &log->pipe_reader);
}

static void fill_file(struct log *log)
{
    struct buffer *text = &log->start;
    bool is_cut = text->size < log->size;
    secrets_mask(text);
    if (is_cut) {
        text->size -= text->size < TAIL_BYTES ? text->size : TAIL_BYTES; /* half a secret, maybe */
        buffer_printf(text, "\n[idemrig: this log of %zu bytes is cut here. It ends:]", log->size);
        quote_last_lines(log->tail.data, log->tail.size, text);
        buffer_printf(text, "\n");
    }
    fwrite(buffer_text(text), 1, text->size, log->file);
    fclose(log->file);
}

void log_close(struct log *log)
{
    pipe_reader_drain(&log->pipe_reader);
    pipe_reader_close(&log->pipe_reader);
    if (log->transcript)
        list_remove(&log->transcript->pipes, &log->pipe_reader);
    log->transcript = NULL;
    if (log->file)
        fill_file(log);
    buffer_release(&log->tail);
    buffer_release(&log->start);
}

static bool is_indented(const char *line)
{
    return *line == ' ' || *line == '\t';
}

/* A long stack trace pushes out the line that names the error, which is the last not indented. */
static void quote_heading(const char *text, size_t start, struct buffer *message)
{
    const char *line_feed = memrchr(text, '\n', start);
    const char *line = line_feed ? line_feed + 1 : text;
    if (line == text || !is_indented(line))
        return;
    while (line > text && is_indented(line)) {
        line_feed = memrchr(text, '\n', (size_t)(line - 1 - text));
        line = line_feed ? line_feed + 1 : text;
    }
    size_t length = strcspn(line, "\n");
    /* A very long line may have lost its start, and with it the name before a secret. */
    if (!is_indented(line) && length && length < TAIL_BYTES)
        buffer_printf(message, "\n    %.*s\n    …",
                      (int)(length < HEADING_BYTES ? length : HEADING_BYTES), line);
}

static void quote_masked(const char *text, size_t size, struct buffer *message)
{
    while (size && text[size - 1] == '\n')
        size--;
    size_t start = size;
    for (int lines = 0; start && size - start < TAIL_BYTES; start--)
        if (text[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
    quote_heading(text, start, message);
    buffer_printf(message, "\n    %s", size ? "" : "(it printed nothing)");
    for (size_t at = start; at < size; at++) {
        if (text[at] == '\n')
            buffer_printf(message, "\n    ");
        else
            buffer_add(message, text[at] ? &text[at] : " ", 1);
    }
}

void quote_last_lines(const char *text, size_t size, struct buffer *message)
{
    size_t kept = size < KEPT_BYTES ? size : KEPT_BYTES;
    struct buffer end = {0};
    /* A text this long may have lost its start, and with it the name before a secret. */
    const char *line_end = kept == KEPT_BYTES ? memchr(text + size - kept, '\n', kept / 2) : NULL;
    if (line_end)
        kept = (size_t)(text + size - line_end - 1);
    if (kept)
        buffer_add(&end, text + size - kept, kept);
    secrets_mask(&end);
    quote_masked(buffer_text(&end), end.size, message);
    buffer_release(&end);
}

void log_quote(struct log *log, struct buffer *message)
{
    pipe_reader_drain(&log->pipe_reader);
    quote_last_lines(buffer_text(&log->tail), log->tail.size, message);
}
