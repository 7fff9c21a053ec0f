#include "harness/judge/journal.h"

#include "harness/base/json.h"

#include <stdlib.h>

void journal_init(struct journal *journal)
{
    *journal = (struct journal){.timeline = json_array(), .findings = json_array()};
}

void journal_release(struct journal *journal)
{
    json_decref(journal->timeline);
    json_decref(journal->findings);
    free(journal->doubt);
    free(journal->skip);
}

/* The subject's own bytes are often among the arguments, so they need not be UTF-8. */
static json_t *formatted(const char *format, va_list arguments)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    json_t *string = json_from_bytes(buffer_text(&text), text.size);
    buffer_release(&text);
    return string;
}

void journal_add(struct journal *journal, const char *actor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(journal->timeline, json_pack("{ss*so}", "actor", actor, "text",
                                                       formatted(format, arguments)));
    va_end(arguments);
}

void journal_set(struct journal *journal, const char *column, const char *format, ...)
{
    json_t *line = json_array_get(journal->timeline, json_array_size(journal->timeline) - 1);
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(line, column, formatted(format, arguments));
    va_end(arguments);
}

bool journal_find(struct journal *journal, const char *rule, const char *format, ...)
{
    for (size_t i = 0; i < json_array_size(journal->findings); i++)
        if (member_is(json_array_get(journal->findings, i), "rule", rule))
            return false;
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(journal->findings, json_pack("{sssosisO}", "rule", rule, "message",
                                                       formatted(format, arguments), "trials", 1,
                                                       "timeline", journal->timeline));
    va_end(arguments);
    return false;
}

static void set_once(char **reason, const char *format, va_list arguments)
{
    if (*reason)
        return;
    struct buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    *reason = buffer_take(&text);
}

bool journal_doubt(struct journal *journal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_once(&journal->doubt, format, arguments);
    va_end(arguments);
    return false;
}

bool journal_skip(struct journal *journal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_once(&journal->skip, format, arguments);
    va_end(arguments);
    return false;
}
