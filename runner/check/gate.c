#include "runner/check/gate.h"

#include "harness/base/json.h"
#include "harness/diagnosis/diagnosis.h"
#include "harness/diagnosis/inference.h"
#include "reports/console.h"
#include "reports/finding.h"
#include "reports/writes.h"
#include "runner/check/baseline.h"
#include "runner/check/check_status.h"
#include "runner/check/known.h"
#include "runner/check/saved.h"
#include "runner/check/undecided.h"
#include "runner/cli/outputs.h"

#include <unistd.h>

bool gate_prepare(struct gate *gate, struct error *error)
{
    const struct options *options = gate->options;
    const char *path = options->write_baseline ? options->write_baseline : options->baseline;
    if (!threshold_read(&options->fail_on, &gate->threshold, error))
        return false;
    if (!path)
        return true;
    /* An existing file must read as a baseline, so nothing else is ever replaced by one. */
    bool is_new = options->write_baseline && access(path, F_OK) != 0;
    gate->baseline = is_new ? baseline_new() : baseline_load(path, error);
    return gate->baseline && (!options->write_baseline || outputs_check_writable(path, error));
}

void gate_release(struct gate *gate)
{
    json_decref(gate->baseline);
}

const json_t *gate_find_new(const struct gate *gate, json_t *scenario)
{
    json_auto_t *result = json_pack("{s[O]}", "scenarios", scenario);
    baseline_apply(result, gate->baseline);
    inference_label(json_object_get(result, "scenarios"));
    threshold_apply(&gate->threshold, result);
    return findings_first_new(scenario);
}

static void judge(const struct gate *gate, json_t *result)
{
    baseline_apply(result, gate->baseline);
    diagnosis_label(result);
    threshold_apply(&gate->threshold, result);
    diagnosis_list_causes(result);
}

void gate_show_new(const struct gate *gate, const json_t *result)
{
    json_auto_t *judged = json_deep_copy(result);
    judge(gate, judged);
    console_print_findings(gate->screen, judged);
}

static void tell_written(struct gate *gate, const json_t *newly_accepted)
{
    size_t known = json_array_size(json_object_get(gate->baseline, "known"));
    size_t accepted = json_array_size(json_object_get(gate->baseline, "accepted"));
    screen_put(gate->screen, STYLE_BOLD, "Wrote %s, with %zu known finding%s",
               gate->options->write_baseline, known, plural(known));
    if (accepted)
        screen_put(gate->screen, STYLE_BOLD, " and %zu accepted scenario%s", accepted,
                   plural(accepted));
    screen_line(gate->screen, STYLE_BOLD, ".");
    if (json_array_size(newly_accepted))
        screen_line(gate->screen, STYLE_BAD,
                    "NOW ACCEPTED AS UNCHECKED. A fault that only these find will pass the gate:");
    size_t index;
    const json_t *entry;
    json_array_foreach (newly_accepted, index, entry)
        screen_line(gate->screen, STYLE_DOUBT, "  %s: %s [%s]", scenario_label(entry),
                    member_text(entry, "reason"), member_text(entry, "code"));
}

/*
 * Warns of entries that name no scenario. Those with `sometimes` or `code` never go stale, so a
 * misspelt name in one would otherwise go unnoticed.
 */
static void tell_misspelt(struct gate *gate, const json_t *result, const char *list)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(gate->baseline, list), index, entry)
        if ((member_flag(entry, "sometimes") || member_text(entry, "code")) &&
            !entry_names_a_scenario(entry, result))
            screen_line(gate->screen, STYLE_DOUBT,
                        "The baseline lists `%s` as %s, but there is no such scenario.",
                        scenario_label(entry), list);
}

enum exit_status gate_conclude(struct gate *gate, json_t *result, const json_t *chosen)
{
    const struct options *options = gate->options;
    struct error error;
    if (options->write_baseline) /* nobody should accept a finding unseen */
        gate_show_new(gate, result);
    json_t *added = options->write_baseline ? baseline_update(gate->baseline, result) : NULL;
    bool written = added && baseline_save(options->write_baseline, gate->baseline, &error);
    judge(gate, result);
    bool saved = outputs_save_check(options, result, &error) && (written || !added);
    console_print_check(gate->screen, result);
    tell_misspelt(gate, result, "known");
    tell_misspelt(gate, result, "accepted");
    saved &= saved_write(options->save, result, gate->screen, &error);
    if (written)
        tell_written(gate, added);
    json_decref(added);
    enum exit_status status = status_of_check(result, chosen, options->strict);
    if (status == EXIT_UNDECIDED)
        undecided_explain(gate->screen, result, chosen);
    return saved ? status : status_explained(EXIT_BAD_INPUT, &error);
}
