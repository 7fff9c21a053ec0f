#include "harness/interpreter/trial_outcome.h"

#include "harness/base/json.h"
#include "harness/interpreter/finding_sources.h"
#include "harness/judge/circumstances.h"
#include "harness/judge/habits.h"

#include <stdio.h>
#include <string.h>

/* The trial's timeline, with what each of its findings says of a line. */
static json_t *noted_timeline(const struct trial *trial)
{
    json_t *timeline = timeline_to_json(&trial->history.timeline);
    list_foreach (struct finding, finding, &trial->findings) {
        json_t *line = json_array_get(timeline, finding->line);
        if (!json_object_get(line, "note"))
            json_object_set_new(line, "note", json_string(symptom_note(finding->symptom)));
    }
    return timeline;
}

static void add_part(struct buffer *text, const char *separator, const char *part)
{
    if (part)
        buffer_printf(text, "%s%s", text->size ? separator : "", part);
}

/* A write with several effects has several places "after the write". */
static void add_effects_so_far(struct buffer *place, const struct history *history)
{
    const struct attempt *struck = history->attempts.count ? history->attempts.items[0] : NULL;
    const struct count *first = history->counts.count ? history->counts.items[0] : NULL;
    const struct attempt *next = history->attempts.count > 1 ? history->attempts.items[1] : NULL;
    const char *name;
    json_t *number;
    if (!struck || !first || json_object_size(first->effects) < 2 ||
        (next && next->sent < first->at))
        return;
    const char *separator = " to ";
    json_object_foreach (first->effects, name, number) {
        if (json_integer_value(number) > 0) {
            add_part(place, separator, name);
            separator = ", ";
        }
    }
}

static json_t *describe_where(const struct trial *trial, const char *name)
{
    struct buffer where = {0};
    /* A job's step names its worker already. */
    const char *doer =
        name && trial->jobs.were_struck && trial->where ? strstr(trial->where, ", in ") : NULL;
    add_part(&where, "", doer && text_starts(doer + strlen(", in "), name) ? NULL : name);
    add_part(&where, ": ", trial->where);
    json_t *text = json_from_text(where.data);
    buffer_release(&where);
    return text;
}

static json_t *describe_place(const struct trial *trial, const struct finding *finding,
                              const char *name)
{
    struct buffer place = {0};
    if (finding->rule == RULE_DIALECT && finding->about)
        return NULL; /* a class of answers is worded in one place, wherever it is met */
    add_part(&place, "", name);
    add_part(&place, ": ", trial->place);
    if (trial->place && trial->phase == PHASE_WRITTEN)
        add_effects_so_far(&place, &trial->history);
    json_t *text = json_from_text(place.size ? place.data : NO_FAULT);
    buffer_release(&place);
    return text;
}

/* The outcome's finding that shows this timeline, or NULL if it has kept an earlier trial's. */
static json_t *find_shown(const struct outcome *outcome, const json_t *timeline)
{
    size_t i;
    json_t *entry;
    json_array_foreach (outcome->findings, i, entry)
        if (json_object_get(entry, "timeline") == timeline)
            return entry;
    return NULL;
}

void outcome_add_findings(struct outcome *outcome, const struct trial *trial, const char *name)
{
    json_auto_t *timelines = json_array();
    list_foreach (struct finding, finding, &trial->findings) {
        json_t *timeline = noted_timeline(trial);
        json_array_append_new(timelines, timeline);
        json_t *entry = json_pack(
            "{sssosiso*so*so*so*so*sO}", "rule", rule_name(finding->rule), "message",
            json_from_text(finding->message), "trials", 1, "where", describe_where(trial, name),
            "place", describe_place(trial, finding, name), "about", json_from_text(finding->about),
            "chance", trial->has_race ? json_true() : NULL, "log", json_from_text(finding->log),
            "timeline", timeline);
        int64_t pause_ms = circumstances_pause_ms(&trial->history, finding->line);
        json_object_set(entry, "evidence", finding->evidence);
        json_object_set_new(entry, "pause_ms", pause_ms ? json_integer(pause_ms) : NULL);
        if (outcome_add_finding(outcome, entry))
            snprintf(outcome->findings_advice, sizeof outcome->findings_advice, "%s",
                     finding->advice ? finding->advice : "");
        json_t *shown = find_shown(outcome, timeline);
        if (shown)
            finding_add_sources(shown, trial, finding);
    }
    /* This comes last, since until then an event is found in its array by its `line`. */
    for (size_t i = 0; i < json_array_size(timelines); i++)
        timeline_insert_log_lines(&trial->history.timeline, json_array_get(timelines, i));
    habits_merge(&outcome->habits, trial->habits);
    /* What a doubt was cast on has lost its finding, and is neither met nor red. */
    if (trial->findings.count || trial->state != TRIAL_INCONCLUSIVE)
        expectations_add(&outcome->expectations, trial->expectations);
}

void outcome_add_point(struct outcome *outcome, const struct trial *trial, struct fault_point point)
{
    const struct finding *worst = trial->findings.count ? trial->findings.items[0] : NULL;
    bool was_judged = worst || trial->state == TRIAL_RUNNING || trial->state == TRIAL_DONE ||
                      trial->state == TRIAL_WAITED;
    bool is_plain = point.path == &trial->executor->facts.path;
    if (trial->swept_at == NO_INDEX || !was_judged || !is_plain)
        return;
    if (!outcome->points)
        outcome->points = json_array();
    json_array_append_new(outcome->points,
                          json_pack("{sIssss*}", "step", (json_int_t)trial->swept_at, "fault",
                                    fault_name(point.fault), "broke",
                                    worst ? rule_name(worst->rule) : NULL));
}
