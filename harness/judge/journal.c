#include "harness/judge/journal.h"

#include "harness/base/memory.h"

#include <stdlib.h>

void journal_init(struct journal *journal)
{
    *journal = (struct journal){.circumstances = json_object()};
}

void journal_release(struct journal *journal)
{
    timeline_release(&journal->timeline);
    list_foreach (struct journal_finding, finding, &journal->findings) {
        free(finding->message);
        json_decref(finding->evidence);
    }
    json_decref(journal->circumstances);
    list_release(&journal->findings, free);
    json_decref(journal->expectations);
}

void journal_add(struct journal *journal, const char *actor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    timeline_add(&journal->timeline, actor, format, arguments);
    va_end(arguments);
}

void journal_set(struct journal *journal, enum column column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    timeline_set(&journal->timeline, column, text);
    free(text);
}

bool journal_find(struct journal *journal, enum rule rule, enum symptom symptom, const char *format,
                  ...)
{
    list_foreach (struct journal_finding, earlier, &journal->findings)
        if (earlier->rule == rule)
            return false;
    struct journal_finding *finding = allocate(sizeof *finding);
    va_list arguments;
    va_start(arguments, format);
    *finding = (struct journal_finding){rule, text_vformat(format, arguments),
                                        json_deep_copy(journal->circumstances)};
    va_end(arguments);
    evidence_add(finding->evidence, FACET_SYMPTOM, symptom_name(symptom));
    list_append(&journal->findings, finding);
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
