#include "harness/interpreter/action.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"

static const char *const ending_names[ENDINGS + 1] = {
    [ENDS_SUCCESS] = "success",   [ENDS_RUNS] = "runs",
    [ENDS_REPLAY] = "replay",     [ENDS_OWN] = "own",
    [ENDS_SETTLED] = "settled",   [ENDS_IN_FLIGHT] = "in-flight",
    [ENDS_REUSED] = "reused",     [ENDS_INVALID] = "invalid",
    [ENDS_REFUSED] = "refused",   [ENDS_TURNED_AWAY] = "turned-away",
    [ENDS_ERROR] = "error",       [ENDS_DROPPED] = "dropped",
    [ENDS_WAITS] = "waits",       [ENDS_UNKNOWN] = "unknown",
    [ENDS_ALIKE] = "alike",       [ENDS_INTACT] = "intact",
    [ENDS_ANYTHING] = "anything",
};

static const char *const place_names[PLACES + 1] = {
    [PHASE_UNCLAIMED] = "unclaimed",
    [PHASE_CLAIMED] = "claimed",
    [PHASE_WRITTEN] = "written",
    [PHASE_UNKNOWN] = "unknown",
    [PLACE_ANY] = "any",
    [PLACE_OWN] = "own",
    [PLACE_ANCHOR] = "anchor",
    [PLACE_TAKEN_OVER] = "taken-over",
    [PLACE_JOB] = "job",
};

static const char *const clock_names[CLOCK_BY_DURATION + 1] = {
    [CLOCK_INSIDE_LEASE] = "inside-lease",
    [CLOCK_PAST_LEASE] = "past-lease",
    [CLOCK_INSIDE_RETENTION] = "inside-retention",
    [CLOCK_PAST_RETENTION] = "past-retention",
    [CLOCK_PAST_SWEEP] = "past-sweep",
    [CLOCK_PAST_REDELIVERY] = "past-redelivery",
    [CLOCK_YEAR_END] = "year-end",
};

static const char *const restart_names[] = {
    [RESTART_NONE] = "",           [RESTART_ALL] = "all",     [RESTART_PREVIOUS] = "previous",
    [RESTART_SERVICE] = "service", [RESTART_POWER] = "power", NULL,
};

static const char *const deed_names[] = {
    [EDITOR_CONNECTS] = "connect",
    [EDITOR_CONNECTS_IN_SILENCE] = "connect-in-silence",
    [EDITOR_ACKNOWLEDGES_AGAIN] = "acknowledge-again",
    [EDITOR_ACKNOWLEDGES_LATE] = "acknowledge-late",
    [EDITOR_DISCONNECTS] = "disconnect",
    NULL,
};

static const char *const style_names[] = {
    [STYLE_PLAIN] = "plain",
    [STYLE_REORDERED] = "reordered",
    [STYLE_SPACED] = "spaced",
    [STYLE_TRACED] = "traced",
    NULL,
};

/* The word's place among `names`, or that of the NULL which ends them. */
static unsigned index_of(const json_t *word, const char *const names[])
{
    unsigned index = 0;
    while (names[index] && !text_is(json_string_value(word), names[index]))
        index++;
    return index;
}

json_t *endings_to_json(unsigned set)
{
    json_t *words = json_array();
    for (enum ending ending = 0; ending < ENDINGS; ending++)
        if (set_has(set, ending))
            json_array_append_new(words, json_string(ending_names[ending]));
    return words;
}

unsigned set_of(const json_t *words, const char *const names[])
{
    unsigned set = 0;
    for (unsigned i = 0; names[i]; i++)
        set |= (unsigned)json_has_text(words, names[i]) << i;
    return set;
}

static void read_endings(const json_t *value, void *field)
{
    *(unsigned *)field = set_of(value, ending_names);
}

static void read_places(const json_t *value, void *field)
{
    *(unsigned *)field = set_of(value, place_names);
}

static void read_rule(const json_t *value, void *field)
{
    *(enum rule *)field = rule_named(json_string_value(value));
}

static void read_deed(const json_t *value, void *field)
{
    *(enum deed *)field = index_of(value, deed_names);
}

static void read_style(const json_t *value, void *field)
{
    *(enum style *)field = index_of(value, style_names);
}

/* For an option that can have only one value, such as `on: same`. */
static void read_presence(const json_t *value, void *field)
{
    (void)value;
    *(bool *)field = true;
}

static void read_key_shape(const json_t *value, void *field)
{
    static const struct field fields[] = {FIELD(struct key_shape, length),
                                          FIELD(struct key_shape, ending),
                                          FIELD(struct key_shape, after_nul),
                                          {0}};
    struct key_shape *shape = field;
    const json_t *length = json_object_get(value, "length");
    if (!json_is_object(value))
        return;
    record_read(fields, value, shape);
    if (json_is_string(length))
        shape->size = text_is(json_string_value(length), "longest") ? KEY_LONGEST : KEY_PROMISED;
    else
        shape->size = length ? KEY_OF_LENGTH : KEY_WITH_ENDING;
}

/* Actions are only ever read. */
static const struct field_type endings = {.read = read_endings}, places = {.read = read_places},
                               rule = {.read = read_rule}, deed = {.read = read_deed},
                               style = {.read = read_style}, presence = {.read = read_presence},
                               key_shape = {.read = read_key_shape};

static const struct field fields[] = {
    FIELD_AS("send", struct action, sends.name),
    FIELD_AS("route", struct action, sends.route),
    FIELD_AS("request", struct action, sends.request),
    FIELD_AS("key", struct action, sends.key_name),
    FIELD_OF_AS(key_shape, "key", struct action, sends.key_shape),
    FIELD_AS("padding", struct action, sends.padding),
    FIELD_AS("prefix", struct action, sends.prefix),
    FIELD_OF_AS(presence, "carrier", struct action, sends.other_carrier),
    FIELD_OF_AS(style, "style", struct action, sends.style),
    FIELD_OF_AS(presence, "on", struct action, sends.same_instance),
    FIELD(struct action, field),
    FIELD(struct action, tries),
    FIELD_OF_AS(presence, "throughout", struct action, throughout_lease),

    FIELD_OF_AS(places, "otherwise", struct action, strike.otherwise),
    FIELD_AS("unlocked", struct action, strike.unlocked),
    FIELD_AS("locked", struct action, strike.locked),
    FIELD_AS("cleared", struct action, strike.cleared),
    FIELD_AS("answered", struct action, strike.answered),
    FIELD_AS("slowly", struct action, strike.slowly),

    FIELD_OF_AS(endings, "expect", struct action, expects.expect),
    FIELD_OF_AS(endings, "given", struct action, expects.given),
    FIELD_OF_AS(endings, "counts", struct action, expects.counts),
    FIELD_OF_AS(endings, "done", struct action, expects.done),
    FIELD_OF_AS(rule, "rule", struct action, expects.rule),
    FIELD_AS("because", struct action, expects.because),
    FIELD_AS("says", struct action, expects.says),
    FIELD_AS("reads", struct action, expects.reads),
    FIELD_AS("same_as", struct action, expects.same_as),
    FIELD_AS("more_than", struct action, expects.more_than),
    FIELD_AS("like", struct action, expects.like),
    FIELD_OF_AS(presence, "marked", struct action, expects.checks_marker),
    FIELD_AS("marked", struct action, expects.marked),
    FIELD_AS("keeps", struct action, expects.keeps),
    FIELD_AS("renews", struct action, expects.renews),

    FIELD(struct action, failing),
    FIELD_OF_AS(presence, "after", struct action, after_lease),
    FIELD(struct action, env),
    FIELD_OF(deed, struct action, does),
    {0},
};

static void read_what_follows_verb(struct action *action)
{
    const json_t *value = json_object_get(action->line, verb_name(action->verb));
    action->name = json_string_value(value);
    action->number = json_integer_value(value);
    action->clock = action->verb == VERB_CLOCK ? index_of(value, clock_names) : CLOCK_BY_DURATION;
    action->restart = action->verb == VERB_RESTART ? index_of(value, restart_names) : RESTART_NONE;
    action->begins = text_is(action->name, "begins");
    if ((action->verb == VERB_CLOCK && action->clock == CLOCK_BY_DURATION) ||
        action->verb == VERB_PIN)
        duration_parse(action->name, &action->number);
}

static void read_caller_and_route(struct action *action)
{
    const char *tenant = member_text(action->line, "tenant");
    action->each_tenant = text_is(tenant, "each");
    action->sends.anonymous = text_is(tenant, "none");
    action->sends.is_rotated = text_is(tenant, "rotated");
    action->each_route = text_is(action->sends.route, "each");
    if (action->each_route)
        action->sends.route = NULL;
}

static void read_turn(struct action *action)
{
    const char *until = member_text(action->line, "until");
    int nth = (int)member_integer(action->line, "nth");
    action->takes_turn = until || action->verb == VERB_FAIL_STEP || action->verb == VERB_LOSE_REPLY;
    if (until && !text_is(until, "end"))
        action->turn.until = (struct until){text_intern(until), nth ? nth : 1,
                                            (int)member_integer(action->line, "after_writes")};
}

struct action action_compile(const json_t *line)
{
    struct action action = {.line = line, .verb = verb_of(line)};
    record_read(fields, line, &action);
    read_what_follows_verb(&action);
    read_caller_and_route(&action);
    read_turn(&action);
    action.sends.may_wait = set_has(action.expects.expect | action.expects.counts, ENDS_WAITS);
    for (enum fault fault = FAULT_HOLD; fault < FAULTS; fault++) {
        const json_t *where = json_object_get(line, fault_name(fault));
        if (where) {
            action.strike.fault = fault;
            action.strike.places = set_of(where, place_names);
        }
    }
    return action;
}

enum upset action_upset(const struct action *action, const struct action *before)
{
    if (!action || !text_is(action->name, before->name))
        return UPSET_HOLD;
    return action->verb == VERB_CRASH        ? UPSET_KILL
           : action->verb == VERB_FAIL_STEP  ? UPSET_FAIL
           : action->verb == VERB_LOSE_REPLY ? UPSET_LOSE
                                             : UPSET_HOLD;
}

bool action_cuts_power(const struct action *action)
{
    return action->strike.fault == FAULT_POWER || action->restart == RESTART_POWER;
}

bool action_has_own_path(const struct action *action)
{
    return set_has(action->strike.places, PLACE_OWN) || set_has(action->strike.places, PLACE_JOB);
}

bool action_sweeps(const struct action *action)
{
    return action->strike.fault != FAULT_NONE && !set_has(action->strike.places, PLACE_ANCHOR) &&
           !set_has(action->strike.places, PLACE_TAKEN_OVER);
}
