#include "harness/drivers/event_stream.h"

#include <string.h>

#define DATA_FIELD "data:"

bool event_stream_next(const struct buffer *stream, size_t *offset, struct buffer *data)
{
    const char *start = buffer_text(stream);
    const char *line = start + *offset;
    buffer_release(data);
    for (const char *end; (end = memchr(line, '\n', stream->size - (size_t)(line - start)));
         line = end + 1) {
        size_t size = (size_t)(end - line) - (end > line && end[-1] == '\r');
        size_t skipped = line[0] == '{' ? 0 : strlen(DATA_FIELD);
        if (!skipped || text_starts(line, DATA_FIELD))
            buffer_add(data, line + skipped, size - skipped);
        if (size && skipped)
            continue;
        *offset = (size_t)(end + 1 - start);
        if (strspn(buffer_text(data), " ") < data->size)
            return true;
        buffer_release(data);
    }
    return false;
}
