#include "runner/mutate/bench.h"

#include "harness/base/json.h"
#include "harness/kinds/load.h"

#include <stdlib.h>
#include <string.h>

void bench_extend_baseline(struct bench *bench, json_t *results)
{
    json_t *known = json_copy(bench->baseline);
    json_object_update_missing(known, results);
    json_object_clear(bench->baseline);
    size_t index;
    const json_t *scenario;
    json_array_foreach (bench->invocation->scenarios, index, scenario) {
        const char *id = member_text(scenario, "id");
        if (json_object_get(known, id))
            json_object_set(bench->baseline, id, json_object_get(known, id));
    }
    json_object_update_missing_new(bench->baseline, known);
}

struct target *bench_load_target(const struct bench *bench, const char *folder, struct error *error)
{
    char *path = text_format("%s/%s", folder, basename(bench->invocation->target->path));
    struct target *target = target_load(path, error);
    free(path);
    return target;
}
