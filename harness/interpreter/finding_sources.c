#include "harness/interpreter/finding_sources.h"

#include "harness/faults/milestones.h"
#include "harness/sources/source.h"

/* The first fault that landed on a step, or NULL. */
static const struct incident *find_fault(const struct history *history)
{
    list_foreach (const struct incident, incident, &history->incidents) {
        const struct event *event = history->timeline.events.items[incident->line];
        if (event->stack || event->code)
            return incident;
    }
    return NULL;
}

/* The path is a plain write's, so it tells nothing of another route's write or a job's, nor which
 * of its steps makes which of several effects. */
static bool is_about_plain_write(const struct trial *trial, const struct finding *finding)
{
    const struct executor *executor = trial->executor;
    bool wrote_wrongly = finding->rule == RULE_AT_MOST_ONCE || finding->rule == RULE_FENCED;
    bool has_one_effect = json_object_size(json_object_get(executor->settings, "effects")) <= 1;
    if (!wrote_wrongly || !has_one_effect || trial->jobs.were_struck)
        return false;
    list_foreach (const struct operation, operation, &trial->history.operations)
        if (effects_most(operation->effects) > 0 && !text_is(operation->route, "write"))
            return false;
    return true;
}

void finding_add_sources(json_t *entry, const struct trial *trial, const struct finding *finding)
{
    const struct executor *executor = trial->executor;
    if (!executor || !executor->target)
        return;
    const char *project = executor->target->folder;
    const struct path *path = &executor->facts.path;
    const struct path_step *claim = path_find_milestone(path, PHASE_CLAIMED, path->count);
    const struct path_step *write = path_find_write(path);
    const char *const landmarks[2] = {claim ? claim->stack : NULL, write ? write->stack : NULL};

    const json_t *timeline = json_object_get(entry, "timeline");
    size_t line = 0;
    list_foreach (const struct event, event, &trial->history.timeline.events) {
        struct clues clues = {event->stack, event->code};
        json_object_set_new(json_array_get(timeline, line++), "source",
                            source_find(project, clues, landmarks));
    }

    const struct incident *fault = find_fault(&trial->history);
    json_t *source =
        write && is_about_plain_write(trial, finding)
            ? source_find(project, (struct clues){write->stack, write->code}, landmarks)
            : NULL;
    if (!source && fault)
        source = json_deep_copy(json_object_get(json_array_get(timeline, fault->line), "source"));
    json_object_set_new(entry, "source", source);
}
