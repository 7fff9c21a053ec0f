#include "runner/check/known.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/judge/verdict.h"
#include "reports/writes.h"

/* A finding's message is not used: it quotes answers, which vary and may hold secrets. */
#define NEW_REASON "not yet fixed"

bool entry_is_about(const json_t *entry, const json_t *scenario)
{
    return member_is(entry, "scenario", member_text(scenario, "id")) &&
           text_is(write_of(entry), write_of(scenario));
}

static bool covers(const json_t *entry, const json_t *scenario, const json_t *finding)
{
    if (!entry_is_about(entry, scenario) || !members_agree(entry, finding, "rule"))
        return false;
    if (!member_text(entry, "place"))
        return !member_text(entry, "about") || members_agree(entry, finding, "about");
    /* A race that idemrig did not control may show the same fault at another place each time. */
    return members_agree(entry, finding, "about") &&
           (member_flag(finding, "chance") || members_agree(entry, finding, "place"));
}

static int closeness(const json_t *entry, const json_t *finding)
{
    return 2 * member_is(entry, "place", member_text(finding, "place")) +
           member_is(entry, "about", member_text(finding, "about"));
}

json_t *known_find(const json_t *entries, const json_t *scenario, const json_t *finding)
{
    json_t *closest = NULL;
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry)
        if (covers(entry, scenario, finding) &&
            (!closest || closeness(entry, finding) > closeness(closest, finding)))
            closest = entry;
    return closest;
}

static const json_t *scenario_of(const json_t *entry, const json_t *result)
{
    return result_find(result, write_of(entry), member_text(entry, "scenario"));
}

static bool names_a_write(const json_t *entry, const json_t *result)
{
    return result_find(result, write_of(entry), "control") ||
           json_has_text(json_object_get(result, "writes_left_out"), write_of(entry));
}

bool entry_names_a_scenario(const json_t *entry, const json_t *result)
{
    const char *id = member_text(entry, "scenario");
    if (result_has_writes(result) && !names_a_write(entry, result))
        return false;
    return scenario_of(entry, result) || json_has_text(json_object_get(result, "left_out"), id) ||
           json_has_text(json_at(result, "/shard/whole"), id) ||
           json_has_text(json_object_get(result, "writes_left_out"), write_of(entry));
}

static bool covers_any(const json_t *entry, const json_t *scenario)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding)
        if (covers(entry, scenario, finding))
            return true;
    return false;
}

/* An entry's finding may lie in the part of the scenario that was not tried. */
static bool is_partly_untried(const json_t *scenario)
{
    return member_text(scenario, "undecided") ||
           json_is_true(json_at(scenario, "/explored/cut_short"));
}

const char *known_why_stale(const json_t *entry, const json_t *result)
{
    const json_t *scenario = scenario_of(entry, result);
    if (member_flag(entry, "sometimes"))
        return NULL;
    if (!scenario && (result_has_writes(result) || member_text(entry, "write")) &&
        !names_a_write(entry, result))
        return member_text(entry, "write") ? "there is no such write" : "it names no `write`";
    if (!scenario)
        return entry_names_a_scenario(entry, result) ? NULL : "there is no such scenario";
    if (is_partly_untried(scenario))
        return NULL;
    if (verdict_of(scenario) == VERDICT_PASS)
        return "the scenario now passes";
    if (verdict_of(scenario) == VERDICT_SKIP)
        return "the scenario is skipped, which a new fault can cause too (--skips says why)";
    if (verdict_of(scenario) != VERDICT_FAIL || covers_any(entry, scenario))
        return NULL;
    return json_find_where(json_object_get(scenario, "findings"), "rule",
                           member_text(entry, "rule"))
               ? "the scenario no longer breaks the rule in this way"
               : "the scenario no longer breaks this rule";
}

/* Whether an entry stays as it is. The others are stale, or are written anew from the findings. */
static bool is_kept(const json_t *entry, const json_t *result)
{
    const json_t *scenario = scenario_of(entry, result);
    if (known_why_stale(entry, result))
        return false;
    bool may_be_untried = is_partly_untried(scenario) && member_text(entry, "place");
    return member_flag(entry, "sometimes") || may_be_untried || !covers_any(entry, scenario);
}

/*
 * Whether an entry covers the finding. A finding that shows only by chance needs an entry with
 * `sometimes`, or one for its very place: a broad entry would go stale in a run that misses it.
 */
static bool is_listed(const json_t *entries, const json_t *scenario, const json_t *finding)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (entries, index, entry)
        if (covers(entry, scenario, finding) &&
            (member_flag(entry, "sometimes") || !member_flag(finding, "chance") ||
             member_is(entry, "place", member_text(finding, "place"))))
            return true;
    return false;
}

/* A check does not search as far as `idemrig explore` may have. */
static bool may_be_missed(const json_t *finding)
{
    return member_flag(finding, "chance") || member_integer(finding, "faults");
}

static json_t *entry_for(const json_t *scenario, const json_t *finding, const char *reason)
{
    return json_pack("{ss ss* ss ss* ss* so* ss}", "scenario", member_text(scenario, "id"), "write",
                     member_text(scenario, "write"), "rule", member_text(finding, "rule"), "about",
                     member_text(finding, "about"), "place", member_text(finding, "place"),
                     "sometimes", may_be_missed(finding) ? json_true() : NULL, "reason", reason);
}

/*
 * Lists the scenario's findings whose entry in `old` is `replaced`, with that entry's reason. With
 * NULL, it lists all that are not in `updated` or `kept` yet.
 */
static void add_findings(json_t *updated, const json_t *kept, const json_t *old,
                         const json_t *scenario, const json_t *replaced)
{
    size_t index;
    const json_t *finding;
    json_array_foreach (json_object_get(scenario, "findings"), index, finding) {
        const json_t *entry = known_find(old, scenario, finding);
        if ((!replaced || entry == replaced) && !is_listed(kept, scenario, finding) &&
            !is_listed(updated, scenario, finding))
            json_array_append_new(
                updated, entry_for(scenario, finding, member_text_or(entry, "reason", NEW_REASON)));
    }
}

/* Entries keep their order, so that the file's diff shows only what changed. */
json_t *known_updated(const json_t *entries, const json_t *result)
{
    json_t *kept = json_array();
    json_t *updated = json_array();
    size_t index;
    json_t *item;
    json_array_foreach (entries, index, item)
        if (is_kept(item, result))
            json_array_append(kept, item);
    json_array_foreach (entries, index, item) {
        if (is_kept(item, result))
            json_array_append(updated, item);
        else
            add_findings(updated, kept, entries, scenario_of(item, result), item);
    }
    json_array_foreach (json_object_get(result, "scenarios"), index, item)
        add_findings(updated, kept, entries, item, NULL);
    json_decref(kept);
    return updated;
}
