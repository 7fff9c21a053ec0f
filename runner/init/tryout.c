#include "runner/init/tryout.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/kinds/load.h"
#include "harness/process/secrets.h"
#include "runner/cli/selection.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/stop.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool tryout_open(struct tryout *tryout, const struct invocation *invocation, struct error *error)
{
    *tryout = (struct tryout){.invocation = invocation};
    stop_defer();
    if (!scratch_open(&tryout->scratch, error))
        return false;
    char *path = text_copy(invocation->options->target);
    tryout->folder = must(realpath(dirname(path), NULL));
    free(path);
    return true;
}

void tryout_close(struct tryout *tryout)
{
    facts_release(&tryout->facts);
    free(tryout->folder);
    scratch_close(&tryout->scratch);
    stop_obey();
}

/* It is loaded from the scratch folder, as if it lay where it is going to. */
struct target *tryout_load(const struct tryout *tryout, char *text, struct error *error)
{
    const struct options *options = tryout->invocation->options;
    char *path = text_format("%s/idemrig.yaml", tryout->scratch.path);
    bool saved = file_replace(path, text, strlen(text), error) && chmod(path, S_IRUSR) == 0;
    struct target *target = saved ? target_load(path, error) : NULL;
    if (target) {
        free(target->folder);
        target->folder = text_copy(tryout->folder);
    }
    if (target && !options->show_secrets)
        secrets_guard(target->settings);
    const char *named = target ? NULL : strstr(error->text, path);
    if (named)
        error_set(error, "%.*s%s%s", (int)(named - error->text), error->text, options->target,
                  named + strlen(path));
    free(text);
    free(path);
    return target;
}

json_t *tryout_run(struct tryout *tryout, char *text, json_t *ids, struct error *error)
{
    struct target *target = tryout_load(tryout, text, error);
    json_t *all = target ? scenarios_load(target, error) : NULL;
    json_t *scenarios = selection_scenarios(all, ids);
    struct pool_result result = {0};
    facts_release(&tryout->facts);
    if (all) {
        struct pool_options pool = {
            .scheduler = {.seed = tryout->invocation->options->seed, .fails_fast = true},
            /* For a single write, a second world costs more in starts than it saves. */
            .jobs = target_write_at(target, 1) ? tryout->invocation->options->jobs : 1,
            .scratch = tryout->scratch.path,
            .facts = &tryout->facts};
        pool_run(target, scenarios, &pool, &result, error);
    }
    target_free(target);
    json_decref(scenarios);
    json_decref(all);
    json_decref(ids);
    return result.report;
}

json_t *tryout_telling_scenarios(void)
{
    return json_pack("[ssss]", "replay", "reuse", "equivalent-request", "key-absent");
}

void tryout_explain(const json_t *result, struct error *error)
{
    const json_t *control = json_at(result, "/scenarios/0");
    const char *problem = member_text(result, "problem");
    const char *advice = member_text(control, "advice");
    error_set(error, "%s%s%s", problem ? problem : member_text(control, "reason"),
              advice ? "\nLines that may help:\n" : "", advice ? advice : "");
}
