#include "runner/init/fitting.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/endpoint.h"
#include "harness/judge/verdict.h"
#include "runner/init/draft.h"
#include "runner/init/draft_text.h"
#include "runner/init/effect_search.h"
#include "runner/init/wording.h"

#include <stdlib.h>
#include <string.h>

static json_t *try(struct tryout *tryout, const json_t *draft, json_t *ids, struct error *error)
{
    return tryout_run(tryout, draft_text(draft, ""), ids, error);
}

/* The verdict of `control`. If that passes, the tryout's facts hold the server's wordings. */
static enum verdict probe(struct tryout *tryout, const json_t *draft, struct error *obstacle)
{
    json_auto_t *silent = wording_probe(draft);
    /* A mistake is to be reported with its line in the file that will be written. */
    struct target *target = tryout_load(tryout, draft_text(draft, ""), obstacle);
    json_auto_t *result = target ? try(tryout, silent, wording_scenarios(), obstacle) : NULL;
    target_free(target);
    enum verdict verdict = verdict_of(json_at(result, "/scenarios/0"));
    if (result && verdict != VERDICT_PASS)
        tryout_explain(result, obstacle);
    return verdict;
}

/* A URL may have been that of a proxy in front of the server. `control` says what it speaks. */
static bool correct_scheme(json_t *variants, const struct error *obstacle)
{
    bool is_corrected = false;
    for (enum scheme scheme = 0; scheme < SCHEMES; scheme++) {
        char *sentence = text_format("the server speaks %s,", scheme_name(scheme));
        for (size_t i = 0; strstr(obstacle->text, sentence) && i < json_array_size(variants); i++) {
            draft_set_scheme(json_array_get(variants, i), scheme_name(scheme));
            is_corrected = true;
        }
        free(sentence);
    }
    return is_corrected;
}

/*
 * One instance is proposed only where two cannot be judged at all, because the second does not
 * start or shares no data. Whatever two get wrong is a fault, and one instance would hide it.
 */
static bool works_alone(struct tryout *tryout, json_t *draft, enum verdict with_two)
{
    struct error unused;
    json_put_at(draft, "/server/instances", json_integer(1));
    bool works = with_two != VERDICT_FAIL && probe(tryout, draft, &unused) == VERDICT_PASS;
    if (!works)
        json_remove_at(draft, "/server/instances");
    return works;
}

static void choose(struct fitting *fitting, json_t *draft)
{
    json_decref(fitting->draft);
    fitting->draft = json_incref(draft);
}

static bool find_working(struct tryout *tryout, json_t *variants, struct fitting *fitting)
{
    json_t *first = json_array_get(variants, 0);
    choose(fitting, first);
    enum verdict verdict = probe(tryout, first, &fitting->obstacle);
    if (verdict != VERDICT_PASS && correct_scheme(variants, &fitting->obstacle))
        verdict = probe(tryout, first, &fitting->obstacle);
    if (verdict == VERDICT_PASS)
        return true;

    screen_line(tryout->invocation->screen, STYLE_DIM, "Looking for where a write shows...");
    struct buffer notes = {0};
    json_auto_t *proposals = effect_search(tryout, variants, &notes);
    if (!json_array_size(proposals))
        error_set(&fitting->obstacle, "%s%s", fitting->obstacle.text, buffer_text(&notes));
    buffer_release(&notes);
    size_t index;
    json_t *proposal;
    json_array_foreach (proposals, index, proposal) {
        struct error later;
        enum verdict with_two = json_equal(proposal, first)
                                    ? verdict
                                    : probe(tryout, proposal, index ? &later : &fitting->obstacle);
        bool works = with_two == VERDICT_PASS || works_alone(tryout, proposal, with_two);
        if (works || !index)
            choose(fitting, proposal);
        if (works)
            return true;
    }
    return false;
}

static void learn_lost_race(struct tryout *tryout, json_t *draft, const json_t *wordings)
{
    json_t *ids = wording_race_scenarios(draft);
    if (!ids)
        return;
    struct error unused;
    json_auto_t *timed = wording_probe(draft);
    json_object_set(timed, "answers", json_object_get(draft, "answers"));
    json_decref(try(tryout, timed, ids, &unused));
    wording_add_lost_race(draft, wordings, tryout->facts.wordings);
}

static bool keeps_profile(struct tryout *tryout, const json_t *draft, const json_t *wordings)
{
    struct error unused;
    struct target *target = tryout_load(tryout, draft_text(draft, ""), &unused);
    bool is_worded_so = target && wording_fits(target->settings, wordings);
    target_free(target);
    json_auto_t *result =
        is_worded_so ? try(tryout, draft, tryout_telling_scenarios(), &unused) : NULL;
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario)
        if (verdict_of(scenario) == VERDICT_FAIL)
            return false;
    return verdict_of(json_at(result, "/scenarios/0")) == VERDICT_PASS;
}

/* The strictest profile that the server fits, which then stands for its `answers`. */
static void choose_profile(struct tryout *tryout, struct fitting *fitting, const json_t *wordings)
{
    static const char *const strictest_first[] = {"acp", "stripe"};
    for (size_t i = 0; i < COUNT_OF(strictest_first); i++) {
        json_auto_t *draft = json_deep_copy(fitting->draft);
        json_object_set_new(draft, "profile", json_string(strictest_first[i]));
        json_object_del(draft, "answers");
        if (keeps_profile(tryout, draft, wordings)) {
            choose(fitting, draft);
            return;
        }
    }
}

struct fitting fitting_find(struct tryout *tryout, json_t *variants)
{
    struct screen *screen = tryout->invocation->screen;
    struct fitting fitting = {0};
    screen_line(screen, STYLE_DIM,
                "Starting the server, and trying a retry, a reuse and a duplicate...");
    if (!find_working(tryout, variants, &fitting))
        return fitting;
    json_auto_t *wordings = json_incref(tryout->facts.wordings);
    wording_propose(fitting.draft, &tryout->facts);
    learn_lost_race(tryout, fitting.draft, wordings);
    draft_name_tenant(fitting.draft);

    /* The default profile declares neither a lease nor a retention, so both are looked for. */
    screen_line(screen, STYLE_DIM, "Moving the clock to find the lease and the retention...");
    json_t *ids = wording_scenarios();
    json_array_append_new(ids, json_string("kill-takeover"));
    json_array_append_new(ids, json_string("expiry"));
    json_auto_t *result = try(tryout, fitting.draft, ids, &fitting.obstacle);
    if (verdict_of(json_at(result, "/scenarios/0")) != VERDICT_PASS) {
        if (result)
            tryout_explain(result, &fitting.obstacle);
        return fitting;
    }
    fitting.result = json_incref(result);
    draft_add_spans(fitting.draft, &tryout->facts);
    choose_profile(tryout, &fitting, wordings);
    return fitting;
}

void fitting_release(struct fitting *fitting)
{
    json_decref(fitting->draft);
    json_decref(fitting->result);
}
