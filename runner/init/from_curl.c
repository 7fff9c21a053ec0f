#include "runner/init/from_curl.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "harness/process/secrets.h"
#include "runner/init/curl_command.h"
#include "runner/init/draft.h"
#include "runner/init/draft_text.h"
#include "runner/init/ending.h"
#include "runner/init/tryout.h"

static const char further[] =
    "\n# Each of these enables more scenarios:\n"
    "# refused: {json: {text: \"\"}}       # what makes the write be turned down\n"
    "# other: {request: POST /drafts}     # a second route that takes a key\n"
    "# tenants: [Bearer one, Bearer two]  # with {{tenant}} in the headers\n"
    "# fenced: true                       # a writer that was taken over must not commit\n";

static json_t *try(struct tryout *tryout, const json_t *draft, json_t *ids, struct error *error)
{
    return tryout_run(tryout, draft_text(draft, ""), ids, error);
}

/* The first variant whose write shows exactly once. Else NULL, and why the likeliest did not. */
static json_t *find_working(struct tryout *tryout, const json_t *variants, struct error *error)
{
    size_t index;
    json_t *variant;
    json_array_foreach (variants, index, variant) {
        struct error later;
        json_t *result = try(tryout, variant, json_array(), index ? &later : error);
        bool works = verdict_of(json_at(result, "/scenarios/0")) == VERDICT_PASS;
        bool has_started = tryout->facts.has_started;
        if (result && !works && !index)
            tryout_explain(result, error);
        json_decref(result);
        if (works || !has_started)
            return works ? variant : NULL;
    }
    return NULL;
}

static size_t count_misfits(struct tryout *tryout, const json_t *draft)
{
    struct error error;
    json_t *result = try(tryout, draft, tryout_telling_scenarios(), &error);
    size_t misfits = result ? 0 : SIZE_MAX;
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        misfits += json_array_size(json_object_get(scenario, "findings"));
    json_decref(result);
    return misfits;
}

/* The strictest profile that the server fits. If it fits none, the default stays. */
static void choose_profile(struct tryout *tryout, json_t *draft)
{
    static const char *const strictest_first[] = {"acp", "stripe"};
    for (size_t i = 0; i < COUNT_OF(strictest_first); i++) {
        json_object_set_new(draft, "profile", json_string(strictest_first[i]));
        if (count_misfits(tryout, draft) == 0)
            return;
    }
    json_object_set_new(draft, "profile", json_string("ietf"));
}

/*
 * Measures the lease and the retention. This runs under the default profile, which declares
 * neither, so that both are looked for.
 */
static void find_spans(struct tryout *tryout, json_t *draft)
{
    struct error error;
    json_decref(try(tryout, draft, json_pack("[ss]", "kill-takeover", "expiry"), &error));
    draft_add_spans(draft, &tryout->facts);
}

/* Borrowed from `variants`; NULL if none works. */
static json_t *fit(struct tryout *tryout, const json_t *variants, struct error *error)
{
    struct screen *screen = tryout->invocation->screen;
    screen_line(screen, STYLE_DIM, "Starting the server, writing to it and reading back...");
    json_t *draft = find_working(tryout, variants, error);
    if (!draft)
        return NULL;
    screen_line(screen, STYLE_DIM, "Moving the clock to find the lease and the retention...");
    find_spans(tryout, draft);
    screen_line(screen, STYLE_DIM, "Comparing its answers with the profiles...");
    choose_profile(tryout, draft);
    return draft;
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

static enum exit_status conclude(const struct invocation *invocation, const json_t *draft,
                                 json_t *variables, const struct error *obstacle)
{
    struct screen *screen = invocation->screen;
    const char *path = invocation->options->target;
    struct error error;
    if (!ending_write_file(path, draft_text(draft, further), &error))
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
    ending_print_variables(
        screen, draft, variables,
        "The credentials that you typed are not in the file. Before you check, export each:");
    ending_print_next(screen, path);
    return obstacle ? EXIT_UNDECIDED : EXIT_CLEAN;
}

static enum exit_status fit_and_write(const struct invocation *invocation, const json_t *variants,
                                      json_t *variables)
{
    struct error error;
    struct tryout tryout;
    if (!tryout_open(&tryout, invocation, &error))
        return status_explained(EXIT_UNDECIDED, &error);
    const json_t *draft = fit(&tryout, variants, &error);
    tryout_close(&tryout);
    if (draft)
        return conclude(invocation, draft, variables, NULL);
    secrets_mask_error(&error);
    return conclude(invocation, json_array_get(variants, 0), variables, &error);
}

enum exit_status init_from_curl(const struct invocation *invocation, json_t *draft)
{
    struct error error;
    json_auto_t *request = curl_command_read(invocation->options->words, &error);
    if (!request)
        return ending_refuse(&error);
    json_auto_t *variables = draft_add_request(draft, request);
    json_object_set_new(draft, "profile", json_string("ietf"));
    json_auto_t *variants = draft_variants(draft);
    return fit_and_write(invocation, variants, variables);
}
