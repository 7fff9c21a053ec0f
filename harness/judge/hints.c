#include "harness/judge/hints.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/request.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_PHRASE = 60, SHORTEST_PHRASE = 4, LONGEST_LIST = 400 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* As an item of a list in YAML's flow style. */
static void add_word(struct buffer *line, const char *word)
{
    json_auto_t *string = json_from_text(word);
    bool is_plain = *word == '/' && !word[strspn(word, LETTERS "0123456789/_-.~")];
    char *quoted = is_plain ? NULL : must(json_dumps(string, JSON_ENCODE_ANY));
    buffer_printf(line, "%s", is_plain ? word : quoted);
    free(quoted);
}

/* A text with digits in it is likely to hold the key or a time, and so to be new each time. */
static bool is_fixed_phrase(const char *text)
{
    return text && *text && strlen(text) <= LONGEST_PHRASE && !strpbrk(text, "0123456789");
}

/* Adds a condition that tells the answer from others with its status, if its body gives one. */
static bool add_condition(struct buffer *matcher, const struct answer *answer)
{
    static const char *const pointers[] = {
        "/code",  "/error/code",    "/error",   "/result/structuredContent/error/code",
        "/title", "/error/message", "/message", "/detail"};
    json_auto_t *body = answer_json(answer);
    for (size_t i = 0; i < COUNT_OF(pointers); i++) {
        const char *phrase = json_string_value(json_at(body, pointers[i]));
        if (is_fixed_phrase(phrase)) {
            buffer_printf(matcher, ", equals: {%s: ", pointers[i]);
            add_word(matcher, phrase);
            buffer_printf(matcher, "}");
            return true;
        }
    }
    const char *text = buffer_text(&answer->body);
    size_t length = body ? 0 : strspn(text, LETTERS " -_");
    /* The last word goes unless the sentence ends there: it may be the start of the key. */
    while (length &&
           (length > LONGEST_PHRASE || !strchr(" .:,\n", text[length]) || text[length - 1] == ' '))
        length--;
    if (length >= SHORTEST_PHRASE)
        buffer_printf(matcher, ", matches: \"%.*s\"", (int)length, text);
    return length >= SHORTEST_PHRASE;
}

static bool says_busy(int status)
{
    return status == 408 || status == 429 || status == 503;
}

char *hint_to_declare(const char *class, const struct answer *answer)
{
    int status = answer->status;
    if (answer->is_command || !status)
        return NULL;
    struct buffer matcher = {0}, lines = {0};
    buffer_printf(&matcher, "status: %d", status);
    /* These say "wait" by themselves. Any other status is also given for other reasons. */
    bool is_telling = says_busy(status) || status == 423 || status == 425;
    bool is_told_apart = is_telling || add_condition(&matcher, answer);
    if (is_told_apart || status / 100 != 2)
        buffer_printf(&lines, "answers: {%s: {%s}}", class, matcher.data);
    if (lines.size && text_is(class, "reused"))
        buffer_printf(&lines, "   # if that answer is intended");
    if (lines.size && text_is(class, "in_flight"))
        buffer_printf(&lines, "   # if that is how a duplicate is told to wait");
    if (says_busy(status) && text_is(class, "in_flight"))
        buffer_printf(
            &lines, "\nanswers: {retryable: {%s}}   # or if any request may be told so, when busy",
            matcher.data);
    if (says_busy(status) && text_is(class, "retryable"))
        buffer_printf(&lines, "\n" RATE_LIMIT_HINT);
    buffer_release(&matcher);
    return lines.data;
}

char *hint_to_ignore(const json_t *settings, const struct answer *first,
                     const struct answer *replay)
{
    struct difference difference = answers_difference(settings, first, replay);
    /* `ignore` replaces the profile's list, so what is ignored already must be named again. */
    const json_t *ignored = json_object_get(settings, "ignore");
    json_auto_t *parts = ignored ? json_deep_copy(ignored) : json_array();
    bool has_other_status =
        first->status != replay->status || first->exit_status != replay->exit_status;
    if (has_other_status && !json_has_text(parts, "status"))
        json_array_append_new(parts, json_string("status"));
    json_array_extend(parts, difference.pointers);
    bool are_all_named = json_array_size(difference.pointers) == difference.count;
    bool has_other_body = difference.count;
    difference_release(&difference);
    if (json_object_get(settings, "same") && has_other_body)
        return NULL; /* the target itself says that this part must repeat */

    struct buffer list = {0};
    size_t index;
    const json_t *part;
    json_array_foreach (parts, index, part) {
        buffer_printf(&list, "%s", index ? ", " : "");
        if (text_is(json_string_value(part), "status"))
            buffer_printf(&list, "status");
        else
            add_word(&list, json_string_value(part));
    }
    char *line =
        are_all_named && list.size <= LONGEST_LIST
            ? text_format("ignore: [%s]   # if a replay is meant to %s", buffer_text(&list),
                          has_other_body ? "render that afresh" : "have another status")
            : text_copy("same: none   # if a replay is meant to be any success");
    buffer_release(&list);
    return line;
}

char *hint_to_ignore_field(const char *field)
{
    if (!field)
        return NULL;
    struct buffer line = {0};
    buffer_printf(&line, "ignored_fields: [");
    add_word(&line, field);
    buffer_printf(&line, "]   # if a retry is meant to be free to change it");
    return buffer_take(&line);
}

static bool mentions(const char *text, const char *word)
{
    return text && strcasestr(text, word);
}

static bool wants_login(const struct answer *answer)
{
    const char *location = answer_header(answer, "Location");
    return answer->status == 401 || answer->status == 403 || mentions(location, "login") ||
           mentions(location, "signin") || mentions(location, "sign_in");
}

/* A framework turns a request away with a page, before the application has seen it. */
static bool doubts_host(const struct answer *answer)
{
    const char *body = buffer_text(&answer->body);
    bool is_page = mentions(body, "<html") && !mentions(body, "idempoten");
    return (is_page && answer->status == 400) || answer->status == 421 ||
           (answer->status == 403 && mentions(body, "blocked host"));
}

/* A server that cannot read the key says so, or says nothing. */
static char *hint_for_refusal(const json_t *settings, const struct answer *answer)
{
    struct key_carrier key = key_carrier_from_json(json_object_get(settings, "key"));
    const char *body = buffer_text(&answer->body);
    bool blames_key = mentions(body, "idempoten") || mentions(body, "key");
    if (key.quoted && (blames_key || !*body))
        return text_copy("key: {quoted: false}   # if the key must not be in quotes");
    if (!blames_key)
        return text_copy("write: {json: {FIELD: VALUE}}   # with what that answer asks for");
    if (!key.header)
        return text_copy("key: {header: NAME}   # if the server looks for the key elsewhere");
    return text_format("key: {header: NAME}   # if the server does not look for it in %s\n"
                       "key: {quoted: true}   # or if it must be in quotes",
                       key.header);
}

char *hint_for_failed_write(const json_t *settings, const struct answer *answer)
{
    int status = answer->status;
    enum meaning meaning = answer_meaning(settings, answer);
    if (meaning == MEANS_RETRYABLE || status == 429)
        return text_copy(RATE_LIMIT_HINT);
    /* No setting mends an error or a silence. The server's log says what is wrong. */
    if (answer->is_command || meaning == MEANS_ERROR || meaning == MEANS_NOTHING)
        return NULL;
    if (doubts_host(answer))
        return text_copy("write: {headers: {Host: NAME}}   # if the server allows only some hosts");
    if (status == 403 && mentions(buffer_text(&answer->body), "csrf"))
        return text_copy("write: {headers: {Cookie: COOKIE, X-CSRFToken: TOKEN}}   "
                         "# as the server's CSRF check names them");
    if (wants_login(answer))
        return text_format("setup: {request: POST /login, capture: {token: /token}}   "
                           "# if the %d asks for a login",
                           status);
    if (status == 404 || status == 405)
        return text_copy("write: {request: METHOD /PATH}   # a route that the server has");
    if (status == 415)
        return text_copy("write: {headers: {Content-Type: TYPE}}   # one that the server takes");
    if (status >= 400 || answer->is_failed_call)
        return answer->is_rpc ? NULL : hint_for_refusal(settings, answer);
    /* A 2xx that is no success by the target's own word has its error in the body. */
    if (dialect_names_status(settings, "success", status))
        return NULL;
    return text_format("answers: {success: {status: %d}}   # if that answer is its success",
                       status);
}
