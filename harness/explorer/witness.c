#include "harness/explorer/witness.h"

#include "harness/base/json.h"
#include "harness/explorer/shrink.h"
#include "harness/interpreter/schedule.h"
#include "harness/interpreter/script.h"
#include "harness/interpreter/trial_outcome.h"

#include <stdlib.h>

enum { MOST_CONFIRMATIONS = 5 };

json_t *witness_mark(enum rule rule, const char *about, const struct moves *moves)
{
    enum deviation_kind kinds[2 * MOST_MOVES];
    int set = 0;
    for (size_t i = moves_list_deviations(moves, kinds); i--;)
        set |= 1 << kinds[i];
    return json_pack("[isi]", rule, about ? about : "", set);
}

bool witness_is_known(const json_t *marks, const json_t *mark)
{
    size_t i;
    const json_t *known;
    json_array_foreach (marks, i, known)
        if (json_equal(json_array_get(known, 0), json_array_get(mark, 0)) &&
            json_equal(json_array_get(known, 1), json_array_get(mark, 1)) &&
            !(json_integer_value(json_array_get(known, 2)) &
              ~json_integer_value(json_array_get(mark, 2))))
            return true;
    return false;
}

struct hearing {
    struct executor *executor;
    enum rule rule;
    struct outcome *outcome; /* gains the findings of a trial that breaks the rule; may be NULL */
};

static bool breaks(const struct moves *moves, void *context)
{
    const struct hearing *hearing = context;
    struct executor *executor = hearing->executor;
    struct remark ignored;
    if (!moves->count || loop_is_stopping(executor->loop) ||
        !executor_open_world(executor, executor->options.with_faketime, &ignored))
        return false;
    json_t *block = moves_to_case(moves);
    struct script_case *script_case = case_compile(executor->settings, block);
    struct trial trial;
    schedule_run(&trial, executor, &(struct schedule){.actions = &script_case->actions});
    bool is_broken = false;
    list_foreach (struct finding, finding, &trial.findings)
        is_broken |= finding->rule == hearing->rule;
    /* A trial that stops early lets everything go at once, which is luck and no schedule. */
    is_broken &= trial.state != TRIAL_MISSED && trial.state != TRIAL_UNTRIED &&
                 trial.state != TRIAL_UNCOUNTED;
    if (is_broken && hearing->outcome)
        outcome_add_findings(hearing->outcome, &trial, NULL);
    trial_release(&trial);
    case_free(script_case);
    json_decref(block);
    return is_broken;
}

/* Such as "after a kill, a freeze and a switch". The caller frees. */
static char *describe_place(const struct moves *moves)
{
    enum deviation_kind kinds[2 * MOST_MOVES];
    size_t count = moves_list_deviations(moves, kinds);
    struct buffer place = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&place, "%s%s",
                      !i              ? "after "
                      : i + 1 < count ? ", "
                                      : " and ",
                      deviation_in_words(kinds[i]));
    return count ? buffer_take(&place) : text_copy(NO_FAULT);
}

static void label(json_t *findings, const struct moves *moves, bool needs_luck)
{
    const json_t *gravest = json_array_get(findings, 0);
    char *place = describe_place(moves);
    char *title = text_format("`%s` holds %s", member_text(gravest, "rule"), place);
    char *why = text_format("This schedule once broke it: %s.", member_text(gravest, "message"));
    char *file = moves_to_file(moves, title, why);
    size_t i;
    json_t *finding;
    json_array_foreach (findings, i, finding) {
        json_object_update_new(
            finding, json_pack("{ssssss}", "place", place, "where", place, "scenario", file));
        if (needs_luck)
            json_object_set_new(finding, "chance", json_true());
    }
    free(file);
    free(why);
    free(title);
    free(place);
}

json_t *witness_confirm(struct executor *executor, struct moves *moves, enum rule rule)
{
    struct hearing hearing = {executor, rule, NULL};
    struct moves shrunk = *moves;
    /* Each try at a hang lasts a whole `timeout`, and a mutant's findings are only counted. */
    if (rule != RULE_AVAILABLE && !executor->fails_fast)
        moves_shrink(&shrunk, breaks, &hearing);
    struct outcome outcome = {0};
    hearing.outcome = &outcome;
    for (int tries = 0; tries < MOST_CONFIRMATIONS; tries++) {
        /* What shrank by luck may not show again, where the whole schedule would. */
        const struct moves *tried = tries ? moves : &shrunk;
        if (breaks(tried, &hearing)) {
            label(outcome.findings, tried, tries > 1);
            *moves = *tried;
            break;
        }
    }
    json_decref(outcome.expectations);
    json_decref(outcome.habits);
    return outcome.findings;
}
