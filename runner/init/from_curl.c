#include "runner/init/from_curl.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/outcome.h"
#include "harness/judge/verdict.h"
#include "harness/process/secrets.h"
#include "reports/yaml_text.h"
#include "runner/init/curl_command.h"
#include "runner/init/draft.h"
#include "runner/init/draft_text.h"
#include "runner/init/ending.h"
#include "runner/init/fitting.h"

#include <string.h>

#define FURTHER                                                                            \
    "\n# Each of these enables more scenarios:\n"                                          \
    "# refused: {json: {text: \"\"}}       # what makes the write be turned down\n"        \
    "# other: {request: POST /drafts}     # a second route that takes a key\n"             \
    "# shapes: {pdf: {request: POST /p}}  # a write with a binary, empty or huge answer\n" \
    "# fenced: true                       # a writer that was taken over must not commit\n"
#define TENANTS "# tenants: [Bearer one, Bearer two]  # with {{tenant}} in the headers\n"

/* What a first check of the draft will do. */
enum outlook { CHECKS_SAFETY, STOPS_AT_CONTROL, STOPS_AT_REPLAY, REPORTS_ONLY_WORDING };

/* A request that was turned away as it should be, in words that the target does not expect. */
static bool is_about_wording(const json_t *finding)
{
    return member_is(finding, "rule", rule_name(RULE_DIALECT)) &&
           (member_is(finding, "about", "in_flight") || member_is(finding, "about", "reused"));
}

static enum outlook outlook_of(const json_t *result)
{
    if (!result)
        return STOPS_AT_CONTROL;
    const json_t *scenarios = json_object_get(result, "scenarios");
    if (verdict_of(json_find_where(scenarios, "id", "reuse")) == VERDICT_BLOCKED)
        return STOPS_AT_REPLAY;
    size_t index;
    const json_t *scenario;
    bool has_wording = false;
    json_array_foreach (scenarios, index, scenario) {
        const json_t *gravest = json_at(scenario, "/findings/0");
        if (gravest && !is_about_wording(gravest))
            return CHECKS_SAFETY;
        has_wording |= gravest != NULL;
    }
    return has_wording ? REPORTS_ONLY_WORDING : CHECKS_SAFETY;
}

static void print_setting(struct screen *screen, const char *name, const json_t *value)
{
    struct buffer line = {0};
    yaml_add_line(&line, "", value);
    const char *typed = line.data + strlen(": ");
    screen_line(screen, STYLE_PLAIN, "  %-10s %.*s", name, (int)strcspn(typed, "\n"), typed);
    buffer_release(&line);
}

static void print_effects(struct screen *screen, const json_t *draft)
{
    json_t *effect = json_object_get(draft, "effects");
    json_t *others = json_object_get(draft, OTHER_EFFECTS);
    if (others)
        effect = json_object_iter_value(json_object_iter(effect));
    screen_line(screen, STYLE_PLAIN, "  effects    %s",
                member_text_or(effect, "request",
                               member_text_or(effect, "run", member_text(effect, "file"))));
    const char *name;
    json_object_foreach (others, name, effect)
        screen_line(screen, STYLE_DOUBT, "  unchecked  %s, to which a write adds too; see the file",
                    name);
}

static void print_proposal(struct screen *screen, const json_t *draft, const json_t *learned)
{
    static const char *const always[] = {"profile", "lease", "retention"};
    static const char *const if_set[] = {
        "/answers/in_flight", "/answers/reused", "/answers/success", "/ignore",
        "/server/instances",  "/server/scheme",  "/marker"};
    print_effects(screen, draft);
    for (size_t i = 0; i < COUNT_OF(always); i++)
        screen_line(
            screen, STYLE_PLAIN, "  %-10s %s", always[i],
            member_text_or(draft, always[i], member_text_or(learned, always[i], "not found")));
    for (size_t i = 0; i < COUNT_OF(if_set); i++)
        if (json_at(draft, if_set[i]))
            print_setting(screen, strrchr(if_set[i], '/') + 1, json_at(draft, if_set[i]));
}

static void print_findings(struct screen *screen, const json_t *result)
{
    size_t index;
    const json_t *scenario;
    bool is_first = true;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        enum verdict verdict = verdict_of(scenario);
        if (verdict != VERDICT_FAIL &&
            (verdict != VERDICT_INCONCLUSIVE || !member_is(scenario, "id", "replay")))
            continue;
        if (is_first)
            screen_line(screen, STYLE_DOUBT, "Seen already, and not excused by the file:");
        screen_line(screen, STYLE_PLAIN, "  %-14s %s", member_text(scenario, "id"),
                    member_text(scenario, "reason"));
        is_first = false;
    }
}

static void print_outlook(struct screen *screen, const char *path, const struct fitting *fitting,
                          bool showed_key)
{
    enum outlook outlook = outlook_of(fitting->result);
    if (outlook == STOPS_AT_CONTROL) {
        screen_line(screen, STYLE_DOUBT, "Wrote %s, but it needs an edit:", path);
        screen_block(screen, STYLE_PLAIN, "  ", fitting->obstacle.text);
        screen_line(screen, STYLE_PLAIN,
                    "The server must listen on {{port}}, and `effects` must show the {{marker}} "
                    "that `write` sends.");
        return;
    }
    screen_line(screen, outlook == CHECKS_SAFETY ? STYLE_GOOD : STYLE_DOUBT, "Wrote %s, %s.", path,
                outlook == CHECKS_SAFETY ? "and it works"
                : outlook == STOPS_AT_REPLAY
                    ? "but a check will stop at `replay`"
                    : "but a check will report how the server words an answer");
    print_proposal(screen, fitting->draft, json_object_get(fitting->result, "learned"));
    print_findings(screen, fitting->result);
    if (outlook == CHECKS_SAFETY)
        screen_line(screen, STYLE_PLAIN,
                    "Fill in `refused`, `other` and `tenants` for more scenarios.");
    else if (outlook == REPORTS_ONLY_WORDING)
        screen_line(screen, STYLE_PLAIN,
                    "A client could not tell that answer from an error, or from the other refusal. "
                    "Give it a status or a code of its own, and name that under `answers`.");
    else
        screen_line(screen, STYLE_PLAIN, "%s",
                    showed_key
                        ? "That is the server's fault, unless `key` is wrong, or it only ever "
                          "runs as one process: then set `instances: 1` under `server`."
                        : "The curl command showed no key, so `key` is a guess. Correct it.");
}

static enum exit_status fit_and_write(const struct invocation *invocation, const json_t *draft,
                                      const char *url_host, json_t *variables)
{
    struct screen *screen = invocation->screen;
    const char *path = invocation->options->target;
    struct error error;
    struct tryout tryout;
    if (!tryout_open(&tryout, invocation, &error))
        return status_explained(EXIT_UNDECIDED, &error);
    json_auto_t *variants = draft_variants(draft, url_host);
    struct fitting fitting = fitting_find(&tryout, variants);
    tryout_close(&tryout);
    secrets_mask_error(&fitting.obstacle);
    enum exit_status status =
        outlook_of(fitting.result) == CHECKS_SAFETY ? EXIT_CLEAN : EXIT_UNDECIDED;
    const char *further = json_object_get(fitting.draft, "tenants") ? FURTHER : FURTHER TENANTS;
    if (ending_write_file(path, draft_text(fitting.draft, further), &error)) {
        print_outlook(screen, path, &fitting, draft_has_key(draft));
        ending_print_variables(
            screen, fitting.draft, variables,
            "The credentials that you typed are not in the file. Before you check, export each:");
        ending_print_next(screen, path);
    } else {
        status = status_explained(EXIT_BAD_INPUT, &error);
    }
    fitting_release(&fitting);
    return status;
}

enum exit_status init_from_curl(const struct invocation *invocation, json_t *draft)
{
    struct error error;
    json_auto_t *request = curl_command_read(invocation->options->words, file_read, &error);
    if (!request)
        return ending_refuse(&error);
    json_auto_t *variables = draft_add_request(draft, request);
    json_object_set_new(draft, "profile", json_string("ietf"));
    return fit_and_write(invocation, draft, member_text(request, "url_host"), variables);
}
