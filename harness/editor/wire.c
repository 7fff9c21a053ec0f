#include "harness/editor/wire.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/exchange.h"
#include "harness/input/template.h"

#include <stdlib.h>
#include <string.h>

/* A route without a query string fits a request with any query string. */
static bool fits_route(const struct editor_route *route, const struct mock_request *request,
                       const json_t *values)
{
    struct error ignored;
    char *path = template_fill(route->path, values, LANDS_URL, &ignored);
    bool fits = path && text_is(route->method, request->method) &&
                text_starts(request->path, path) && strchr("?", request->path[strlen(path)]);
    free(path);
    return fits;
}

/* The caller frees. */
static char *fill_data(const struct editor_message *message, const json_t *values,
                       struct error *error)
{
    if (message->text)
        return template_fill(message->text, values, LANDS_PLAIN, error);
    json_t *filled = template_fill_json(message->json, values, error);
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

static bool send_message(const struct editor_settings *editor, const struct editor_message *message,
                         struct mock_request *stream, const json_t *values, struct error *error)
{
    char *data = fill_data(message, values, error);
    if (!data)
        return false;
    struct buffer out = {0};
    if (editor->streams_lines)
        buffer_printf(&out, "%s", data);
    else
        write_event(&out, message->event, data);
    buffer_printf(&out, "\n");
    mock_send(stream, buffer_text(&out));
    buffer_release(&out);
    free(data);
    return true;
}

bool wire_accept(const struct editor_settings *editor, struct mock_request *request)
{
    if (!fits_route(&editor->connect, request, NULL))
        return false;
    bool is_lines = editor->streams_lines;
    json_t *headers =
        json_pack("{ss}", "Content-Type", is_lines ? "application/x-ndjson" : "text/event-stream");
    mock_stream(request, 200, headers);
    json_decref(headers);
    struct error ignored; /* its placeholders were checked as the target was read */
    if (editor->hello.text || editor->hello.json)
        send_message(editor, &editor->hello, request, NULL, &ignored);
    return true;
}

/* The patch's placeholders, as a new object. */
static json_t *placeholders_of(const struct patch_content *patch)
{
    return json_pack("{sOsO}", "patch_id", patch->id, "marker", patch->marker);
}

bool wire_send_patch(const struct editor_settings *editor, struct mock_request *stream,
                     const struct patch_content *patch, struct error *error)
{
    json_t *values = placeholders_of(patch);
    bool sent = send_message(editor, &editor->patch, stream, values, error);
    json_decref(values);
    return sent;
}

bool wire_is_ack(const struct editor_settings *editor, const struct mock_request *request,
                 const struct patch_content *patch)
{
    const char *pattern = editor->ack.matches;
    json_t *values = placeholders_of(patch);
    char *id = json_to_text(patch->id);
    bool is_ack = mock_request_mentions(request, id) &&
                  fits_route(&editor->ack.route, request, values) &&
                  (!pattern || answer_matches(&(struct answer){.body = request->body}, pattern));
    free(id);
    json_decref(values);
    return is_ack;
}
