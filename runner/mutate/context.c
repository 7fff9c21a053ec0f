#include "runner/mutate/context.h"

#include "harness/base/json.h"
#include "harness/kinds/load.h"

#include <stdlib.h>
#include <string.h>

void context_extend_unmutated(struct context *context, json_t *results)
{
    json_t *known = json_copy(context->unmutated);
    json_object_update_missing(known, results);
    json_object_clear(context->unmutated);
    size_t index;
    const json_t *scenario;
    json_array_foreach (context->invocation->scenarios, index, scenario) {
        const char *id = member_text(scenario, "id");
        if (json_object_get(known, id))
            json_object_set(context->unmutated, id, json_object_get(known, id));
    }
    json_object_update_missing_new(context->unmutated, known);
}

struct target *context_load_target(const struct context *context, const char *folder,
                                   struct error *error)
{
    char *path = text_format("%s/%s", folder, basename(context->invocation->target->path));
    struct target *target = target_load(path, error);
    free(path);
    return target;
}
