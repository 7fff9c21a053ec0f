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
    json_decref(journal->expectations);
    free(journal->doubt);
    free(journal->skip);
}

void journal_add(struct journal *journal, const char *actor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(journal->timeline, json_pack("{ss*so}", "actor", actor, "text",
                                                       json_from_format(format, arguments)));
    va_end(arguments);
}

void journal_set(struct journal *journal, const char *column, const char *format, ...)
{
    json_t *line = json_array_get(journal->timeline, json_array_size(journal->timeline) - 1);
    va_list arguments;
    va_start(arguments, format);
    json_object_set_new(line, column, json_from_format(format, arguments));
    va_end(arguments);
}

bool journal_find(struct journal *journal, const char *rule, const char *format, ...)
{
    if (json_find_where(journal->findings, "rule", rule))
        return false;
    va_list arguments;
    va_start(arguments, format);
    json_array_append_new(journal->findings, json_pack("{sssosisO}", "rule", rule, "message",
                                                       json_from_format(format, arguments),
                                                       "trials", 1, "timeline", journal->timeline));
    va_end(arguments);
    return false;
}

static void set_once(char **reason, const char *format, va_list arguments)
{
    if (!*reason)
        *reason = text_vformat(format, arguments);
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
