#include "runner/init/api_confirm.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/outcome.h"
#include "harness/judge/verdict.h"
#include "runner/init/wording.h"

/* So many writes choose the profile. A check then holds every write to it. */
enum { MOST_VOTERS = 5 };

static const json_t *result_of(const json_t *report, const struct api_write *write, const char *id)
{
    size_t index;
    const json_t *result;
    json_array_foreach (json_object_get(report, "scenarios"), index, result)
        if (member_is(result, "id", id) && member_is(result, "write", write->operation->name))
            return result;
    return NULL;
}

static size_t count_controls_passed(const json_t *report)
{
    size_t count = 0;
    size_t index;
    const json_t *result;
    json_array_foreach (json_object_get(report, "scenarios"), index, result)
        count += member_is(result, "id", "control") && verdict_of(result) == VERDICT_PASS;
    return count;
}

/* A finding keeps a write in the target. Only one that could not be judged becomes a comment. */
static void judge_write(const json_t *report, struct api_write *write)
{
    const json_t *control = result_of(report, write, "control");
    const json_t *replay = result_of(report, write, "replay");
    const json_t *failed = verdict_of(control) == VERDICT_FAIL  ? control
                           : verdict_of(replay) == VERDICT_FAIL ? replay
                                                                : NULL;
    if (result_breaks(replay, RULE_AT_MOST_ONCE))
        api_write_set_state(write, WRITE_IGNORES_KEY,
                            write->heeds_key ? "a retry at another instance is applied again"
                            : write->declares_key
                                ? "a retry is applied again"
                                : "a retry is applied again, and the file declares no key for it");
    else if (failed)
        api_write_set_state(write, WRITE_IS_FAULTY,
                            json_string_value(json_at(failed, "/findings/0/message")));
    else if (verdict_of(control) != VERDICT_PASS)
        api_write_set_state(write, WRITE_UNFINISHED, member_text(control, "reason"));
    else if (verdict_of(replay) != VERDICT_PASS)
        api_write_set_state(write, WRITE_IS_FAULTY, member_text(replay, "reason"));
}

static json_t *try_replays(struct tryout *tryout, const struct api_draft *draft,
                           struct error *error)
{
    return tryout_run(tryout, api_draft_trial_text(draft), json_pack("[s]", "replay"), error);
}

/*
 * One instance is proposed only where two show no write at all, because they share no data. Keys
 * that are not shared while the data is, are a fault, and one instance would hide it.
 */
bool api_confirm_writes(struct tryout *tryout, struct api_draft *draft, struct error *error)
{
    json_auto_t *report = try_replays(tryout, draft, error);
    if (report && !count_controls_passed(report)) {
        json_put_at(draft->settings, "/server/instances", json_integer(1));
        struct error unused;
        json_auto_t *alone = try_replays(tryout, draft, &unused);
        if (count_controls_passed(alone)) {
            json_decref(report);
            report = json_incref(alone);
        } else {
            json_remove_at(draft->settings, "/server/instances");
        }
    }
    list_foreach (struct api_write, write, &draft->writes)
        if (report && api_write_is_in_target(write))
            judge_write(report, write);
    return report != NULL;
}

static size_t count_fitting(struct tryout *tryout, const struct api_draft *voters)
{
    struct error unused;
    json_auto_t *report =
        tryout_run(tryout, api_draft_trial_text(voters), tryout_telling_scenarios(), &unused);
    size_t count = 0;
    list_foreach (const struct api_write, write, &voters->writes) {
        bool fits = verdict_of(result_of(report, write, "replay")) == VERDICT_PASS;
        size_t index;
        const json_t *result;
        json_array_foreach (json_object_get(report, "scenarios"), index, result)
            fits &= !member_is(result, "write", write->operation->name) ||
                    verdict_of(result) < VERDICT_INCONCLUSIVE;
        count += fits;
    }
    return count;
}

static void learn_wording(struct tryout *tryout, json_t *settings, struct api_write *write)
{
    json_auto_t *silent = wording_probe(settings);
    struct api_draft probe = {silent, .writes = {0}};
    struct error unused;
    list_append(&probe.writes, write);
    json_decref(tryout_run(tryout, api_draft_trial_text(&probe), wording_scenarios(), &unused));
    wording_propose(settings, &tryout->facts);
    list_release(&probe.writes, NULL);
}

void api_choose_profile(struct tryout *tryout, struct api_draft *draft)
{
    static const char *const strictest_first[] = {"acp", "stripe", "ietf"};
    struct api_draft voters = {draft->settings, .writes = {0}};
    list_foreach (struct api_write, write, &draft->writes)
        if (write->state == WRITE_WORKS && voters.writes.count < MOST_VOTERS)
            list_append(&voters.writes, write);
    const char *best = "ietf";
    size_t most = 0;
    for (size_t i = 0; i < COUNT_OF(strictest_first) && most < voters.writes.count; i++) {
        json_object_set_new(draft->settings, "profile", json_string(strictest_first[i]));
        bool is_only_one_left = !most && text_is(strictest_first[i], best);
        size_t count = is_only_one_left ? 0 : count_fitting(tryout, &voters);
        best = count > most ? strictest_first[i] : best;
        most = count > most ? count : most;
    }
    json_object_set_new(draft->settings, "profile", json_string(best));
    if (text_is(best, "ietf") && voters.writes.count)
        learn_wording(tryout, draft->settings, voters.writes.items[0]);
    list_release(&voters.writes, NULL);
}
