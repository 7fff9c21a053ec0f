#include "reports/mutation_console.h"

#include "harness/base/json.h"
#include "mutants/verdict.h"
#include "reports/console.h"
#include "reports/finding.h"
#include "reports/generated_console.h"
#include "reports/matrix.h"

enum { ID_COLUMN = 14, DETAIL_COLUMN = 48 };

static enum style style_of(const char *status)
{
    if (text_is(status, "killed"))
        return STYLE_GOOD;
    return text_is(status, "survived") || text_is(status, "uncovered") ||
                   text_is(status, "overkilled")
               ? STYLE_BAD
               : STYLE_DOUBT;
}

static void print_ids(struct screen *screen, const json_t *ids)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(ids); i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", json_string_value(json_array_get(ids, i)));
    screen_prose(screen, buffer_text(&text));
    buffer_release(&text);
}

void console_print_mutant(struct screen *screen, const json_t *mutant)
{
    const char *status = member_text(mutant, "status");
    screen_put(screen, style_of(status), "%s", status);
    screen_pad(screen, ID_COLUMN);
    const json_t *killers = json_object_get(mutant, "detected_by");
    if (!killers && text_is(status, "killed"))
        killers = json_object_get(mutant, "killed_by");
    if (!json_array_size(killers)) {
        screen_line(screen, STYLE_PLAIN, "%s", member_text(mutant, "id"));
        return;
    }
    screen_put(screen, STYLE_PLAIN, "%s ", member_text(mutant, "id"));
    screen_pad(screen, DETAIL_COLUMN);
    screen_put(screen, STYLE_DIM, "by ");
    print_ids(screen, killers);
}

/* The mutant's diff, and the findings of the scenarios that it names. */
static void print_close_up(struct screen *screen, const json_t *mutant)
{
    screen_put(screen, STYLE_BOLD, "%s  ", member_text(mutant, "id"));
    screen_prose(screen, member_text(mutant, "description"));
    screen_end_line(screen);
    size_t index;
    const json_t *edit;
    json_array_foreach (json_object_get(mutant, "edits"), index, edit) {
        screen_line(screen, STYLE_DIM, "  %s:%lld", member_text(edit, "file"),
                    json_integer_value(json_at(edit, "/location/start/line")));
        screen_block(screen, STYLE_BAD, "  - ", member_text(edit, "removed"));
        screen_block(screen, STYLE_GOOD, "  + ", member_text(edit, "added"));
        screen_end_line(screen);
    }
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, scenario)
        if (json_has_text(json_object_get(mutant, "killed_by"), id) ||
            json_has_text(json_object_get(mutant, "survives"), id))
            findings_print(screen, scenario);
}

static void print_unkilled(struct screen *screen, const json_t *result, const json_t *mutant)
{
    const char *status = member_text(mutant, "status");
    screen_put(screen, style_of(status), "%s  ", status);
    screen_put(screen, STYLE_BOLD, "%s   ", member_text(mutant, "id"));
    screen_prose(screen, member_text(mutant, "description"));
    screen_block(screen, STYLE_PLAIN, "  ", member_text(mutant, "reason"));
    const json_t *red = json_object_get(mutant, "red");
    if (json_array_size(red)) {
        screen_put(screen, STYLE_BOLD, "  red:    ");
        print_ids(screen, red);
    }
    rerun_print(screen, "mutate", result, member_text(mutant, "id"));
    screen_end_line(screen);
}

static void print_unusable(struct screen *screen, const json_t *result)
{
    bool any = false;
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(result, "baseline"), id, scenario) {
        if (verdict_of(scenario) == VERDICT_PASS || verdict_of(scenario) == VERDICT_SKIP)
            continue;
        if (!any)
            screen_line(screen, STYLE_DOUBT, "These do not pass unmutated, so they cannot kill:");
        any = true;
        screen_put(screen, STYLE_PLAIN, "  %s (%s) ", id, member_text(scenario, "verdict"));
        screen_prose(screen, member_text(scenario, "reason"));
    }
    if (any)
        screen_end_line(screen);
}

static void print_never_red(struct screen *screen, const json_t *result)
{
    const json_t *ids = json_object_get(result, "never_red");
    if (!json_array_size(ids))
        return;
    screen_line(screen, STYLE_BAD, "These pass, but no mutant turned them red:");
    screen_pad(screen, 2);
    print_ids(screen, ids);
    if (!member_flag(result, "generated"))
        screen_line(screen, STYLE_DIM, "  Name each in the killed_by of a mutant that it catches.");
    screen_end_line(screen);
}

static void print_expectations(struct screen *screen, const json_t *expectations)
{
    const json_t *never_red = json_object_get(expectations, "neverRed");
    json_int_t tested = member_integer(expectations, "tested");
    if (json_array_size(never_red)) {
        screen_line(screen, STYLE_DOUBT,
                    "No mutant turned %zu of %lld expectations red (scenario:line clause):",
                    json_array_size(never_red), tested);
        screen_pad(screen, 2);
        print_ids(screen, never_red);
        screen_end_line(screen);
    } else if (tested) {
        screen_line(screen, STYLE_GOOD, "Each of the %lld expectations has been red.", tested);
    }
}

static void print_tally(struct screen *screen, const json_t *result)
{
    const json_t *mutants = json_object_get(result, "mutants");
    json_t *counts = json_pack("{s:i}", "killed", 0);
    for (size_t i = 0; i < json_array_size(mutants); i++) {
        const char *status = member_text(json_array_get(mutants, i), "status");
        json_object_set_new(counts, status, json_integer(member_integer(counts, status) + 1));
    }
    const char *status;
    const json_t *count;
    json_object_foreach (counts, status, count)
        screen_put(screen, style_of(status), "%s%lld %s", screen->column ? ", " : "",
                   json_integer_value(count), status);
    json_decref(counts);
    size_t never_red = json_array_size(json_object_get(result, "never_red"));
    if (never_red)
        screen_put(screen, STYLE_BAD, ", %zu %s%s never red", never_red,
                   member_flag(result, "generated") ? "test" : "scenario", plural(never_red));
    screen_line(screen, STYLE_PLAIN, " in %.1fs (seed %lld)",
                json_number_value(json_object_get(result, "seconds")),
                member_integer(result, "seed"));
}

static void print_named(struct screen *screen, const json_t *result)
{
    const json_t *mutants = json_object_get(result, "mutants");
    matrix_print(screen, result);
    if (json_array_size(mutants) == 1)
        print_close_up(screen, json_array_get(mutants, 0));
    size_t index;
    const json_t *mutant;
    json_array_foreach (mutants, index, mutant)
        if (!member_is(mutant, "status", "killed"))
            print_unkilled(screen, result, mutant);
}

void console_print_mutation(struct screen *screen, const json_t *result)
{
    screen_end_line(screen);
    if (member_text(result, "problem")) {
        console_print_problem(screen, result);
        return;
    }
    if (member_flag(result, "generated"))
        console_print_generated(screen, result);
    else
        print_named(screen, result);
    print_unusable(screen, result);
    print_never_red(screen, result);
    print_expectations(screen, json_object_get(result, "expectations"));
    console_print_score(screen, result);
    print_tally(screen, result);
}
