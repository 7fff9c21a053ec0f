#include "harness/supervisor/step.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <errno.h>
#include <string.h>

/* Locks and removals do not fail on a working system, and correct servers wedge if they do. */
static const struct {
    const char *name;
    int error;
} kinds[] = {
    [STEP_WRITE] = {"write", ENOSPC},       [STEP_SYNC] = {"fsync", EIO},
    [STEP_CREATE] = {"create", ENOSPC},     [STEP_TRUNCATE] = {"truncate", 0},
    [STEP_RENAME] = {"rename", ENOSPC},     [STEP_LINK] = {"link", ENOSPC},
    [STEP_REMOVE] = {"remove", 0},          [STEP_LOCK] = {"lock", 0},
    [STEP_UNLOCK] = {"unlock", 0},          [STEP_CONNECT] = {"connect", ECONNREFUSED},
    [STEP_ATTRIBUTE] = {"set", 0},          [STEP_SEND] = {"send", ECONNRESET},
    [STEP_ANSWER] = {"answer", ECONNRESET},
};

const char *step_kind_name(enum step_kind kind)
{
    return kinds[kind].name;
}

enum step_kind step_kind_from_name(const char *name)
{
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(kinds) && !text_is(kinds[kind].name, name))
        kind++;
    return (enum step_kind)kind;
}

int step_kind_errno(enum step_kind kind)
{
    return kinds[kind].error;
}

bool step_kind_is_on_lock(enum step_kind kind)
{
    return kind == STEP_LOCK || kind == STEP_UNLOCK;
}

bool step_kind_is_on_file(enum step_kind kind)
{
    return kind < STEP_CONNECT;
}

bool step_carries(const struct step *step, const char *text)
{
    return text && memmem(step->payload, step->payload_size, text, strlen(text));
}
