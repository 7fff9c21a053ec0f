#include "reports/generated_console.h"

#include "harness/base/json.h"
#include "mutants/verdict.h"
#include "reports/finding.h"
#include "reports/matrix.h"

#include <stdlib.h>

static bool is_missed(const json_t *mutant)
{
    return member_is(mutant, "status", "survived") || member_is(mutant, "status", "uncovered") ||
           member_is(mutant, "status", "inconclusive");
}

static void add_to_row(json_t *row, const json_t *mutant)
{
    json_t *results = json_object_get(row, "scenarios");
    const char *id;
    json_t *result;
    json_object_foreach (json_object_get(mutant, "scenarios"), id, result)
        if (verdict_of(json_object_get(results, id)) != VERDICT_PASS)
            json_object_set(results, id, result);
    json_array_extend(json_object_get(row, "red"), json_object_get(mutant, "red"));
    if (is_missed(mutant))
        json_object_set_new(row, "status", json_string("survived"));
}

/* Hundreds of rows would tell nothing, so each function gets one for all of its mutants. */
static void print_matrix(struct screen *screen, const json_t *result)
{
    json_t *rows = json_array();
    json_t *row = NULL;
    size_t index;
    const json_t *mutant;
    json_array_foreach (json_object_get(result, "mutants"), index, mutant) {
        char *id = text_format("%s:%s", member_text(json_at(mutant, "/edits/0"), "file"),
                               member_text(mutant, "function"));
        if (!member_is(row, "id", id)) {
            row = json_pack("{s:s, s:s, s:{}, s:[]}", "id", id, "status", "killed", "scenarios",
                            "red");
            json_array_append_new(rows, row);
        }
        add_to_row(row, mutant);
        free(id);
    }
    json_t *view =
        json_pack("{s:O, s:o}", "baseline", json_object_get(result, "baseline"), "mutants", rows);
    matrix_print(screen, view);
    json_decref(view);
}

static void print_killers(struct screen *screen, const json_t *result)
{
    const json_t *mutants = json_object_get(result, "mutants");
    if (!json_integer_value(json_at(result, "/score/statuses/killed")))
        return;
    screen_line(screen, STYLE_BOLD, "Mutants killed, by test:");
    const char *id;
    const json_t *test;
    json_object_foreach (json_object_get(result, "baseline"), id, test) {
        size_t kills = 0;
        for (size_t i = 0; i < json_array_size(mutants); i++)
            kills += json_has_text(json_object_get(json_array_get(mutants, i), "red"), id);
        if (kills)
            screen_line(screen, STYLE_PLAIN, "%6zu  %s", kills, id);
    }
    screen_end_line(screen);
}

static void print_mutant(struct screen *screen, const json_t *result, const json_t *mutant)
{
    const json_t *edit = json_at(mutant, "/edits/0");
    bool stale = member_flag(mutant, "stale");
    screen_put(screen, STYLE_BAD, "%s  ", stale ? "stale" : member_text(mutant, "status"));
    screen_put(screen, STYLE_BOLD, "%s:%lld   ", member_text(edit, "file"),
               json_integer_value(json_at(edit, "/location/start/line")));
    screen_prose(screen, member_text(mutant, "description"));
    screen_block(screen, STYLE_BAD, "  - ", member_text(edit, "removed"));
    screen_block(screen, STYLE_GOOD, "  + ", member_text(edit, "added"));
    if (stale)
        screen_line(screen, STYLE_PLAIN, "  It is %s, so delete it from `mutate.set_aside`.",
                    member_text(mutant, "status"));
    if (!member_is(mutant, "status", "uncovered"))
        screen_block(screen, STYLE_PLAIN, "  ", member_text(mutant, "reason"));
    rerun_print(screen, "mutate --generated", result, member_text(mutant, "id"));
    screen_end_line(screen);
}

void console_print_generated(struct screen *screen, const json_t *result)
{
    print_matrix(screen, result);
    print_killers(screen, result);
    size_t index;
    const json_t *mutant;
    json_array_foreach (json_object_get(result, "mutants"), index, mutant)
        if (is_missed(mutant) || member_flag(mutant, "stale"))
            print_mutant(screen, result, mutant);
}

void console_print_score(struct screen *screen, const json_t *result)
{
    const json_t *score = json_object_get(result, "score");
    json_int_t detected = member_integer(score, "detected");
    json_int_t judged = detected + member_integer(score, "missed");
    json_int_t aside = json_integer_value(json_at(score, "/statuses/set-aside"));
    if (!judged)
        return;
    json_int_t per_mille = 1000 * detected / judged; /* rounded down: 100% means all */
    screen_put(screen, detected == judged ? STYLE_GOOD : STYLE_BOLD,
               "Detected %lld of %lld (%lld.%lld%%)", detected, judged, per_mille / 10,
               per_mille % 10);
    if (aside)
        screen_put(screen, STYLE_PLAIN, ", with %lld more set aside (%.1f%% of all)", aside,
                   100.0 * (double)aside / (double)(judged + aside));
    screen_end_line(screen);
}
