#include "mutants/tap.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "mutants/status.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t"

/* The rest of a longer line is dropped. */
enum { LONGEST_LINE = 1 << 16, SUBTEST_INDENT = 4 };

/* What cmocka says when it has caught a fatal signal. */
static const char cmocka_crash[] = "Test failed with exception";

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static bool ends_word(char letter)
{
    return !letter || isblank((unsigned char)letter);
}

/* What follows `word` and its blanks, or NULL if the text does not start with that whole word. */
static const char *after_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    return text_starts(text, word) && ends_word(text[size]) ? skip_blanks(text + size) : NULL;
}

static bool starts_in_any_case(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* Moves past the digits. The bound keeps a sum of plans from wrapping round. */
static size_t take_number(const char **text)
{
    size_t number = 0;
    for (; isdigit((unsigned char)**text); ++*text) {
        number = number * 10 + (size_t)(**text - '0');
        number = number > INT_MAX ? INT_MAX : number;
    }
    return number;
}

static bool is_escape(const char *text)
{
    return text[0] == '\\' && (text[1] == '\\' || text[1] == '#');
}

/* A new string, without blanks at its end. */
static json_t *unescape(const char *text, size_t size)
{
    while (size && isblank((unsigned char)text[size - 1]))
        size--;
    struct buffer plain = {0};
    buffer_add(&plain, text, size);
    size_t kept = 0;
    for (size_t at = 0; at < size; at++) {
        at += is_escape(plain.data + at);
        plain.data[kept++] = plain.data[at];
    }
    json_t *string = json_from_bytes(buffer_text(&plain), kept);
    buffer_release(&plain);
    return string;
}

/* If a directive follows the `#` at `hash`, its reason. Otherwise NULL. */
static const char *read_directive(const char *hash)
{
    const char *word = skip_blanks(hash + 1);
    bool is_known = starts_in_any_case(word, "SKIP") || starts_in_any_case(word, "TODO");
    return is_known ? skip_blanks(word + strcspn(word, BLANKS)) : NULL;
}

/*
 * A name ends where a comment or a directive begins. A comment's `#` has a blank on both sides, and
 * a directive's on at least one. So "issue #12", "C# mode" and "page#skip" are whole names.
 */
static const char *find_end_of_name(const char *name)
{
    const char *at = name;
    for (; *at; at += is_escape(at) ? 2 : 1) {
        if (*at != '#')
            continue;
        bool blank_before = at == name || ends_word(at[-1]), blank_after = ends_word(at[1]);
        if (read_directive(at) ? blank_before || blank_after : blank_before && blank_after)
            break;
    }
    return at;
}

/* Files the result, which it steals, under a name that no earlier test has. */
static void file_result(struct tap *tap, const char *name, size_t size, json_t *result)
{
    json_t *plain = unescape(name, size);
    if (!json_string_length(plain)) {
        json_decref(plain);
        plain = json_sprintf("test %zu", json_object_size(tap->tests) + 1);
    }
    const char *text = json_string_value(plain);
    json_t *id = json_incref(plain);
    while (json_object_get(tap->tests, json_string_value(id))) {
        json_int_t repeats = member_integer(tap->repeats, text) + 1;
        json_object_set_new(tap->repeats, text, json_integer(repeats));
        json_decref(id);
        id = json_sprintf("%s (%lld)", text, repeats + 1);
    }
    json_object_set_new(tap->tests, json_string_value(id), result);
    json_decref(id);
    json_decref(plain);
}

/* Nothing more is to be learned about the latest test. */
static void close_test(struct tap *tap)
{
    tap->unexplained = NULL;
    tap->is_over |= tap->stops_at_failure && tap->has_failure;
}

/* Steals `why`. */
static void abandon(struct tap *tap, char *why)
{
    tap->abandonment = why;
    tap->is_over = true;
}

/* `rest` follows "ok". */
static void add_test(struct tap *tap, const char *rest, bool ok)
{
    const char *after_number = rest;
    size_t number = take_number(&after_number);
    if (ends_word(*after_number) || *after_number == '#') {
        rest = skip_blanks(after_number);
        tap->largest_number = number > tap->largest_number ? number : tap->largest_number;
    }
    const char *name = after_word(rest, "-") ? after_word(rest, "-") : rest;
    const char *end = find_end_of_name(name);
    const char *excuse = *end ? read_directive(end) : NULL;
    enum verdict verdict = excuse ? VERDICT_SKIP : ok ? VERDICT_PASS : VERDICT_FAIL;
    json_t *result =
        json_pack("{s:s, s:o}", "verdict", verdict_name(verdict), "reason",
                  excuse ? unescape(excuse, strlen(excuse)) : json_string(ok ? "" : "not ok"));
    if (excuse && end == name) /* cmocka names a skipped test after the directive */
        file_result(tap, excuse, strlen(excuse), result);
    else
        file_result(tap, name, (size_t)(end - name), result);
    if (verdict == VERDICT_FAIL) {
        detection_set(result, STATUS_KILLED);
        tap->has_failure = true;
        tap->unexplained = result;
    }
}

static void read_test(struct tap *tap, const char *rest, bool ok)
{
    close_test(tap);
    if (tap->is_over)
        return;
    if (json_object_size(tap->tests) < TAP_MOST_TESTS)
        add_test(tap, rest, ok);
    else
        abandon(tap, text_format("the tests printed more than %d results", TAP_MOST_TESTS));
}

static void read_plan(struct tap *tap, const char *count)
{
    const char *rest = count;
    size_t planned = take_number(&rest);
    if (rest == count || (!ends_word(*rest) && *rest != '#'))
        return;
    tap->planned += planned;
    tap->largest_plan = planned > tap->largest_plan ? planned : tap->largest_plan;
    close_test(tap);
}

static void read_bail_out(struct tap *tap, const char *line)
{
    json_t *words = unescape(line, strlen(line));
    abandon(tap, text_copy(json_string_value(words)));
    json_decref(words);
}

/* The first that is said of a failed test becomes its reason. */
static void explain(struct tap *tap, const char *text)
{
    if (!tap->unexplained || !*text)
        return;
    json_object_set_new(tap->unexplained, "reason", json_from_text(text));
    if (strstr(text, cmocka_crash))
        detection_set(tap->unexplained, STATUS_CRASHED);
    close_test(tap);
}

static void read_comment(struct tap *tap, const char *text)
{
    if (after_word(text, "Subtest") || text_starts(text, "Subtest:"))
        close_test(tap);
    else
        explain(tap, text);
}

/* The specification names no fields. Most producers say "message", and Node's says "error". */
static void read_yaml(struct tap *tap, const char *text, size_t indent)
{
    if (tap->yaml_explains) {
        explain(tap, text);
        return;
    }
    if (indent != tap->yaml_indent)
        return;
    const char *value = after_word(text, "message:");
    value = value ? value : after_word(text, "error:");
    if (value && (*value == '|' || *value == '>'))
        tap->yaml_explains = true;
    else if (value)
        explain(tap, value);
}

/* Whether the line belongs to a YAML block. One that is never closed ends with its indentation. */
static bool take_yaml(struct tap *tap, const char *text, size_t indent)
{
    if (tap->yaml_indent && indent >= tap->yaml_indent) {
        if (indent == tap->yaml_indent && after_word(text, "...")) {
            tap->yaml_indent = 0;
            close_test(tap);
        } else {
            read_yaml(tap, text, indent);
        }
        return true;
    }
    tap->yaml_indent = after_word(text, "---") ? indent : 0;
    tap->yaml_explains = false;
    return tap->yaml_indent;
}

static void read_line(struct tap *tap, const char *line)
{
    const char *text = skip_blanks(line), *rest;
    size_t indent = (size_t)(text - line);
    if (!*text || take_yaml(tap, text, indent))
        return;
    if (indent % SUBTEST_INDENT == 0 && starts_in_any_case(text, "Bail out!"))
        read_bail_out(tap, text);
    else if (*text == '#')
        read_comment(tap, text + strspn(text, "#" BLANKS));
    else if ((rest = after_word(line, "ok")) || (rest = after_word(line, "not ok")))
        read_test(tap, rest, *line == 'o');
    else if (text_starts(line, "1.."))
        read_plan(tap, line + strlen("1.."));
    else if (after_word(text, "ok") || after_word(text, "not ok"))
        close_test(tap); /* what follows is about this test of a subtest */
}

struct tap tap_start(bool stops_at_failure)
{
    return (struct tap){
        .tests = json_object(), .repeats = json_object(), .stops_at_failure = stops_at_failure};
}

void tap_release(struct tap *tap)
{
    json_decref(tap->tests);
    json_decref(tap->repeats);
    buffer_release(&tap->line);
    free(tap->abandonment);
}

void tap_end(struct tap *tap)
{
    if (tap->line.size && !tap->is_over)
        read_line(tap, tap->line.data);
    tap->line.size = 0;
}

void tap_add(struct tap *tap, const char *bytes, size_t size)
{
    for (size_t start = 0, end = 0; start < size && !tap->is_over; start = ++end) {
        while (end < size && bytes[end] != '\n' && bytes[end] != '\r')
            end++;
        size_t room = LONGEST_LINE - tap->line.size;
        buffer_add(&tap->line, bytes + start, end - start < room ? end - start : room);
        if (end < size)
            tap_end(tap);
    }
}

bool tap_keeps_plan(const struct tap *tap)
{
    return tap->planned == json_object_size(tap->tests) && tap->largest_number <= tap->largest_plan;
}
