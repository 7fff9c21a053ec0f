#include "harness/store/verbs.h"

#include "harness/base/memory.h"

#define KEYED " key padding user workspace expect rule otherwise"
#define HELD " in-flight done unknown reused "

static const struct store_verb verbs[] = {
    {"claim", KEYED " request from ", " claimed" HELD, "claimed"},
    {"look_up", KEYED " request from ", " free" HELD, NULL},
    {"complete", KEYED " token answer ", " ok lost ", "ok"},
    {"release", KEYED " token ", " ok lost ", "ok"},
    {"record_unknown", KEYED " token ", " ok lost ", "ok"},
    {"sweep", "", "", "ok"},
    {"purge", " workspace ", "", "ok"},
    {"begin", "", "", "ok"},
    {"commit", "", "", "ok"},
    {"rollback", "", "", "ok"},
    {"clock", " less ", "", "ok"},
};

const struct store_verb *store_verb_of(const json_t *step)
{
    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (json_object_get(step, verbs[i].name))
            return &verbs[i];
    return NULL;
}
