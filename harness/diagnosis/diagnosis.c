#include "harness/diagnosis/diagnosis.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/diagnosis/catalogue.h"
#include "harness/diagnosis/design.h"
#include "harness/diagnosis/inference.h"
#include "harness/judge/evidence.h"
#include "harness/judge/parts.h"

#include <stdlib.h>

/* One finding, with its place in a result. */
struct example {
    size_t scenario_at, finding_at;
    const json_t *scenario, *finding;
};

void diagnosis_label(json_t *result)
{
    json_auto_t *parts = result_split(result);
    const char *write;
    const json_t *part;
    json_object_foreach (parts, write, part) {
        const json_t *scenarios = json_object_get(part, "scenarios");
        json_t *learned = json_object_get(part, "learned");
        json_auto_t *habits = inference_habits(scenarios);
        inference_label(scenarios);
        char *design = design_describe(learned, habits);
        json_object_set_new(learned, "design", json_from_text(design));
        free(design);
    }
}

/* The result's parts, each with the "words" of its design, by which a fix is chosen. */
static json_t *split_with_designs(const json_t *result)
{
    json_t *parts = result_split(result);
    const char *write;
    json_t *part;
    json_object_foreach (parts, write, part) {
        json_auto_t *habits = inference_habits(json_object_get(part, "scenarios"));
        struct design design = design_read(json_object_get(part, "learned"));
        json_object_set_new(part, "words", design_words(&design, habits));
    }
    return parts;
}

static const char *choose_fix(const struct cause *cause, const json_t *part)
{
    size_t index;
    const json_t *variant;
    json_array_foreach (cause->fixes, index, variant)
        if (pattern_fits(json_object_get(variant, "when"), json_object_get(part, "words")))
            return member_text(variant, "fix");
    return cause->fix;
}

static json_t *describe_limit(const struct cause *cause, const json_t *learned)
{
    struct design design = design_read(learned);
    if (!cause->spans_stores || !design_has_two_stores(&design))
        return NULL;
    return json_sprintf("No library can mend this: the keys are in %s and the data in %s, and "
                        "nothing changes both at once.",
                        design_store_of(design.keys), design_store_of(design.write));
}

static size_t count_lines(const json_t *finding)
{
    size_t index, count = 0;
    const json_t *event;
    json_array_foreach (json_object_get(finding, "timeline"), index, event)
        count += !json_object_get(event, "log");
    return count;
}

static int compare_flags(const json_t *one, const json_t *other, const char *member)
{
    return (json_object_get(one, member) != NULL) - (json_object_get(other, member) != NULL);
}

/*
 * The one to show is new, the gravest, needs no luck, and is the likeliest. Then it is not one that
 * the search wrote down as a "scenario", which takes long to find again, and then the shortest.
 */
static bool shows_better(const json_t *one, const json_t *other)
{
    int order = compare_flags(one, other, "known");
    order = order ? order : inference_compare_severity(one, other);
    order = order ? order : compare_flags(one, other, "chance");
    order = order ? order : inference_compare(one, other);
    order = order ? order : compare_flags(one, other, "scenario");
    return order ? order < 0 : count_lines(one) < count_lines(other);
}

/* Lists in `entry` the scenarios and writes that show the cause, and returns its best finding. */
static struct example choose_example(const json_t *scenarios, const char *id, json_t *entry)
{
    struct example best = {0}, each;
    json_array_foreach (scenarios, each.scenario_at, each.scenario) {
        json_t *findings = json_object_get(each.scenario, "findings");
        json_array_foreach (findings, each.finding_at, each.finding) {
            if (!member_is(each.finding, "cause", id))
                continue;
            words_add(entry, "scenarios", member_text(each.scenario, "id"));
            words_add(entry, "writes", member_text(each.scenario, "write"));
            if (!best.finding || shows_better(each.finding, best.finding))
                best = each;
        }
    }
    return best;
}

static json_t *describe_likelihood(const json_t *finding)
{
    const struct grade *grade = grade_find(likelihood_list(), member_text(finding, "likelihood"));
    if (grade && text_is(grade->id, "pause") && member_integer(finding, "pause_ms"))
        return json_sprintf("%s of %s", grade->words,
                            duration_format(member_integer(finding, "pause_ms")).text);
    return json_from_text(grade ? grade->words : NULL);
}

/* A new object, or NULL if no finding has that cause. */
static json_t *describe_cause(const struct cause *cause, const json_t *result, const json_t *parts)
{
    json_auto_t *seen = json_object();
    struct example best = choose_example(json_object_get(result, "scenarios"), cause->id, seen);
    if (!best.finding)
        return NULL;
    const json_t *part = json_object_get(parts, write_of(best.scenario));
    json_t *entry = json_pack(
        "{sssO*sO*so*ssssssso*so*s{sIsI}}", "id", cause->id, "severity",
        json_object_get(best.finding, "severity"), "likelihood",
        json_object_get(best.finding, "likelihood"), "when", describe_likelihood(best.finding),
        "summary", cause->summary, "why", cause->why, "fix", choose_fix(cause, part),
        "beyond_library", describe_limit(cause, json_object_get(part, "learned")), "known",
        member_text(best.finding, "known") ? json_true() : NULL, "shown", "scenario",
        (json_int_t)best.scenario_at, "finding", (json_int_t)best.finding_at);
    json_object_update(entry, seen);
    return entry;
}

/* Among equals the more basic cause stays first. */
static json_t *describe_causes(const json_t *result, const json_t *parts)
{
    json_t *causes = json_array();
    list_foreach (const struct cause, cause, cause_list()) {
        json_t *entry = describe_cause(cause, result, parts);
        size_t at = json_array_size(causes);
        while (entry && at && inference_compare(entry, json_array_get(causes, at - 1)) < 0)
            at--;
        json_array_insert_new(causes, at, entry);
    }
    return causes;
}

void diagnosis_list_causes(json_t *result)
{
    json_auto_t *parts = split_with_designs(result);
    json_object_set_new(result, "causes", describe_causes(result, parts));
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result, "scenarios"), index, scenario) {
        const struct cause *cause =
            cause_find(member_text(json_at(scenario, "/findings/0"), "cause"));
        const json_t *part = json_object_get(parts, write_of(scenario));
        if (cause && !member_flag(scenario, "own"))
            json_object_set_new(scenario, "fix", json_string(choose_fix(cause, part)));
    }
}

json_t *diagnosis_name_causes(json_t *scenarios)
{
    json_auto_t *result = json_pack("{sO}", "scenarios", scenarios);
    inference_label(scenarios);
    json_auto_t *parts = split_with_designs(result);
    json_auto_t *causes = describe_causes(result, parts);
    json_t *ids = json_array();
    for (size_t i = 0; i < json_array_size(causes); i++)
        json_array_append(ids, json_object_get(json_array_get(causes, i), "id"));
    return ids;
}
