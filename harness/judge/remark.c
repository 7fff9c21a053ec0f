#include "harness/judge/remark.h"

#include "harness/base/json.h"

#include <stdio.h>

static const char *const names[CODES] = {
    [CODE_NEEDS_SETTING] = "needs-setting",
    [CODE_RULED_OUT] = "ruled-out",
    [CODE_NO_WINDOW] = "no-window",
    [CODE_OTHER_DESIGN] = "other-design",
    [CODE_IN_MEMORY] = "in-memory",
    [CODE_BLOCKED] = "blocked",
    [CODE_NO_PTRACE] = "no-ptrace",
    [CODE_ATTACHED] = "attached",
    [CODE_UNREADABLE_PROCESS] = "unreadable-process",
    [CODE_LONE_INSTANCE] = "lone-instance",
    [CODE_MAPPED_STORE] = "mapped-store",
    [CODE_REAL_CLOCK] = "real-clock",
    [CODE_CERTIFICATE] = "certificate",
    [CODE_OUTSIDE_DATA] = "outside-data",
    [CODE_OUTSIDE_ADDRESS] = "outside-address",
    [CODE_CLOCK_UNREAD] = "clock-unread",
    [CODE_FAULT_MISSED] = "fault-missed",
    [CODE_NOT_REACHED] = "not-reached",
    [CODE_UNCONFIRMED] = "unconfirmed",
    [CODE_EFFECTS_UNSEEN] = "effects-unseen",
    [CODE_UNEXPECTED_ANSWER] = "unexpected-answer",
    [CODE_CALL_FAILED] = "call-failed",
    [CODE_HANG] = "hang",
    [CODE_DOWN] = "down",
    [CODE_BUDGET] = "budget",
    [CODE_NOT_RUN] = "not-run",
};

const char *code_name(enum code code)
{
    return names[code];
}

enum code code_named(const char *name)
{
    for (enum code code = CODE_NONE; code < CODES; code++)
        if (text_is(names[code], name))
            return code;
    return CODE_NONE;
}

bool code_is_skip(enum code code)
{
    return code != CODE_NONE && code < CODE_BLOCKED;
}

const char *code_verdict(enum code code)
{
    return code_is_skip(code) ? "skip" : code == CODE_BLOCKED ? "blocked" : "inconclusive";
}

bool remark_set(struct remark *remark, enum code code, const char *advice, const char *format, ...)
{
    /* The arguments may point into the remark that is being replaced. */
    struct remark made = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.reason.text, sizeof made.reason.text, format, arguments);
    va_end(arguments);
    snprintf(made.advice, sizeof made.advice, "%s", advice ? advice : "");
    *remark = made;
    return false;
}

bool remark_is_doubt(const struct remark *remark)
{
    return remark->code && !code_is_skip(remark->code);
}

void remark_add(struct remark *kept, const struct remark *another)
{
    if (!kept->code || (remark_is_doubt(another) && !remark_is_doubt(kept)))
        *kept = *another;
}

json_t *remark_to_json(const struct remark *remark)
{
    return json_pack("{sssoso}", "code", code_name(remark->code), "reason",
                     json_from_text(remark->reason.text), "advice", json_from_text(remark->advice));
}

struct remark remark_from_json(const json_t *object)
{
    struct remark remark;
    remark_set(&remark, code_named(member_text(object, "code")), member_text(object, "advice"),
               "%s", member_text_or(object, "reason", ""));
    return remark;
}
