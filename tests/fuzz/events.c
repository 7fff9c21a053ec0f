/*
 * Event streams: how the bytes arrive makes no difference, and a message comes out as it went in.
 */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/event_stream.h"
#include "tests/fuzz/fuzzers.h"

#include <stdlib.h>
#include <string.h>

/* The data of each event, as a new array, when the stream grows by `step` bytes at a time. */
static json_t *read_events(const struct buffer *whole, size_t step)
{
    json_t *events = json_array();
    struct buffer stream = {0};
    struct buffer data = {0};
    size_t offset = 0;
    while (stream.size < whole->size) {
        size_t left = whole->size - stream.size;
        buffer_add(&stream, whole->data + stream.size, step < left ? step : left);
        for (size_t before = offset; event_stream_next(&stream, &offset, &data); before = offset) {
            REQUIRE(before < offset && offset <= stream.size);
            json_array_append_new(events, json_stringn_nocheck(data.data, data.size));
        }
    }
    buffer_release(&data);
    buffer_release(&stream);
    return events;
}

static void check_round_trip(const struct buffer *input, const char *line_end)
{
    json_t *message = json_pack("{s[o]}", "text", json_from_text(buffer_text(input)));
    char *lines = must(json_dumps(message, JSON_INDENT(1)));
    struct buffer stream = {0};
    buffer_printf(&stream, ": a comment%sevent: message%s", line_end, line_end);
    for (char *rest = lines; rest;)
        buffer_printf(&stream, "data: %s%s", strsep(&rest, "\n"), line_end);
    buffer_printf(&stream, "%s", line_end);
    json_t *events = read_events(&stream, stream.size);
    REQUIRE(json_array_size(events) == 1);
    json_t *received = json_loads(json_string_value(json_array_get(events, 0)), 0, NULL);
    REQUIRE(json_equal(message, received));
    json_decref(received);
    json_decref(events);
    buffer_release(&stream);
    free(lines);
    json_decref(message);
}

void fuzz_events(const struct buffer *input)
{
    json_t *at_once = read_events(input, input->size);
    json_t *by_bytes = read_events(input, 1);
    REQUIRE(json_equal(at_once, by_bytes));
    json_decref(by_bytes);
    json_decref(at_once);
    check_round_trip(input, input->size % 2 ? "\r\n" : "\n");
}
