#include "reports/causes.h"

#include "harness/base/json.h"
#include "harness/diagnosis/catalogue.h"
#include "harness/judge/evidence.h"
#include "reports/finding.h"
#include "reports/standing.h"
#include "reports/writes.h"

#include <stdlib.h>

enum { GRAVITY_COLUMN = 62 };

json_t *causes_new(const json_t *result)
{
    json_t *causes = json_array();
    size_t index;
    json_t *cause;
    json_array_foreach (json_object_get(result, "causes"), index, cause)
        if (!member_flag(cause, "known"))
            json_array_append(causes, cause);
    return causes;
}

const json_t *cause_scenario(const json_t *result, const json_t *cause)
{
    return json_array_get(json_object_get(result, "scenarios"),
                          (size_t)json_integer_value(json_at(cause, "/shown/scenario")));
}

const json_t *cause_finding(const json_t *result, const json_t *cause)
{
    return json_array_get(json_object_get(cause_scenario(result, cause), "findings"),
                          (size_t)json_integer_value(json_at(cause, "/shown/finding")));
}

json_t *causes_unexplained(const json_t *result)
{
    json_t *rest = json_array();
    json_auto_t *sorted = standing_sort(result);
    size_t i, j;
    json_t *scenario, *finding;
    json_array_foreach (sorted, i, scenario) {
        json_auto_t *findings = json_array();
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            if (!member_text(finding, "cause"))
                json_array_append(findings, finding);
        json_auto_t *part = json_copy(scenario);
        json_object_set(part, "findings", findings);
        if (findings_first_new(part))
            json_array_append(rest, part);
    }
    return rest;
}

char *causes_headline(const json_t *result)
{
    json_auto_t *causes = causes_new(result);
    json_auto_t *rest = causes_unexplained(result);
    size_t faults = json_array_size(causes);
    size_t failed = standing_count(result, STANDING_FAIL);
    size_t left = json_array_size(rest);
    struct buffer text = {0};
    buffer_printf(&text, "%zu fault%s explain%s ", faults, plural(faults), faults == 1 ? "s" : "");
    if (left && left < failed)
        buffer_printf(&text, "%zu of ", failed - left);
    else if (left)
        buffer_printf(&text, "part of ");
    buffer_printf(&text, "%zu failed scenario%s.", failed, plural(failed));
    return buffer_take(&text);
}

char *cause_gravity(const json_t *cause)
{
    const struct grade *severity = grade_find(severity_list(), member_text(cause, "severity"));
    return text_format("%s, %s", severity ? severity->words : "fault",
                       member_text_or(cause, "when", "at some time"));
}

static void add_list(struct buffer *text, const char *before, const json_t *words)
{
    for (size_t i = 0; i < json_array_size(words); i++)
        buffer_printf(text, "%s%s", i ? ", " : before, json_string_value(json_array_get(words, i)));
}

char *cause_sightings(const json_t *cause)
{
    struct buffer text = {0};
    add_list(&text, "", json_object_get(cause, "scenarios"));
    add_list(&text, " (on ", json_object_get(cause, "writes"));
    buffer_printf(&text, "%s", json_object_get(cause, "writes") ? ")" : "");
    return buffer_take(&text);
}

static void print_prose(struct screen *screen, const char *label, const char *text)
{
    if (!text)
        return;
    screen_put(screen, STYLE_BOLD, "  %s", label);
    screen_prose(screen, text);
}

/* One timeline shows one field or effect, and the fault may concern others. */
static void print_others(struct screen *screen, const json_t *result, const json_t *cause)
{
    const json_t *shown = cause_finding(result, cause);
    json_auto_t *others = json_object();
    size_t i, j;
    const json_t *scenario, *finding;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario)
        json_array_foreach (json_object_get(scenario, "findings"), j, finding)
            if (member_is(finding, "cause", member_text(cause, "id")) &&
                member_is(finding, "rule", member_text(shown, "rule")) &&
                text_is(write_of(scenario), write_of(cause_scenario(result, cause))) &&
                !member_is(finding, "about", member_text(shown, "about")))
                words_add(others, "about", member_text(finding, "about"));
    struct buffer text = {0};
    add_list(&text, "about ", json_object_get(others, "about"));
    print_prose(screen, "also:   ", text.data);
    buffer_release(&text);
}

/* Whoever wrote a scenario of their own knows the server better than the catalogue does. */
static void print_own_fixes(struct screen *screen, const json_t *result, const json_t *cause)
{
    json_auto_t *fixes = json_object();
    size_t index;
    const json_t *item;
    json_array_foreach (json_object_get(result, "scenarios"), index, item)
        if (member_flag(item, "own") &&
            json_find_where(json_object_get(item, "findings"), "cause", member_text(cause, "id")))
            words_add(fixes, "own", member_text(item, "fix"));
    json_array_foreach (json_object_get(fixes, "own"), index, item)
        print_prose(screen, "yours:  ", json_string_value(item));
}

/* The settings that would settle it, if the server means to do this. Each is given once. */
static void print_advice(struct screen *screen, const json_t *result, const json_t *cause)
{
    json_auto_t *given = json_array();
    size_t index;
    const json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        const char *advice = member_text(scenario, "advice");
        if (!advice || json_has_text(given, advice) ||
            !member_is(json_at(scenario, "/findings/0"), "cause", member_text(cause, "id")))
            continue;
        json_array_append_new(given, json_string(advice));
        screen_block(screen, STYLE_DIM, "  + ", advice);
    }
}

void cause_print_account(struct screen *screen, const json_t *result, const json_t *cause)
{
    const json_t *scenario = cause_scenario(result, cause);
    print_prose(screen, " ", member_text(cause, "why"));
    print_prose(screen, " ", member_text(cause, "beyond_library"));
    screen_end_line(screen);
    finding_print(screen, scenario, cause_finding(result, cause));
    char *sightings = cause_sightings(cause);
    print_others(screen, result, cause);
    print_prose(screen, "fix:    ", member_text(cause, "fix"));
    print_own_fixes(screen, result, cause);
    print_prose(screen, "seen:   ", sightings);
    print_prose(screen, "played: ", json_string_value(json_at(scenario, "/explored/summary")));
    free(sightings);
    struct rerun rerun = rerun_of_scenario(result, scenario);
    rerun_print(screen, &rerun);
    print_advice(screen, result, cause);
}

static void print_heading(struct screen *screen, size_t index, const json_t *cause)
{
    char *gravity = cause_gravity(cause);
    screen_put(screen, STYLE_BOLD, "%-2zu %s  ", index + 1, member_text(cause, "summary"));
    screen_pad(screen, GRAVITY_COLUMN);
    screen_line(screen, member_is(cause, "severity", "wording") ? STYLE_DOUBT : STYLE_BAD, "%s",
                gravity);
    free(gravity);
}

void causes_print(struct screen *screen, const json_t *result)
{
    json_auto_t *causes = causes_new(result);
    if (!json_array_size(causes))
        return;
    char *headline = causes_headline(result);
    screen_line(screen, STYLE_BAD, "%s", headline);
    screen_end_line(screen);
    free(headline);
    size_t index;
    const json_t *cause;
    json_array_foreach (causes, index, cause) {
        print_heading(screen, index, cause);
        cause_print_account(screen, result, cause);
        screen_end_line(screen);
    }
}

void causes_print_brief(struct screen *screen, const json_t *result)
{
    json_auto_t *causes = causes_new(result);
    size_t index;
    const json_t *cause;
    json_array_foreach (causes, index, cause)
        print_heading(screen, index, cause);
    /* A list that left these out would pass for the whole of what is wrong. */
    json_auto_t *rest = json_array_size(causes) ? causes_unexplained(result) : NULL;
    struct buffer labels = {0};
    const json_t *scenario;
    json_array_foreach (rest, index, scenario)
        buffer_printf(&labels, "%s%s", index ? ", " : "", scenario_label(scenario));
    if (labels.size) {
        screen_put(screen, STYLE_BAD, "and, with no known cause: ");
        screen_prose(screen, labels.data);
    }
    buffer_release(&labels);
}
