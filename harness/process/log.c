#include "harness/process/log.h"

#include <string.h>

enum { TAIL_BYTES = 2048, TAIL_LINES = 15, FILE_LIMIT = 16 << 20 };

static void keep(void *context, const char *data, size_t size)
{
    struct log *log = context;
    if (log->file && log->size < FILE_LIMIT) {
        fwrite(data, 1, size, log->file);
        if (log->size + size >= FILE_LIMIT)
            fputs("\n[idemrig: the rest of this log is not kept]\n", log->file);
        fflush(log->file);
    }
    log->size += size;
    buffer_add(&log->tail, data, size);
    if (log->tail.size > TAIL_BYTES) {
        memmove(log->tail.data, log->tail.data + log->tail.size - TAIL_BYTES, TAIL_BYTES + 1);
        log->tail.size = TAIL_BYTES;
    }
}

int log_open(struct log *log, struct loop *loop, const char *path)
{
    *log = (struct log){.file = path ? fopen(path, "we") : NULL};
    return outlet_open(&log->outlet, loop, keep, log);
}

void log_close(struct log *log)
{
    outlet_drain(&log->outlet);
    outlet_close(&log->outlet);
    buffer_release(&log->tail);
    if (log->file)
        fclose(log->file);
}

void quote_last_lines(const char *text, size_t size, struct buffer *message)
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

void log_quote(struct log *log, struct buffer *message)
{
    outlet_drain(&log->outlet);
    quote_last_lines(buffer_text(&log->tail), log->tail.size, message);
}
