/* curl's words, with NULs between: what is read can be sent, and reads back as itself. */
#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/drivers/form_body.h"
#include "harness/input/requests.h"
#include "runner/init/curl_command.h"
#include "tests/fuzz/fuzzers.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static struct pattern token = {.source = "^[-!#$%&'*+.^_`|~0-9A-Za-z]+$"};

/* No file is opened: each holds its own name, so that the fuzzer chooses its content. */
static bool read_name(const char *path, size_t limit, struct buffer *contents, struct error *error)
{
    buffer_printf(contents, "%s", path);
    return contents->size <= limit || error_set(error, "too large");
}

/* Releases `words`. */
static json_t *read_words(struct list *words)
{
    struct error error = {""};
    list_append(words, NULL);
    json_t *request = curl_command_read((char **)words->items, read_name, &error);
    REQUIRE(request || *error.text);
    list_release(words, free);
    return request;
}

static void add_header(struct list *words, const char *name, const json_t *value)
{
    const char *text = json_string_value(value);
    if (text)
        list_append(words, text_format(*text ? "--header=%s: %s" : "--header=%s;%s", name, text));
    else if (!json_array_size(value))
        list_append(words, text_format("--header=%s:", name));
    for (size_t i = 0; i < json_array_size(value); i++)
        add_header(words, name, json_array_get(value, i));
}

/* Writes the request as a command, and reads that. */
static json_t *read_again(const json_t *request)
{
    struct list words = {0};
    const char *name;
    json_t *value;
    list_append(&words, text_copy("curl"));
    list_append(&words, text_format("--request=%s", member_text(request, "method")));
    list_append(&words, text_copy("localhost"));
    json_object_foreach (json_object_get(request, "headers"), name, value)
        add_header(&words, name, value);
    struct buffer body = {0};
    form_write_urlencoded(&body, json_object_get(request, "form"));
    const json_t *json = json_object_get(request, "json");
    char *text = json ? json_dump_exact(json, 0) : NULL;
    if (json)
        list_append(&words, text_format("--json=%s", text));
    else if (body.size || member_text(request, "body"))
        list_append(&words,
                    text_format("--data-raw=%s", member_text_or(request, "body", body.data)));
    free(text);
    buffer_release(&body);
    return read_words(&words);
}

static void check_reads_back(const json_t *request)
{
    json_t *headers = json_object_get(request, "headers");
    if (headers_ask_for_multipart(headers))
        return;
    json_t *again = read_again(request);
    REQUIRE(again);
    static const char *const parts[] = {"method", "form", "body"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        REQUIRE(!json_object_get(request, parts[i]) ||
                json_equal(json_object_get(request, parts[i]), json_object_get(again, parts[i])));
    REQUIRE(!json_object_get(request, "json") == !json_object_get(again, "json"));
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value)
        REQUIRE(json_equal(value, json_object_get(json_object_get(again, "headers"), name)));
    json_decref(again);
}

static void check_can_be_sent(const json_t *request)
{
    REQUIRE(pattern_find(&token, member_text(request, "method"), 0, NULL));
    REQUIRE(text_starts(member_text(request, "path"), "/"));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(request, "headers"), name, value) {
        REQUIRE(pattern_find(&token, name, 0, NULL));
        REQUIRE(json_is_array(value) || !strpbrk(json_string_value(value), "\r\n"));
        for (size_t i = 0; i < json_array_size(value); i++)
            REQUIRE(!strpbrk(json_string_value(json_array_get(value, i)), "\r\n"));
    }
    const char *bodies[] = {"json", "form", "body"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        count += json_object_get(request, bodies[i]) != NULL;
    REQUIRE(count <= 1);
}

static int decoded_size(const char *text)
{
    int size = 0;
    curl_free(must(curl_easy_unescape(NULL, text, 0, &size)));
    return size;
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
    form_write_urlencoded(&joined, json_object_get(request, "form"));
    REQUIRE(!joined.size || decoded_size(joined.data) == decoded_size(data));
    buffer_release(&joined);
    json_decref(request);
}

void fuzz_curl(const struct buffer *input)
{
    const char *start = buffer_text(input);
    struct list words = {0};
    const char *last = start;
    list_append(&words, text_copy("curl"));
    for (const char *word = start; word < start + input->size; word += strlen(word) + 1)
        list_append(&words, text_copy(last = word));
    json_t *request = read_words(&words);
    if (request) {
        check_can_be_sent(request);
        check_reads_back(request);
    }
    json_decref(request);
    check_nothing_is_lost(last);
}
