#include "reports/mutation_console.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "reports/console.h"
#include "reports/finding.h"
#include "reports/matrix.h"
#include "reports/mutation_score.h"

#include <stdlib.h>

enum { ID_COLUMN = 14, DETAIL_COLUMN = 48 };

static enum style style_of(enum mutant_status status, enum mutant_kind kind)
{
    if (status == STATUS_KILLED)
        return STYLE_GOOD;
    return status_meaning(status, kind).counts_as == COUNTS_MISSED ? STYLE_BAD : STYLE_DOUBT;
}

static bool is_undetected(const struct mutant *mutant)
{
    return mutant_counts_as(mutant) == COUNTS_MISSED ||
           mutant_counts_as(mutant) == COUNTS_UNDECIDED;
}

static void print_ids(struct screen *screen, const json_t *ids)
{
    struct buffer text = {0};
    for (size_t i = 0; i < json_array_size(ids); i++)
        buffer_printf(&text, "%s%s", i ? ", " : "", json_string_value(json_array_get(ids, i)));
    screen_prose(screen, buffer_text(&text));
    buffer_release(&text);
}

void console_print_mutant(struct screen *screen, const struct mutant *mutant)
{
    screen_put(screen, style_of(mutant->status, mutant->kind), "%s", status_name(mutant->status));
    screen_pad(screen, ID_COLUMN);
    bool is_killed_by_name = mutant->kind == MUTANT_NAMED && mutant->status == STATUS_KILLED;
    const json_t *killers = is_killed_by_name ? mutant->killed_by : mutant->detected_by;
    if (!json_array_size(killers)) {
        screen_line(screen, STYLE_PLAIN, "%s", mutant->id);
        return;
    }
    screen_put(screen, STYLE_PLAIN, "%s ", mutant->id);
    screen_pad(screen, DETAIL_COLUMN);
    screen_put(screen, STYLE_DIM, "by ");
    print_ids(screen, killers);
}

/* Generated mutants come in hundreds, so those of one function share a row. */
static struct matrix_row *row_for(struct list *rows, const struct mutant *mutant)
{
    char *label = mutant->kind == MUTANT_NAMED
                      ? text_copy(mutant->id)
                      : text_format("%s:%s", mutant_first_edit(mutant)->file, mutant->function);
    struct matrix_row *row = list_last(rows);
    if (row && text_is(row->label, label)) {
        free(label);
        return row;
    }
    row = allocate(sizeof *row);
    *row = (struct matrix_row){.label = label, .results = json_object(), .red = json_array()};
    list_append(rows, row);
    return row;
}

static void add_to_row(struct matrix_row *row, const struct mutant *mutant)
{
    const char *id;
    json_t *result;
    json_object_foreach (mutant->results, id, result)
        if (verdict_of(json_object_get(row->results, id)) != VERDICT_PASS)
            json_object_set(row->results, id, result);
    json_array_extend(row->red, mutant->red);
    row->marked |= is_undetected(mutant);
}

static void print_matrix(struct screen *screen, const struct mutation *mutation)
{
    struct list rows = {0};
    list_foreach (const struct mutant, mutant, &mutation->mutants)
        add_to_row(row_for(&rows, mutant), mutant);
    matrix_print(screen, mutation->unmutated, &rows);
    list_foreach (struct matrix_row, row, &rows) {
        free(row->label);
        json_decref(row->results);
        json_decref(row->red);
    }
    list_release(&rows, free);
}

static void print_diff(struct screen *screen, const struct edit *edit)
{
    screen_block(screen, STYLE_BAD, "  - ", edit->removed);
    screen_block(screen, STYLE_GOOD, "  + ", edit->added);
}

static void print_rerun(struct screen *screen, const struct mutation *mutation,
                        const struct mutant *mutant)
{
    const char *command = mutant->kind == MUTANT_NAMED ? "mutate" : "mutate --generated";
    rerun_print(screen, &(struct rerun){command, mutation->target, mutant->id, mutation->seed,
                                        mutation->writes, 0});
    screen_end_line(screen);
}

/* The mutant's diff, and the findings of the scenarios that it names. */
static void print_close_up(struct screen *screen, const struct mutant *mutant)
{
    screen_put(screen, STYLE_BOLD, "%s  ", mutant->id);
    screen_prose(screen, mutant->description);
    screen_end_line(screen);
    list_foreach (const struct edit, edit, &mutant->edits) {
        screen_line(screen, STYLE_DIM, "  %s:%ld", edit->file, edit->start.line);
        print_diff(screen, edit);
        screen_end_line(screen);
    }
    const char *id;
    const json_t *scenario;
    json_object_foreach (mutant->results, id, scenario)
        if (json_has_text(mutant->killed_by, id) || json_has_text(mutant->survives, id))
            findings_print(screen, scenario);
    json_auto_t *causes = mutant_causes(mutant);
    if (json_array_size(causes)) {
        screen_put(screen, STYLE_BOLD, "  cause:  ");
        print_ids(screen, causes);
    }
}

static void print_named(struct screen *screen, const struct mutation *mutation)
{
    if (mutation->mutants.count == 1)
        print_close_up(screen, mutation->mutants.items[0]);
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        if (!is_undetected(mutant))
            continue;
        screen_put(screen, style_of(mutant->status, mutant->kind), "%s  ",
                   status_name(mutant->status));
        screen_put(screen, STYLE_BOLD, "%s   ", mutant->id);
        screen_prose(screen, mutant->description);
        screen_block(screen, STYLE_PLAIN, "  ", mutant->reason);
        if (json_array_size(mutant->red)) {
            screen_put(screen, STYLE_BOLD, "  red:    ");
            print_ids(screen, mutant->red);
        }
        print_rerun(screen, mutation, mutant);
    }
}

static void print_kills_by_test(struct screen *screen, const struct mutation *mutation)
{
    screen_line(screen, STYLE_BOLD, "Mutants killed, by test:");
    const char *id;
    const json_t *test;
    json_object_foreach (mutation->unmutated, id, test) {
        size_t kills = 0;
        list_foreach (const struct mutant, mutant, &mutation->mutants)
            kills += json_has_text(mutant->red, id);
        if (kills)
            screen_line(screen, STYLE_PLAIN, "%6zu  %s", kills, id);
    }
    screen_end_line(screen);
}

static void print_generated(struct screen *screen, const struct mutation *mutation)
{
    if (mutation_score(mutation).with_status[STATUS_KILLED])
        print_kills_by_test(screen, mutation);
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        if (!is_undetected(mutant) && !mutant->stale)
            continue;
        const struct edit *edit = mutant_first_edit(mutant);
        const char *status = status_name(mutant->status);
        screen_put(screen, STYLE_BAD, "%s  ", mutant->stale ? "stale" : status);
        screen_put(screen, STYLE_BOLD, "%s:%ld   ", edit->file, edit->start.line);
        screen_prose(screen, mutant->description);
        print_diff(screen, edit);
        if (mutant->consequence && !mutant->stale) {
            screen_put(screen, STYLE_BOLD, "  risk:   ");
            screen_prose(screen, mutant->consequence);
        }
        if (mutant->stale)
            screen_line(screen, STYLE_PLAIN, "  It is %s, so delete it from `mutate.set_aside`.",
                        status);
        if (mutant->status != STATUS_UNCOVERED)
            screen_block(screen, STYLE_PLAIN, "  ", mutant->reason);
        print_rerun(screen, mutation, mutant);
    }
}

static void print_unusable(struct screen *screen, const struct mutation *mutation)
{
    bool any = false;
    const char *id;
    const json_t *scenario;
    json_object_foreach (mutation->unmutated, id, scenario) {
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

static void print_never_red(struct screen *screen, const struct mutation *mutation)
{
    if (!json_array_size(mutation->never_red))
        return;
    screen_line(screen, STYLE_BAD, "These pass, but no mutant turned them red:");
    screen_pad(screen, 2);
    print_ids(screen, mutation->never_red);
    if (mutation->kind == MUTANT_NAMED)
        screen_line(screen, STYLE_DIM, "  Name each in the killed_by of a mutant that it catches.");
    screen_end_line(screen);
}

static void print_expectations(struct screen *screen, const struct mutation *mutation)
{
    const json_t *never_red = mutation->expectations_never_red;
    size_t tested = mutation->expectations_tested;
    if (json_array_size(never_red)) {
        screen_line(screen, STYLE_DOUBT,
                    "No mutant turned %zu of %zu expectations red (scenario:line clause):",
                    json_array_size(never_red), tested);
        screen_pad(screen, 2);
        print_ids(screen, never_red);
        screen_end_line(screen);
    } else if (tested) {
        screen_line(screen, STYLE_GOOD, "Each of the %zu expectations has been red.", tested);
    }
}

static void print_cut_off(struct screen *screen, const struct mutation *mutation)
{
    json_auto_t *ids = score_list_cut_off(mutation);
    if (!json_array_size(ids))
        return;
    screen_line(screen, STYLE_DOUBT,
                "These were not seen red, but a run stops at its first failure:");
    screen_pad(screen, 2);
    print_ids(screen, ids);
    screen_line(screen, STYLE_DIM,
                "  --matrix runs every test, and says which no mutant turns red.");
    screen_end_line(screen);
}

static void print_score(struct screen *screen, const struct mutation *mutation)
{
    json_auto_t *score = score_to_json(mutation);
    char *killed = score_describe_killed(score), *detected = score_describe_detected(score);
    if (killed) {
        bool is_full = member_integer(score, "killed") == member_integer(score, "judged");
        screen_line(screen, is_full ? STYLE_GOOD : STYLE_BOLD, "%s", killed);
        screen_line(screen, STYLE_PLAIN, "%s", detected);
    }
    free(detected);
    free(killed);
}

/* The killed come first, and then the other statuses in the order in which they occur. */
static void print_tally(struct screen *screen, const struct mutation *mutation)
{
    struct score score = mutation_score(mutation);
    bool shown[STATUSES] = {[STATUS_KILLED] = true};
    screen_put(screen, STYLE_GOOD, "%zu %s", score.with_status[STATUS_KILLED],
               status_name(STATUS_KILLED));
    list_foreach (const struct mutant, mutant, &mutation->mutants) {
        enum mutant_status status = mutant->status;
        if (!shown[status])
            screen_put(screen, style_of(status, mutant->kind), ", %zu %s",
                       score.with_status[status], status_name(status));
        shown[status] = true;
    }
    size_t never_red = json_array_size(mutation->never_red);
    if (never_red)
        screen_put(screen, STYLE_BAD, ", %zu %s%s never red", never_red,
                   mutation->kind == MUTANT_GENERATED ? "test" : "scenario", plural(never_red));
    screen_line(screen, STYLE_PLAIN, " in %.1fs (seed %llu)", mutation->seconds,
                (unsigned long long)mutation->seed);
}

void console_print_mutation(struct screen *screen, const struct mutation *mutation)
{
    screen_end_line(screen);
    if (mutation->problem) {
        console_print_problem(screen, mutation->problem);
        return;
    }
    print_matrix(screen, mutation);
    if (mutation->kind == MUTANT_GENERATED)
        print_generated(screen, mutation);
    else
        print_named(screen, mutation);
    print_unusable(screen, mutation);
    print_never_red(screen, mutation);
    print_cut_off(screen, mutation);
    print_expectations(screen, mutation);
    print_score(screen, mutation);
    print_tally(screen, mutation);
}
