#include "reports/diagrams.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/markup.h"
#include "reports/writes.h"

/* A lane spans two of the grid's columns, and its lifeline is the line between them. */
static size_t lifeline_of(size_t lane)
{
    return 2 * lane + 2;
}

/* The lane of each actor, by name, in the order in which they appear. A new object. */
static json_t *assign_lanes(const json_t *timeline)
{
    json_t *lanes = json_object();
    size_t index;
    const json_t *event;
    json_array_foreach (timeline, index, event) {
        const char *actor = member_text(event, "actor");
        if (actor && !json_object_get(lanes, actor))
            json_object_set_new(lanes, actor, json_integer((json_int_t)json_object_size(lanes)));
    }
    return lanes;
}

static void add_lane(struct buffer *page, size_t lane, size_t rows, const char *name)
{
    markup_add(page,
               "<b class=\"lane\" style=\"grid-area:1/%zu/2/span 2\">%s</b>"
               "<i class=\"lifeline\" style=\"grid-area:2/%zu/%zu\"></i>\n",
               lifeline_of(lane) - 1, name, lifeline_of(lane), rows + 1);
}

struct sequence {
    struct buffer body;
    json_t *lanes;
    size_t started; /* how many actors have sent their request */
    size_t row;
};

static void add_shape(struct sequence *sequence, const char *kind, size_t from, size_t to,
                      const char *text)
{
    markup_add(&sequence->body, "<div class=\"%s\" style=\"grid-area:%zu/%zu/auto/%zu\">%s</div>\n",
               kind, ++sequence->row, from, to, text);
}

static void add_event(struct sequence *sequence, const json_t *event)
{
    const char *actor = member_text(event, "actor");
    size_t lane = actor ? (size_t)member_integer(sequence->lanes, actor) : 0;
    size_t server = lifeline_of(json_object_size(sequence->lanes));
    const char *text = member_text(event, "text");
    if (!actor) {
        add_shape(sequence, "band", 1, server + 1, text);
    } else if (lane == sequence->started) {
        sequence->started++;
        add_shape(sequence, "request", lifeline_of(lane), server, text);
    } else {
        markup_add(
            &sequence->body,
            "<div class=\"act\" style=\"grid-area:%zu/%zu/auto/span 2\"><b>%s</b> %s</div>\n",
            ++sequence->row, server - 1, actor, text);
    }
    if (member_text(event, "answer"))
        add_shape(sequence, "answer", lifeline_of(lane), server, member_text(event, "answer"));
    markup_add(&sequence->body,
               "<div class=\"aside\" style=\"grid-area:%zu/%zu\">%s%s <strong>%s</strong></div>\n",
               sequence->row, server + 1, member_text(event, "effects") ? "effects: " : "",
               member_text(event, "effects"), member_text(event, "note"));
}

void diagram_add_sequence(struct buffer *page, const json_t *timeline)
{
    struct sequence sequence = {.lanes = assign_lanes(timeline), .row = 1};
    size_t index;
    const json_t *event;
    json_array_foreach (timeline, index, event)
        add_event(&sequence, event);

    size_t actors = json_object_size(sequence.lanes);
    markup_add(
        page,
        "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"Sequence diagram\">"
        "<div class=\"sequence\" style=\"--halves:%zu\">\n",
        actors ? 2 * actors : 1);
    const char *actor;
    const json_t *lane;
    json_object_foreach (sequence.lanes, actor, lane)
        add_lane(page, (size_t)json_integer_value(lane), sequence.row, actor);
    add_lane(page, actors, sequence.row, "server");
    buffer_printf(page, "%s</div></div>\n", buffer_text(&sequence.body));
    buffer_release(&sequence.body);
    json_decref(sequence.lanes);
}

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
               "<h2 id=\"steps%s%s\">The steps of %s</h2>\n"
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
        markup_add(page, "\n<tr><td>%zu<td><code>%s</code><td>%s%s", index + 1,
                   member_text(step, "name"), phase_words(step),
                   member_flag(step, "locked") ? ", locked" : "");
        for (size_t i = 0; i < COUNT_OF(faults); i++)
            add_fault_cell(page, result, index, faults[i].name);
    }
    markup_add(page, "\n</table></div>\n");
}
