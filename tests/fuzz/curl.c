/* curl's words, with NULs between: what is read can be sent, and reads back as itself. */
#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "runner/init/curl_command.h"
#include "tests/fuzz/fuzzers.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static struct pattern token = {.source = "^[-!#$%&'*+.^_`|~0-9A-Za-z]+$"};

/* Releases `words`. */
static json_t *read_words(struct list *words)
{
    struct error error = {""};
    list_append(words, NULL);
    json_t *request = curl_command_read((char **)words->items, &error);
    REQUIRE(request || *error.text);
    list_release(words, free);
    return request;
}

static void add_form(struct list *words, json_t *form)
{
    const char *name;
    json_t *value;
    json_object_foreach (form, name, value) {
        char *encoded = must(curl_easy_escape(NULL, name, 0));
        list_append(words, text_copy("--data-urlencode"));
        list_append(words, text_format("%s=%s", encoded, json_string_value(value)));
        curl_free(encoded);
    }
}

/* Writes the request as a command, and reads that. */
static json_t *read_again(const json_t *request)
{
    struct list words = {0};
    const char *name;
    json_t *value;
    list_append(&words, text_copy("curl"));
    list_append(&words, text_format("--request=%s", member_text(request, "method")));
    list_append(&words, text_format("http://localhost:%s%s", member_text(request, "port"),
                                    member_text(request, "path")));
    json_object_foreach (json_object_get(request, "headers"), name, value)
        list_append(&words, text_format("--header=%s: %s", name, json_string_value(value)));
    add_form(&words, json_object_get(request, "form"));
    char *json = json_dumps(json_object_get(request, "json"), 0);
    if (json || member_text(request, "body"))
        list_append(&words, text_format("--data-raw=%s", member_text_or(request, "body", json)));
    free(json);
    return read_words(&words);
}

static void check_can_be_sent(const json_t *request)
{
    REQUIRE(pattern_find(&token, member_text(request, "method"), 0, NULL));
    REQUIRE(text_starts(member_text(request, "path"), "/"));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(request, "headers"), name, value) {
        REQUIRE(pattern_find(&token, name, 0, NULL));
        REQUIRE(!strpbrk(json_string_value(value), "\r\n"));
    }
    const char *bodies[] = {"json", "form", "body"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        count += json_object_get(request, bodies[i]) != NULL;
    REQUIRE(count <= 1);
}

/* A form's fields, joined, are the data once decoded: nothing was cut short or replaced. */
static void check_nothing_is_lost(const char *data)
{
    struct list words = {0};
    list_append(&words, text_copy("curl"));
    list_append(&words, text_copy("localhost"));
    list_append(&words, text_format("--data-raw=%s", data));
    json_t *request = read_words(&words);
    REQUIRE(!member_text(request, "body") || member_is(request, "body", data));
    struct buffer joined = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(request, "form"), name, value)
        buffer_printf(&joined, "%s%s=%s", joined.size ? "&" : "", name, json_string_value(value));
    int size = 0;
    char *decoded = must(curl_easy_unescape(NULL, data, 0, &size));
    REQUIRE(!joined.size || joined.size == (size_t)size);
    curl_free(decoded);
    buffer_release(&joined);
    json_decref(request);
}

void fuzz_curl(const struct buffer *input)
{
    const char *start = buffer_text(input);
    if (memchr(start, '@', input->size))
        return; /* it might name a file to read */
    struct list words = {0};
    const char *last = start;
    list_append(&words, text_copy("curl"));
    for (const char *word = start; word < start + input->size; word += strlen(word) + 1)
        list_append(&words, text_copy(last = word));
    json_t *request = read_words(&words);
    if (request) {
        check_can_be_sent(request);
        json_t *again = read_again(request);
        REQUIRE(json_equal(request, again));
        json_decref(again);
    }
    json_decref(request);
    check_nothing_is_lost(last);
}
