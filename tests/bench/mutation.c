/*
 * `make bench`: tries the same generated mutants twice, as `idemrig mutate` does and the plain way,
 * which rebuilds for each mutant and runs every test. It takes the arguments of `idemrig`, and
 * fails if the two ways disagree on any mutant.
 */
#include "harness/base/json.h"
#include "harness/kinds/load.h"
#include "mutants/status.h"
#include "runner/cli/arguments.h"
#include "runner/mutate/mutate.h"

#include <err.h>
#include <stdlib.h>

static json_t *run(const struct invocation *invocation, bool plain)
{
    struct error error;
    enum exit_status status;
    screen_line(invocation->screen, STYLE_BOLD, "== %s", plain ? "The plain way" : "idemrig's way");
    json_t *result = mutate_run(invocation, plain, &status, &error);
    if (!result || member_text(result, "problem"))
        errx(EXIT_FAILURE, "%s", result ? member_text(result, "problem") : error.text);
    return result;
}

/* The plain way knows no coverage, and may meet another test's symptom first. */
static const char *outcome_of(const json_t *mutant)
{
    const char *status = member_text(mutant, "status");
    return status_is_detected(status)     ? "detected"
           : text_is(status, "uncovered") ? "survived"
                                          : status;
}

static void print_times(struct screen *screen, const char *what, double ours, double plain)
{
    screen_line(screen, STYLE_PLAIN, "%-24s %8.1fs %8.1fs %7.1fx", what, ours, plain,
                ours > 0 ? plain / ours : 0);
}

static double seconds(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

static bool compare(struct screen *screen, const json_t *ours, const json_t *plain)
{
    size_t agreeing = 0;
    double ours_detecting = 0;
    double plain_detecting = 0;
    size_t index;
    const json_t *mutant;
    json_array_foreach (json_object_get(ours, "mutants"), index, mutant) {
        const json_t *twin = json_array_get(json_object_get(plain, "mutants"), index);
        if (text_is(outcome_of(mutant), outcome_of(twin)))
            agreeing++;
        else
            screen_line(screen, STYLE_BAD, "%s is %s, but the plain way %s",
                        member_text(mutant, "id"), member_text(mutant, "status"),
                        member_text(twin, "status"));
        if (text_is(outcome_of(mutant), "detected")) {
            ours_detecting += seconds(mutant, "seconds");
            plain_detecting += seconds(twin, "seconds");
        }
    }
    screen_line(screen, STYLE_BOLD, "== Outcomes agree on %zu of %zu mutants", agreeing, index);
    screen_line(screen, STYLE_DIM, "%-24s %9s %9s %8s", "", "idemrig", "plain", "ratio");
    print_times(screen, "whole run", seconds(ours, "seconds"), seconds(plain, "seconds"));
    print_times(screen, "without set-up", seconds(ours, "trying_seconds"),
                seconds(plain, "trying_seconds"));
    print_times(screen, "detected mutants, summed", ours_detecting, plain_detecting);
    return agreeing == index;
}

int main(int count, char **arguments)
{
    struct options options;
    struct error error;
    struct target *target = options_parse(&options, count, arguments, &error)
                                ? target_load(options.target, &error)
                                : NULL;
    json_t *scenarios = target ? scenarios_load(target, &error) : NULL;
    if (!scenarios)
        errx(EXIT_FAILURE, "%s", error.text);
    struct screen screen = screen_open(stdout);
    struct invocation invocation = {
        .options = &options, .target = target, .scenarios = scenarios, .screen = &screen};
    json_t *ours = run(&invocation, false);
    json_t *plain = run(&invocation, true);
    bool agree = compare(&screen, ours, plain);
    json_decref(plain);
    json_decref(ours);
    json_decref(scenarios);
    target_free(target);
    options_release(&options);
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
