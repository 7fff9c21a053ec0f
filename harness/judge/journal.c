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

bool journal_remark(struct journal *journal, enum code code, const char *format, ...)
{
    struct remark remark;
    va_list arguments;
    va_start(arguments, format);
    char *reason = text_vformat(format, arguments);
    va_end(arguments);
    remark_set(&remark, code, NULL, "%s", reason);
    remark_add(&journal->remark, &remark);
    free(reason);
    return false;
}
