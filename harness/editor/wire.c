#include "harness/editor/wire.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/exchange.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

/* A route that names no query fits any. */
static bool fits_route(const json_t *route, const struct mock_request *request,
                       const json_t *values)
{
    struct error ignored;
    char *path = template_fill(member_text(route, "path"), values, LANDS_URL, &ignored);
    bool fits = path && member_is(route, "method", request->method) &&
                text_starts(request->path, path) && strchr("?", request->path[strlen(path)]);
    free(path);
    return fits;
}

/* The caller frees. */
static char *fill_data(const json_t *message, const json_t *values, struct error *error)
{
    if (member_text(message, "text"))
        return template_fill(member_text(message, "text"), values, LANDS_PLAIN, error);
    json_t *filled = template_fill_json(json_object_get(message, "json"), values, error);
    char *data = filled ? must(json_dumps(filled, JSON_COMPACT | JSON_ENCODE_ANY)) : NULL;
    json_decref(filled);
    return data;
}

static void write_event(struct buffer *out, const char *name, char *data)
{
    if (name)
        buffer_printf(out, "event: %s\n", name);
    while (data)
        buffer_printf(out, "data: %s\n", strsep(&data, "\n"));
}

static bool send_message(const json_t *editor, const char *name, struct mock_request *stream,
                         const json_t *values, struct error *error)
{
    const json_t *message = json_object_get(editor, name);
    char *data = fill_data(message, values, error);
    if (!data)
        return false;
    struct buffer out = {0};
    if (member_is(editor, "stream", "lines"))
        buffer_printf(&out, "%s", data);
    else
        write_event(&out, member_text(message, "event"), data);
    buffer_printf(&out, "\n");
    mock_send(stream, buffer_text(&out));
    buffer_release(&out);
    free(data);
    return true;
}

bool wire_accept(const json_t *editor, struct mock_request *request)
{
    if (!fits_route(json_object_get(editor, "connect"), request, NULL))
        return false;
    bool is_lines = member_is(editor, "stream", "lines");
    json_t *headers =
        json_pack("{ss}", "Content-Type", is_lines ? "application/x-ndjson" : "text/event-stream");
    mock_stream(request, 200, headers);
    json_decref(headers);
    struct error ignored; /* its placeholders were checked as the target was read */
    if (json_object_get(editor, "hello"))
        send_message(editor, "hello", request, NULL, &ignored);
    return true;
}

bool wire_send_patch(const json_t *editor, struct mock_request *stream, const json_t *values,
                     struct error *error)
{
    return send_message(editor, "patch", stream, values, error);
}

bool wire_is_ack(const json_t *editor, const struct mock_request *request, const json_t *values)
{
    const json_t *ack = json_object_get(editor, "ack");
    const char *pattern = member_text(ack, "matches");
    char *id = json_to_text(json_object_get(values, "patch_id"));
    bool is_ack = mock_request_mentions(request, id) && fits_route(ack, request, values) &&
                  (!pattern || answer_matches(&(struct answer){.body = request->body}, pattern));
    free(id);
    return is_ack;
}
