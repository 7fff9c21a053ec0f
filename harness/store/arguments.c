#include "harness/store/arguments.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/store/wire.h"

#include <limits.h>

enum { LARGE_BODY_SIZE = 1 << 20 };

json_t *step_key(const json_t *step, const char *salt)
{
    struct buffer name = {0};
    buffer_printf(&name, "%s", salt);
    for (json_int_t left = member_integer(step, "padding"); left > 0; left--)
        buffer_add(&name, "x", 1);
    buffer_printf(&name, "%s", member_text_or(step, "key", "K"));
    char *workspace = text_format("%s%s", salt, member_text_or(step, "workspace", "acme"));
    json_t *key = key_to_json(
        &(struct idemrig_key){workspace, member_text_or(step, "user", "ada"), name.data});
    free(workspace);
    buffer_release(&name);
    return key;
}

json_t *step_request_hash(const json_t *step)
{
    return json_sprintf("%064llx",
                        member_integer(step, "request") ? member_integer(step, "request") : 1);
}

static void add_body(struct buffer *body, const char *shape, const char *actor)
{
    if (text_is(shape, "empty"))
        return;
    buffer_printf(body, "{\"by\": \"%s\", \"price\": 1.10}", actor);
    if (text_is(shape, "binary"))
        for (int byte = 0; byte <= UCHAR_MAX; byte++)
            buffer_add(body, &(unsigned char){(unsigned char)byte}, 1);
    while (text_is(shape, "large") && body->size < LARGE_BODY_SIZE)
        buffer_printf(body, " %zu", body->size);
}

json_t *step_answer(const json_t *step, const char *actor)
{
    const char *shape = member_text_or(step, "answer", "plain");
    bool is_empty = text_is(shape, "empty");
    struct buffer body = {0};
    add_body(&body, shape, actor);
    char *headers =
        is_empty ? text_copy("") : text_format("Location: /%s\r\nETag: \"é\"\r\n", actor);
    json_t *answer = answer_to_json(
        &(struct idemrig_answer){is_empty ? 204 : 201, headers, body.data, body.size});
    free(headers);
    buffer_release(&body);
    return answer;
}

json_t *actor_note(const char *actor)
{
    return json_sprintf("handed on by '%s' → no word since", actor);
}

json_t *step_describe(const json_t *step, const char *verb)
{
    static const char *const shown[] = {"workspace", "user",  "key",   "padding",
                                        "request",   "token", "answer"};
    struct buffer words = {0};
    buffer_printf(&words, "%s", verb);
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        const json_t *value = json_object_get(step, shown[i]);
        char *text = value ? json_to_text(value) : NULL;
        if (text)
            buffer_printf(&words, "  %s %s", shown[i], text);
        free(text);
    }
    json_t *description = json_string(words.data);
    buffer_release(&words);
    return description;
}
