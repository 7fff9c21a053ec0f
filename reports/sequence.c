#include "reports/sequence.h"

#include "harness/base/json.h"
#include "reports/markup.h"
#include "reports/screen.h"
#include "reports/timeline_text.h"

#include <stdlib.h>

/* In the order in which they are drawn, which is the way that a write travels. */
enum lane_kind { LANE_CALLER, LANE_INSTANCE, LANE_WORKER, LANE_STORE, LANE_KINDS };

struct sequence {
    json_t *lanes[LANE_KINDS]; /* for each kind, an array of their names */
    json_t *servers;           /* by actor: the instances that it last sent a request to */
    bool numbers_instances;    /* there are several; otherwise there is just "server" */
    struct buffer body;
    size_t row;
    bool is_row_full; /* its shape reaches into the margin */
};

struct lane {
    const char *name;
    size_t line; /* of the grid. A lane spans two columns, and its lifeline runs between them */
};

/* The index of the name among the lanes of its kind, or their number if it is not there. */
static size_t index_of(const json_t *names, const char *name)
{
    size_t index = 0;
    while (index < json_array_size(names) &&
           !text_is(json_string_value(json_array_get(names, index)), name))
        index++;
    return index;
}

static struct lane lane_at(const struct sequence *sequence, enum lane_kind kind, size_t index)
{
    size_t before = index;
    for (enum lane_kind earlier = 0; earlier < kind; earlier++)
        before += json_array_size(sequence->lanes[earlier]);
    return (struct lane){json_string_value(json_array_get(sequence->lanes[kind], index)),
                         2 * before + 2};
}

static struct lane lane_named(const struct sequence *sequence, enum lane_kind kind,
                              const char *name)
{
    return lane_at(sequence, kind, index_of(sequence->lanes[kind], name));
}

static void name_lane(struct sequence *sequence, enum lane_kind kind, const char *name)
{
    if (name && !json_has_text(sequence->lanes[kind], name))
        json_array_append_new(sequence->lanes[kind], json_string(name));
}

static char *name_instance(const struct sequence *sequence, const json_t *number)
{
    return sequence->numbers_instances
               ? text_format("instance %lld", number ? json_integer_value(number) : 1)
               : text_copy("server");
}

/* `number` is NULL where it is not known, and then the first instance stands for the server. */
static struct lane instance_lane(const struct sequence *sequence, const json_t *number)
{
    char *name = name_instance(sequence, number);
    struct lane lane =
        number ? lane_named(sequence, LANE_INSTANCE, name) : lane_at(sequence, LANE_INSTANCE, 0);
    free(name);
    return lane;
}

/* The requests of a burst may have no name. */
static const char *caller_of(const json_t *event)
{
    bool is_request = json_object_get(event, "instances") || member_text(event, "answer");
    return member_flag(event, "log") ? NULL
                                     : member_text_or(event, "actor", is_request ? "all" : NULL);
}

static void assign_lanes(struct sequence *sequence, const json_t *timeline)
{
    size_t i, j;
    const json_t *event, *number;
    json_array_foreach (timeline, i, event) {
        name_lane(sequence, LANE_CALLER, caller_of(event));
        name_lane(sequence, LANE_WORKER, member_text(event, "worker"));
        name_lane(sequence, LANE_STORE, member_text(event, "store"));
        json_array_foreach (json_object_get(event, "instances"), j, number) {
            char *name = name_instance(sequence, number);
            name_lane(sequence, LANE_INSTANCE, name);
            free(name);
        }
    }
    if (!json_array_size(sequence->lanes[LANE_CALLER]))
        name_lane(sequence, LANE_CALLER, "caller");
    if (!json_array_size(sequence->lanes[LANE_INSTANCE]))
        name_lane(sequence, LANE_INSTANCE, "server");
}

static size_t last_line(const struct sequence *sequence)
{
    return lane_at(sequence, LANE_STORE, json_array_size(sequence->lanes[LANE_STORE])).line - 1;
}

struct shape {
    const char *kind;     /* its class */
    size_t from, to;      /* lines of the grid */
    const char *route[2]; /* the lanes in words, for a screen too narrow to draw them; or NULL */
    const char *actor;
    const char *text;
};

/* `event` gives its fault and source line, and may be NULL. */
static void add_shape(struct sequence *sequence, struct shape shape, const json_t *event)
{
    struct buffer *body = &sequence->body;
    const char *fault = member_text(event, "fault");
    sequence->is_row_full = false;
    markup_add(body,
               "<div class=\"%s%s%s\" style=\"grid-area:%zu/%zu/auto/%zu\" data-route=\"%s%s%s\">",
               shape.kind, fault ? " fault-" : "", fault, ++sequence->row, shape.from, shape.to,
               shape.route[0], shape.route[1] ? " → " : "", shape.route[1]);
    markup_add(body, "<span>");
    if (shape.actor)
        markup_add(body, "<b>%s</b> ", shape.actor);
    markup_add(body, "%s", shape.text);
    json_int_t more = member_integer(event, "more");
    if (more)
        markup_add(body, " <small>+%lld line%s</small>", more, plural((size_t)more));
    if (json_at(event, "/source/file"))
        markup_add(body, " <small>%s:%lld</small>",
                   json_string_value(json_at(event, "/source/file")),
                   json_integer_value(json_at(event, "/source/line")));
    markup_add(body, "</span></div>\n");
}

/* An arrow between a caller and its instance. That of a burst goes on to each further one. */
static void add_message(struct sequence *sequence, const char *caller, bool is_answer,
                        const char *text)
{
    const json_t *numbers = json_object_get(sequence->servers, caller);
    struct lane from = lane_named(sequence, LANE_CALLER, caller);
    struct lane to = instance_lane(sequence, json_array_get(numbers, 0));
    const char *server = json_array_size(numbers) > 1 ? "the instances" : to.name;
    const char *kind = is_answer ? "answer" : "request";
    add_shape(sequence,
              (struct shape){kind,
                             from.line,
                             to.line,
                             {is_answer ? server : caller, is_answer ? caller : server},
                             NULL,
                             text},
              NULL);
    for (size_t i = 1; i < json_array_size(numbers); i++) {
        size_t start = to.line;
        to = instance_lane(sequence, json_array_get(numbers, i));
        markup_add(&sequence->body, "<i class=\"%s\" style=\"grid-area:%zu/%zu/auto/%zu\"></i>\n",
                   kind, sequence->row, start, to.line);
    }
}

/* The worker that the event names, or else the instance that it or its actor's request does. */
static struct lane program_lane(const struct sequence *sequence, const json_t *event)
{
    const char *caller = caller_of(event);
    const json_t *numbers =
        caller ? json_object_get(sequence->servers, caller) : json_object_get(event, "instances");
    return member_text(event, "worker")
               ? lane_named(sequence, LANE_WORKER, member_text(event, "worker"))
               : instance_lane(sequence, json_array_get(numbers, 0));
}

/* Any event but a request. */
static struct shape shape_of(const struct sequence *sequence, const json_t *event)
{
    const char *actor = member_text(event, "actor");
    const char *text = member_text(event, "text");
    const char *store_name = member_text(event, "store");
    struct lane program = program_lane(sequence, event);
    struct lane store = lane_named(sequence, LANE_STORE, store_name);
    if (member_flag(event, "log"))
        return (struct shape){"printed",      program.line, last_line(sequence) + 1,
                              {program.name}, NULL,         text};
    if (store_name && actor)
        return (struct shape){"call", program.line, store.line, {program.name, store.name},
                              actor,  text};
    if (!store_name && !actor && !member_text(event, "worker"))
        return (struct shape){"band", 1, last_line(sequence), {0}, NULL, text};
    struct lane lane = store_name ? store : program;
    return (struct shape){"act", lane.line, lane.line + 1, {lane.name}, actor, text};
}

static void add_event(struct sequence *sequence, const json_t *event)
{
    const char *caller = caller_of(event);
    json_t *numbers = json_object_get(event, "instances");
    bool is_new = caller && !json_object_get(sequence->servers, caller);
    if (is_new && !numbers && sequence->numbers_instances) {
        /* Such as an editor: it is not known which of the instances it talks to. */
        add_shape(
            sequence,
            (struct shape){"band", 1, last_line(sequence), {0}, caller, member_text(event, "text")},
            event);
    } else if (is_new || (caller && numbers)) {
        /* With no instance to go by, as for a store, an actor starts with its request. */
        json_object_set(sequence->servers, caller, numbers ? numbers : json_null());
        add_message(sequence, caller, false, member_text(event, "text"));
    } else {
        struct shape shape = shape_of(sequence, event);
        add_shape(sequence, shape, event);
        sequence->is_row_full = shape.to >= last_line(sequence) && !text_is(shape.kind, "band");
    }
}

/* Its answer, and in the margin the effects and the note. */
static void add_outcome(struct sequence *sequence, const json_t *event)
{
    const char *caller = caller_of(event);
    if (caller && member_text(event, "answer"))
        add_message(sequence, caller, true, member_text(event, "answer"));
    const char *effects = member_text(event, "effects");
    if (!effects && !member_text(event, "note"))
        return;
    sequence->row += sequence->is_row_full;
    markup_add(&sequence->body,
               "<div class=\"aside\" style=\"grid-area:%zu/%zu\">%s%s <strong>%s</strong></div>\n",
               sequence->row, last_line(sequence), effects ? "effects: " : "", effects,
               member_text(event, "note"));
}

static bool is_printed_by_instance(const json_t *event)
{
    return member_flag(event, "log") && !member_text(event, "worker");
}

/* An answer shares its request's event, so what the server printed in between comes after both. */
static void add_events(struct sequence *sequence, const json_t *timeline)
{
    for (size_t at = 0; at < json_array_size(timeline);) {
        const json_t *event = json_array_get(timeline, at++);
        add_event(sequence, event);
        while (member_text(event, "answer") && is_printed_by_instance(json_array_get(timeline, at)))
            add_event(sequence, json_array_get(timeline, at++));
        add_outcome(sequence, event);
    }
}

static void add_lanes(struct buffer *page, const struct sequence *sequence)
{
    static const char *const classes[LANE_KINDS] = {"caller", "instance", "worker", "store"};
    for (enum lane_kind kind = 0; kind < LANE_KINDS; kind++) {
        for (size_t i = 0; i < json_array_size(sequence->lanes[kind]); i++) {
            struct lane lane = lane_at(sequence, kind, i);
            markup_add(page,
                       "<b class=\"lane %s\" style=\"grid-area:1/%zu\"><span>%s</span></b>"
                       "<i class=\"lifeline\" style=\"grid-area:2/%zu/%zu\"></i>\n",
                       classes[kind], lane.line, lane.name, lane.line, sequence->row + 1);
        }
    }
}

void sequence_add(struct buffer *page, const json_t *timeline)
{
    if (!json_array_size(timeline))
        return;
    struct sequence sequence = {.servers = json_object(),
                                .numbers_instances = timeline_has_several_instances(timeline),
                                .row = 1};
    for (enum lane_kind kind = 0; kind < LANE_KINDS; kind++)
        sequence.lanes[kind] = json_array();
    assign_lanes(&sequence, timeline);
    add_events(&sequence, timeline);

    size_t caller_halves = 2 * json_array_size(sequence.lanes[LANE_CALLER]);
    markup_add(
        page,
        "<div class=\"scroll\" tabindex=\"0\" role=\"group\" aria-label=\"Sequence diagram\">"
        "<div class=\"sequence\" style=\"--narrow:%zu;--wide:%zu\">\n",
        caller_halves, last_line(&sequence) - 2 - caller_halves);
    add_lanes(page, &sequence);
    buffer_printf(page, "%s</div></div>\n", buffer_text(&sequence.body));
    buffer_release(&sequence.body);
    json_decref(sequence.servers);
    for (enum lane_kind kind = 0; kind < LANE_KINDS; kind++)
        json_decref(sequence.lanes[kind]);
}
