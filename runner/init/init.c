#include "runner/init/init.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "harness/judge/verdict.h"
#include "harness/kinds/load.h"
#include "harness/process/secrets.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"
#include "runner/init/curl_command.h"
#include "runner/init/draft.h"
#include "runner/init/draft_text.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct fitting {
    const struct invocation *invocation;
    char *folder; /* of the file to be, where the server starts */
    const char *scratch;
    struct facts facts; /* of the last try */
};

/* Loads the draft from the scratch folder, as if it lay where it is going to. */
static struct target *load_draft(const struct fitting *fitting, const json_t *draft,
                                 struct error *error)
{
    char *path = text_format("%s/idemrig.yaml", fitting->scratch);
    char *text = draft_text(draft);
    bool saved = file_replace(path, text, strlen(text), error) && chmod(path, S_IRUSR) == 0;
    struct target *target = saved ? target_load(path, error) : NULL;
    if (target) {
        free(target->folder);
        target->folder = text_copy(fitting->folder);
    }
    if (!target && text_starts(error->text, path))
        error_set(error, "%s%s", fitting->invocation->options->target, error->text + strlen(path));
    free(text);
    free(path);
    return target;
}

/* The result of `control` and of these scenarios, whose ids are stolen; or NULL. */
static json_t *try(struct fitting *fitting, const json_t *draft, json_t *ids, struct error *error)
{
    const struct options *options = fitting->invocation->options;
    struct target *target = load_draft(fitting, draft, error);
    json_t *all = target ? scenarios_load(target, error) : NULL;
    json_t *scenarios = selection_scenarios(all, ids);
    struct pool_result result = {0};
    facts_release(&fitting->facts);
    if (all) {
        if (!options->show_secrets)
            secrets_guard(target->settings);
        struct pool_options pool = {.scheduler = {.seed = options->seed},
                                    .jobs = 1,
                                    .scratch = fitting->scratch,
                                    .facts = &fitting->facts};
        pool_run(target, scenarios, &pool, &result, error);
    }
    if (target)
        target_free(target);
    json_decref(scenarios);
    json_decref(all);
    json_decref(ids);
    return result.report;
}

static void explain_control(const json_t *result, struct error *error)
{
    const json_t *control = json_at(result, "/scenarios/0");
    const char *problem = member_text(result, "problem");
    const char *advice = member_text(control, "advice");
    error_set(error, "%s%s%s", problem ? problem : member_text(control, "reason"),
              advice ? "\nLines that may help:\n" : "", advice ? advice : "");
}

/* The first variant whose write shows exactly once. Else NULL, and why the likeliest did not. */
static json_t *find_working(struct fitting *fitting, const json_t *variants, struct error *error)
{
    size_t index;
    json_t *variant;
    json_array_foreach (variants, index, variant) {
        struct error later;
        json_t *result = try(fitting, variant, json_array(), index ? &later : error);
        bool works = verdict_of(json_at(result, "/scenarios/0")) == VERDICT_PASS;
        bool has_started = fitting->facts.has_started;
        if (result && !works && !index)
            explain_control(result, error);
        json_decref(result);
        if (works || !has_started)
            return works ? variant : NULL;
    }
    return NULL;
}

static size_t count_misfits(struct fitting *fitting, const json_t *draft)
{
    struct error error;
    json_t *telling = json_pack("[ssss]", "replay", "reuse", "equivalent-request", "key-absent");
    json_t *result = try(fitting, draft, telling, &error);
    size_t misfits = result ? 0 : SIZE_MAX;
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        misfits += json_array_size(json_object_get(scenario, "findings"));
    json_decref(result);
    return misfits;
}

/* The strictest profile that the server fits. If it fits none, the default stays. */
static void choose_profile(struct fitting *fitting, json_t *draft)
{
    static const char *const strictest_first[] = {"acp", "stripe"};
    for (size_t i = 0; i < COUNT_OF(strictest_first); i++) {
        json_object_set_new(draft, "profile", json_string(strictest_first[i]));
        if (count_misfits(fitting, draft) == 0)
            return;
    }
    json_object_set_new(draft, "profile", json_string("ietf"));
}

/*
 * Measures the lease and the retention. This runs under the default profile, which declares
 * neither, so that both are looked for.
 */
static void find_spans(struct fitting *fitting, json_t *draft)
{
    struct error error;
    json_decref(try(fitting, draft, json_pack("[ss]", "kill-takeover", "expiry"), &error));
    draft_add_spans(draft, &fitting->facts);
}

/* Borrowed from `variants`; NULL if none works. */
static json_t *fit(struct fitting *fitting, const json_t *variants, struct error *error)
{
    struct screen *screen = fitting->invocation->screen;
    screen_line(screen, STYLE_DIM, "Starting the server, writing to it and reading back...");
    json_t *draft = find_working(fitting, variants, error);
    if (!draft)
        return NULL;
    screen_line(screen, STYLE_DIM, "Moving the clock to find the lease and the retention...");
    find_spans(fitting, draft);
    screen_line(screen, STYLE_DIM, "Comparing its answers with the profiles...");
    choose_profile(fitting, draft);
    return draft;
}

static bool create_file(const char *path, const json_t *draft, struct error *error)
{
    FILE *file = fopen(path, "wxe");
    char *text = draft_text(draft);
    bool written = file && fputs(text, file) >= 0;
    written = file && fclose(file) == 0 && written;
    free(text);
    return written || error_set(error, "idemrig: cannot write %s: %s", path, strerror(errno));
}

static void print_proposal(struct screen *screen, const char *path, const json_t *draft)
{
    static const char *const settings[] = {"profile", "lease", "retention"};
    screen_line(screen, STYLE_GOOD, "Wrote %s, and it works.", path);
    screen_line(screen, STYLE_PLAIN, "  effects    %s",
                json_string_value(json_at(draft, "/effects/request")));
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *value = member_text(draft, settings[i]);
        screen_line(screen, STYLE_PLAIN, "  %-10s %s", settings[i], value ? value : "not found");
    }
    screen_line(screen, STYLE_PLAIN,
                "Fill in `refused`, `other` and `tenants` for more scenarios.");
}

/* Names the variables that stand for credentials which were typed out. Never shows their values. */
static void print_variables(struct screen *screen, const json_t *draft, json_t *variables)
{
    bool is_first = true;
    const char *name;
    json_t *origin;
    json_object_foreach (variables, name, origin) {
        char *placeholder = text_format("env.%s", name);
        bool is_used = template_uses(draft, placeholder);
        free(placeholder);
        if (is_used && is_first)
            screen_line(screen, STYLE_DOUBT,
                        "The credentials that you typed are not in the file. Before you check, "
                        "export each:");
        if (is_used)
            screen_line(screen, STYLE_PLAIN, "  export %s=...   # %s", name,
                        json_string_value(origin));
        is_first &= !is_used;
    }
}

static enum exit_status conclude(const struct invocation *invocation, const json_t *draft,
                                 json_t *variables, const struct error *obstacle)
{
    struct screen *screen = invocation->screen;
    const char *path = invocation->options->target;
    struct error error;
    if (!create_file(path, draft, &error))
        return status_explained(EXIT_BAD_INPUT, &error);
    if (obstacle) {
        screen_line(screen, STYLE_DOUBT, "Wrote %s, but it needs an edit:", path);
        screen_block(screen, STYLE_PLAIN, "  ", obstacle->text);
        screen_line(screen, STYLE_PLAIN,
                    "The server must listen on {{port}}, and `effects` must show the {{marker}} "
                    "that `write` sends.");
    } else {
        print_proposal(screen, path, draft);
    }
    print_variables(screen, draft, variables);
    bool is_default = text_is(path, "idemrig.yaml");
    screen_line(screen, STYLE_BOLD, "Next: idemrig check%s%s", is_default ? "" : " ",
                is_default ? "" : path);
    return obstacle ? EXIT_UNDECIDED : EXIT_CLEAN;
}

static enum exit_status fit_and_write(const struct invocation *invocation, const json_t *variants,
                                      json_t *variables)
{
    struct error error;
    struct scratch scratch;
    stop_defer();
    if (!scratch_open(&scratch, &error))
        return status_explained(EXIT_UNDECIDED, &error);
    char *path = text_copy(invocation->options->target);
    struct fitting fitting = {invocation, must(realpath(dirname(path), NULL)), scratch.path,
                              .facts = {0}};
    const json_t *draft = fit(&fitting, variants, &error);
    facts_release(&fitting.facts);
    free(fitting.folder);
    free(path);
    scratch_close(&scratch);
    stop_obey();
    if (draft)
        return conclude(invocation, draft, variables, NULL);
    secrets_mask_error(&error);
    return conclude(invocation, json_array_get(variants, 0), variables, &error);
}

static bool check_free(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return error_set(error, "idemrig: %s exists, and init never overwrites a file", path);
    return outputs_check_writable(path, error);
}

enum exit_status command_init(const struct invocation *invocation)
{
    const struct options *options = invocation->options;
    struct error error;
    json_t *request =
        check_free(options->target, &error) ? curl_command_read(options->words, &error) : NULL;
    if (!request) {
        secrets_mask_error(&error);
        return status_explained(EXIT_BAD_INPUT, &error);
    }
    json_t *variables = NULL;
    json_t *draft = draft_new(options, request, &variables);
    json_object_set_new(draft, "profile", json_string("ietf"));
    json_t *variants = draft_variants(draft);
    enum exit_status status = fit_and_write(invocation, variants, variables);
    json_decref(variables);
    json_decref(variants);
    json_decref(draft);
    json_decref(request);
    return status;
}
