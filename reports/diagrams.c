#include "reports/diagrams.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/markup.h"
#include "reports/writes.h"

static const struct {
    const char *name;
    const char *heading;
} faults[] = {{"kill", "Killed before it"},
              {"hold", "Paused before it"},
              {"fail", "It fails"},
              {"lose", "Its reply is lost"},
              {"short", "It is cut short"}};

static void add_fault_cell(struct buffer *page, const json_t *result, size_t step,
                           const char *fault)
{
    bool tried = false;
    struct buffer harm = {0};
    size_t i, j;
    const json_t *scenario, *point;
    json_array_foreach (json_object_get(result, "scenarios"), i, scenario) {
        const char *rule = NULL;
        json_array_foreach (json_object_get(scenario, "points"), j, point) {
            if ((size_t)member_integer(point, "step") != step || !member_is(point, "fault", fault))
                continue;
            tried = true;
            rule = rule ? rule : member_text(point, "broke");
        }
        if (rule)
            markup_add(&harm, "<a href=\"#scenario-%s\">%s</a><div class=\"id\">%s</div>",
                       scenario_label(scenario), member_text(scenario, "id"), rule);
    }
    if (harm.size)
        buffer_printf(page, "<td class=\"harm\">%s</td>", harm.data);
    else
        buffer_printf(page, "%s", tried ? "<td class=\"pass\">safe</td>" : "<td></td>");
    buffer_release(&harm);
}

static const char *phase_words(const json_t *step)
{
    if (member_is(step, "phase", "unclaimed"))
        return "before the claim";
    if (member_is(step, "phase", "claimed"))
        return "between claim and write";
    return member_is(step, "phase", "written") ? "after the write" : "";
}

void diagram_add_step_map(struct buffer *page, const json_t *result, const char *write)
{
    const json_t *steps = json_at(result, "/learned/steps");
    if (!json_array_size(steps))
        return;
    markup_add(page,
               "<details id=\"steps%s%s\"><summary>The steps of %s</summary>\n"
               "<p class=\"skip\">Each row is a call by which the request changes something. "
               "An empty cell was not tried.</p>\n"
               "<div class=\"scroll\" tabindex=\"0\"><table class=\"steps\">\n"
               "<tr><th>#<th>Step<th>Lies",
               write ? "-" : "", write ? write : "", write ? write : "a write");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        markup_add(page, "<th>%s", faults[i].heading);
    size_t index;
    const json_t *step;
    json_array_foreach (steps, index, step) {
        markup_add(page, "\n<tr><td>%zu<td><code>%s</code><div class=\"skip\">%s</div><td>%s%s",
                   index + 1, member_text(step, "name"), member_text(step, "statement"),
                   phase_words(step), member_flag(step, "locked") ? ", locked" : "");
        for (size_t i = 0; i < COUNT_OF(faults); i++)
            add_fault_cell(page, result, index, faults[i].name);
    }
    markup_add(page, "\n</table></div></details>\n");
}
