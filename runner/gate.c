#include "runner/gate.h"

#include "reports/console.h"
#include "runner/baseline.h"
#include "runner/outputs.h"
#include "runner/selection.h"

#include <unistd.h>

bool gate_prepare(struct gate *gate, struct error *error)
{
    const struct options *options = gate->options;
    const char *path = options->write_baseline ? options->write_baseline : options->baseline;
    if (!path)
        return true;
    /* An existing file must read as a baseline, so nothing else is ever replaced by one. */
    bool is_new = options->write_baseline && access(path, F_OK) != 0;
    gate->baseline = is_new ? json_array() : baseline_load(path, error);
    return gate->baseline && (!options->write_baseline || outputs_check_writable(path, error));
}

void gate_release(struct gate *gate)
{
    json_decref(gate->baseline);
}

/* A tally of passes and skips alone does not show why the run is undecided. */
static void explain_skips(struct screen *screen, const json_t *result, const json_t *chosen)
{
    json_t *all = selection_ids(json_object_get(result, "scenarios"));
    if (status_of_check(result, all, false) == EXIT_CLEAN)
        screen_line(screen, STYLE_DOUBT, "Undecided: %s.",
                    status_of_check(result, chosen, false) == EXIT_CLEAN
                        ? "--strict allows no skip"
                        : "every scenario that you selected was skipped");
    json_decref(all);
}

static bool rewrite_baseline(struct gate *gate, const json_t *result, struct error *error)
{
    baseline_update(gate->baseline, result);
    if (!baseline_save(gate->options->write_baseline, gate->baseline, error))
        return false;
    size_t count = json_array_size(gate->baseline);
    screen_line(gate->screen, STYLE_BOLD, "Wrote %s, with %zu known finding%s.",
                gate->options->write_baseline, count, plural(count));
    return true;
}

enum exit_status gate_conclude(struct gate *gate, json_t *result, const json_t *chosen)
{
    const struct options *options = gate->options;
    struct error error;
    bool saved = !options->write_baseline || rewrite_baseline(gate, result, &error);
    baseline_apply(result, gate->baseline);
    saved &= outputs_save_check(options, result, &error);
    console_print_check(gate->screen, result);
    enum exit_status status = status_of_check(result, chosen, options->strict);
    if (status == EXIT_UNDECIDED)
        explain_skips(gate->screen, result, chosen);
    return saved ? status : status_explained(EXIT_BAD_INPUT, &error);
}
