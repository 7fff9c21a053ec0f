#include "harness/trial/outside.h"

#include "harness/base/json.h"
#include "harness/trial/send.h"
#include "harness/world/guard.h"

#include <stdlib.h>
#include <string.h>

enum { WRITES = 3 };

bool outside_explain(const struct executor *executor, const struct error *error, struct remark *why)
{
    const struct refusal *refusal = guard_verdict(executor->loop);
    enum code code = CODE_DOWN;
    if (refusal)
        code = refusal->kind == REFUSED_DATA ? CODE_OUTSIDE_DATA : CODE_OUTSIDE_ADDRESS;
    return remark_set(why, code, NULL, "%s", error->text);
}

bool outside_may_explain(const struct executor *executor, const char *trouble, struct remark *why)
{
    const struct refusal *refusal = list_last(guard_refused_addresses(executor->loop));
    if (guard_verdict(executor->loop) || (!refusal && !guard_blind_note(executor->loop)))
        return false;
    if (refusal)
        remark_set(why, CODE_OUTSIDE_ADDRESS, refusal->advice, "%s.\nAfter that, %s",
                   refusal->reason, trouble);
    else
        remark_set(why, why->code, why->advice, "%s\n%s", trouble,
                   guard_blind_note(executor->loop));
    return true;
}

/* Background work may happen to try during one write, but hardly during each of several. */
static bool is_tried_by_writes(struct executor *executor, const struct refusal *refusal)
{
    bool is_tried = true;
    for (int i = 0; i < WRITES && is_tried; i++) {
        struct trial trial;
        bool began = trial_begin(&trial, executor, 1, true);
        int before = refusal->count;
        is_tried = began && trial_send(&trial, &(struct send_options){.unobserved = true}) &&
                   refusal->count > before;
        trial_release(&trial);
    }
    return is_tried;
}

bool outside_is_not_needed(struct executor *executor, struct remark *why)
{
    list_foreach (struct refusal, refusal, guard_refused_addresses(executor->loop))
        if (is_tried_by_writes(executor, refusal))
            return remark_set(why, CODE_OUTSIDE_ADDRESS, refusal->advice,
                              "%s. Each write tries it, so part of a write would go unchecked",
                              refusal->reason);
    return true;
}

void outside_note_refusals(struct executor *executor)
{
    list_foreach (struct refusal, refusal, guard_refused_addresses(executor->loop)) {

        const char *allowing = strrchr(refusal->advice, '\n');
        allowing = allowing ? allowing + 1 : refusal->advice;
        const char *comment = strstr(allowing, "   #");
        char *note =
            text_format("%s. This would allow it: %.*s", refusal->reason,
                        (int)(comment ? (size_t)(comment - allowing) : strlen(allowing)), allowing);
        if (!executor->facts.refusals)
            executor->facts.refusals = json_object();
        json_object_set_new(executor->facts.refusals, refusal->subject, json_from_text(note));
        free(note);
    }
}
