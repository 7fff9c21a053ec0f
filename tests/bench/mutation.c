/*
 * `make bench`: tries the same generated mutants twice, as `idemrig mutate` does and the plain way,
 * which rebuilds for each mutant and runs every test. It takes the arguments of `idemrig`, and
 * fails if the two ways disagree on any mutant.
 */
#include "harness/kinds/load.h"
#include "runner/cli/arguments.h"
#include "runner/mutate/mutate.h"

#include <err.h>
#include <stdlib.h>

static struct mutation *run(const struct invocation *invocation, bool plain)
{
    struct error error;
    enum exit_status status;
    screen_line(invocation->screen, STYLE_BOLD, "== %s", plain ? "The plain way" : "idemrig's way");
    struct mutation *result = mutate_run(invocation, plain, &status, &error);
    if (!result || result->problem)
        errx(EXIT_FAILURE, "%s", result ? result->problem : error.text);
    return result;
}

/*
 * The status, with the differences that do not matter taken out: the plain way knows no coverage,
 * and may meet another test's symptom first.
 */
static enum mutant_status outcome_of(const struct mutant *mutant)
{
    if (mutant_counts_as(mutant) == COUNTS_DETECTED)
        return STATUS_KILLED;
    return mutant->status == STATUS_UNCOVERED ? STATUS_SURVIVED : mutant->status;
}

static void print_times(struct screen *screen, const char *what, double ours, double plain)
{
    screen_line(screen, STYLE_PLAIN, "%-24s %8.1fs %8.1fs %7.1fx", what, ours, plain,
                ours > 0 ? plain / ours : 0);
}

static bool compare(struct screen *screen, const struct mutation *ours,
                    const struct mutation *plain)
{
    size_t agreeing = 0;
    double ours_detecting = 0;
    double plain_detecting = 0;
    size_t count = ours->mutants.count;
    for (size_t i = 0; i < count; i++) {
        const struct mutant *mutant = ours->mutants.items[i];
        const struct mutant *twin = plain->mutants.items[i];
        if (outcome_of(mutant) == outcome_of(twin))
            agreeing++;
        else
            screen_line(screen, STYLE_BAD, "%s is %s, but the plain way %s", mutant->id,
                        status_name(mutant->status), status_name(twin->status));
        if (outcome_of(mutant) == STATUS_KILLED) {
            ours_detecting += mutant->seconds;
            plain_detecting += twin->seconds;
        }
    }
    screen_line(screen, STYLE_BOLD, "== Outcomes agree on %zu of %zu mutants", agreeing, count);
    screen_line(screen, STYLE_DIM, "%-24s %9s %9s %8s", "", "idemrig", "plain", "ratio");
    print_times(screen, "whole run", ours->seconds, plain->seconds);
    print_times(screen, "without set-up", ours->trying_seconds, plain->trying_seconds);
    print_times(screen, "detected mutants, summed", ours_detecting, plain_detecting);
    return agreeing == count;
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
    struct mutation *ours = run(&invocation, false);
    struct mutation *plain = run(&invocation, true);
    bool agree = compare(&screen, ours, plain);
    mutation_free(plain);
    mutation_free(ours);
    json_decref(scenarios);
    target_free(target);
    options_release(&options);
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
