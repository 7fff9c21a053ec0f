#include "runner/watch/failures.h"

#include "harness/base/json.h"
#include "reports/standing.h"
#include "reports/writes.h"

enum { LIST_COLUMN = 14 };

enum turn { TURN_FIXED, TURN_NOT_SEEN, TURN_KNOWN, TURN_NOT_JUDGED, TURN_STILL, TURN_NEW, TURNS };

static const struct {
    const char *label;
    enum style style;
} turns[TURNS] = {
    [TURN_FIXED] = {"fixed", STYLE_GOOD},        [TURN_NOT_SEEN] = {"not seen", STYLE_DOUBT},
    [TURN_KNOWN] = {"now known", STYLE_DOUBT},   [TURN_NOT_JUDGED] = {"not judged", STYLE_DOUBT},
    [TURN_STILL] = {"still failing", STYLE_BAD}, [TURN_NEW] = {"new", STYLE_BAD},
};

void failures_glimpse(struct failures *failures, const json_t *scenario)
{
    if (!failures->glimpsed)
        failures->glimpsed = json_object();
    json_object_set(failures->glimpsed, scenario_label(scenario), (json_t *)scenario);
}

/* A race may not come again, and a search that stopped early may not have got as far. */
static bool may_have_been_missed(const json_t *before, const json_t *now)
{
    size_t index;
    const json_t *finding;
    if (json_is_true(json_at(now, "/explored/cut_short")))
        return true;
    json_array_foreach (json_object_get(before, "findings"), index, finding)
        if (!member_flag(finding, "chance"))
            return false;
    return true;
}

/* `now` is NULL if the run had no such scenario. */
static enum turn turn_of(const json_t *before, const json_t *now)
{
    switch (now ? standing_of(now) : STANDING_SKIP) {
    case STANDING_FAIL:
        return TURN_STILL;
    case STANDING_PASS:
        return may_have_been_missed(before, now) ? TURN_NOT_SEEN : TURN_FIXED;
    case STANDING_KNOWN:
    case STANDING_PARTLY_KNOWN:
        return TURN_KNOWN;
    default:
        return TURN_NOT_JUDGED;
    }
}

static void add_label(struct buffer *list, const char *label)
{
    buffer_printf(list, "%s%s", list->size ? ", " : "", label);
}

void failures_update(struct failures *failures, const json_t *scenarios, struct screen *screen)
{
    struct buffer lists[TURNS] = {0};
    json_auto_t *by_label = json_object();
    json_t *failing = json_object();
    size_t index;
    const char *label;
    json_t *scenario;
    json_array_foreach (scenarios, index, scenario) {
        label = scenario_label(scenario);
        json_object_set(by_label, label, scenario);
        if (standing_of(scenario) != STANDING_FAIL)
            continue;
        json_object_set(failing, label, scenario);
        if (failures->reported && !json_object_get(failures->reported, label))
            add_label(&lists[TURN_NEW], label);
    }
    json_object_foreach (failures->reported, label, scenario) {
        const json_t *now = json_object_get(by_label, label);
        enum turn turn = turn_of(scenario, now);
        add_label(&lists[turn], label);
        if (turn == TURN_NOT_JUDGED && now && scenario_is_undecided(now))
            json_object_set(failing, label, scenario);
    }
    for (enum turn turn = 0; turn < TURNS; turn++) {
        if (!lists[turn].size)
            continue;
        screen_put(screen, turns[turn].style, "%s", turns[turn].label);
        screen_pad(screen, LIST_COLUMN);
        screen_prose(screen, lists[turn].data);
        buffer_release(&lists[turn]);
    }
    failures_release(failures);
    failures->reported = failing;
}

json_t *failures_list(const struct failures *failures)
{
    json_t *list = json_array();
    const char *label;
    json_t *scenario;
    json_object_foreach (failures->reported, label, scenario)
        json_array_append(list, scenario);
    json_object_foreach (failures->glimpsed, label, scenario)
        json_array_append(list, scenario);
    return list;
}

void failures_release(struct failures *failures)
{
    json_decref(failures->reported);
    json_decref(failures->glimpsed);
    *failures = (struct failures){0};
}
