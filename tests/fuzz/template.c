/* A template, a NUL and a value: placeholders are a regular expression's, and values land once. */
#include "harness/input/template.h"
#include "harness/base/memory.h"
#include "tests/fuzz/fuzzers.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static struct pattern grammar = {.source = "\\{\\{ *([A-Za-z_][A-Za-z0-9_.-]*) *\\}\\}"};

/* Finds the first whose name is short enough. */
static bool find_slowly(const char *text, struct placeholder *found)
{
    for (regmatch_t at[2]; pattern_find(&grammar, text, COUNT_OF(at), at); text += at[0].rm_eo) {
        size_t size = (size_t)(at[1].rm_eo - at[1].rm_so);
        if (size < sizeof found->name) {
            *found = (struct placeholder){.start = text + at[0].rm_so, .end = text + at[0].rm_eo};
            memcpy(found->name, text + at[1].rm_so, size);
            return true;
        }
    }
    return false;
}

/* `text` in place of each placeholder, whose names are added to `values`. The caller frees. */
static char *fill_slowly(const char *template, const char *text, json_t *values, const char *value)
{
    struct buffer filled = {0};
    for (struct placeholder found; find_slowly(template, &found); template = found.end) {
        buffer_printf(&filled, "%.*s%s", (int)(found.start - template), template, text);
        json_object_set_new(values, found.name, json_string_nocheck(value));
    }
    buffer_printf(&filled, "%s", template);
    return buffer_take(&filled);
}

static void check_landing(const char *template, const char *value, enum landing landing,
                          const char *landed)
{
    struct error error;
    json_t *values = json_object();
    char *expected = fill_slowly(template, landed, values, value);
    char *filled = template_fill(template, values, landing, &error);
    bool is_refused = landing == LANDS_HEADER && strpbrk(value, "\r\n") && json_object_size(values);
    REQUIRE(is_refused ? !filled : text_is(filled, expected));
    free(filled);
    free(expected);
    json_decref(values);
}

static void check_json(const char *template, const char *value)
{
    struct error error;
    json_t *values = json_object();
    char *text = fill_slowly(template, value, values, value);
    json_t *tree = json_pack("{s[s]}", template, template);
    json_t *expected = json_pack("{s[s]}", text, text);
    json_t *filled = template_fill_json(tree, values, &error);
    REQUIRE(json_equal(filled, expected));
    const char *name;
    json_t *each;
    json_object_foreach (values, name, each)
        REQUIRE(template_uses(tree, name));
    REQUIRE(json_object_size(values) || !template_uses(tree, "a"));
    json_decref(filled);
    json_decref(expected);
    json_decref(tree);
    json_decref(values);
    free(text);
}

void fuzz_template(const struct buffer *input)
{
    const char *template = buffer_text(input);
    const char *value = fuzz_second_text(input);
    char *encoded = must(curl_easy_escape(NULL, value, 0));
    check_landing(template, value, LANDS_PLAIN, value);
    check_landing(template, value, LANDS_HEADER, value);
    check_landing(template, value, LANDS_URL, encoded);
    if (text_is_utf8(template) && text_is_utf8(value))
        check_json(template, value);
    curl_free(encoded);
}
