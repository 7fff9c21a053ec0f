#include "harness/judge/expectations.h"

#include "harness/base/json.h"
#include "harness/base/text.h"

#include <stdlib.h>

static void note(json_t **tested, const char *name, bool is_red)
{
    if (!*tested)
        *tested = json_object();
    json_object_set_new(*tested, name, json_boolean(is_red || member_flag(*tested, name)));
}

bool expectations_note(json_t **tested, const json_t *step, const char *clause, bool is_met)
{
    if (!json_object_get(step, clause))
        return is_met;
    char *name = text_format("%lld %s", member_integer(step, "line"), clause);
    note(tested, name, !is_met);
    free(name);
    return is_met;
}

void expectations_add(json_t **tested, const json_t *more)
{
    const char *name;
    const json_t *is_red;
    json_object_foreach ((json_t *)more, name, is_red)
        note(tested, name, json_is_true(is_red));
}
