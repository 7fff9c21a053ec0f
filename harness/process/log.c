#include "harness/process/log.h"

#include "harness/process/secrets.h"

#include <string.h>

/* More is kept than is quoted, so that a secret on the edge of a quotation is seen whole. */
enum { TAIL_BYTES = 2048, KEPT_BYTES = 8192, TAIL_LINES = 15, FILE_LIMIT = 16 << 20 };

static void keep(void *context, const char *data, size_t size)
{
    struct log *log = context;
    if (log->file && log->start.size < FILE_LIMIT)
        buffer_add(&log->start, data, size);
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
    return outlet_open(&log->outlet, loop, keep, log);
}

static void fill_file(struct log *log)
{
    bool is_cut = log->start.size >= FILE_LIMIT;
    secrets_mask(&log->start);
    fwrite(buffer_text(&log->start), 1, log->start.size, log->file);
    if (is_cut)
        fputs("\n[idemrig: the rest of this log is not kept]\n", log->file);
    fclose(log->file);
}

void log_close(struct log *log)
{
    outlet_drain(&log->outlet);
    outlet_close(&log->outlet);
    buffer_release(&log->tail);
    if (log->file)
        fill_file(log);
    buffer_release(&log->start);
}

static void quote_masked(const char *text, size_t size, struct buffer *message)
{
    while (size && text[size - 1] == '\n')
        size--;
    size_t start = size;
    for (int lines = 0; start && size - start < TAIL_BYTES; start--)
        if (text[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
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
    if (kept)
        buffer_add(&end, text + size - kept, kept);
    secrets_mask(&end);
    quote_masked(buffer_text(&end), end.size, message);
    buffer_release(&end);
}

void log_quote(struct log *log, struct buffer *message)
{
    outlet_drain(&log->outlet);
    quote_last_lines(buffer_text(&log->tail), log->tail.size, message);
}
