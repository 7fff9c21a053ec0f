#include "harness/judge/circumstances.h"

#include "harness/base/json.h"
#include "harness/judge/evidence.h"

#include <stdlib.h>

enum { LEAST_PAUSE_MS = 1000 };

static const char *const incident_names[INCIDENTS] = {
    [INCIDENT_HOLD] = "hold",
    [INCIDENT_SLOW] = "slow",
    [INCIDENT_KILL] = "kill",
    [INCIDENT_FAIL] = "fail",
    [INCIDENT_LOSE] = "lose",
    [INCIDENT_SHORT] = "short",
    [INCIDENT_SIGTERM] = "sigterm",
    [INCIDENT_HANG_UP] = "hang-up",
    [INCIDENT_POWER] = "power",
    [INCIDENT_RESTART] = "restart",
    [INCIDENT_UPGRADE] = "upgrade",
    [INCIDENT_START] = "start",
    [INCIDENT_SERVICE_RESTART] = "service-restart",
    [INCIDENT_OUTAGE] = "outage",
    [INCIDENT_LAG] = "lag",
    [INCIDENT_CROWD] = "crowd",
    [INCIDENT_DELETE] = "delete",
    [INCIDENT_PURGE] = "purge",
    [INCIDENT_CALL] = "call",
    [INCIDENT_PROVIDER_REFUSES] = "provider-refuses",
    [INCIDENT_PROVIDER_DROPS] = "provider-drops",
    [INCIDENT_EDITOR] = "editor",
    [INCIDENT_EDITOR_LEAVES] = "editor-leaves",
    [INCIDENT_JUMP] = "moved",
    [INCIDENT_PIN] = "pinned",
    [INCIDENT_TIME_ZONE] = "time-zone",
};

static const char *const site_names[SITES] = {
    [SITE_KEYS] = "keys", [SITE_ANSWER] = "answer", [SITE_JOB] = "job"};

static const char *const oddity_names[ODDITIES] = {[ODD_KEY] = "odd-key",
                                                   [ODD_SPELLING] = "spelling",
                                                   [ODD_CARRIER] = "carrier",
                                                   [ODD_CREDENTIAL] = "credential",
                                                   [ODD_SHAPE] = "shape"};

struct scene {
    const struct history *history;
    const struct finding *finding;
    const struct attempt *culprit; /* NULL if nothing was sent */
    json_t *evidence;
};

/* The attempt that was last heard of when the symptom showed. */
static const struct attempt *find_culprit(const struct history *history,
                                          const struct finding *finding)
{
    if (finding->attempt)
        return finding->attempt;
    const struct attempt *culprit = NULL;
    list_foreach (const struct attempt, attempt, &history->attempts)
        if (attempt->line <= finding->line && (!culprit || attempt->line >= culprit->line))
            culprit = attempt;
    return culprit ? culprit : list_last(&history->attempts);
}

static const char *name_outcome(const struct attempt *attempt)
{
    static const char *const names[] = {
        [MEANS_PENDING] = "waits", [MEANS_SUCCESS] = "success", [MEANS_IN_FLIGHT] = "in-flight",
        [MEANS_REUSED] = "reused", [MEANS_REFUSED] = "refused", [MEANS_RETRYABLE] = "error",
        [MEANS_ERROR] = "error",   [MEANS_NOTHING] = "nothing", [MEANS_UNCLEAR] = "unclear"};
    return attempt->was_killed && attempt->meaning != MEANS_SUCCESS ? "killed"
                                                                    : names[attempt->meaning];
}

/* Adds such as "kill" and "kill-written", so that a pattern can ask for either. */
static void add_incident(json_t *evidence, enum facet facet, const struct incident *incident)
{
    evidence_add(evidence, facet, incident_names[incident->kind]);
    if (!incident->phase)
        return;
    char *word = text_format("%s-%s", incident_names[incident->kind], incident->phase);
    evidence_add(evidence, facet, word);
    free(word);
}

/* A lost write shows on the line of its answer, and the fault that lost it may have come later. */
static bool bears_on(const struct scene *scene, const struct incident *incident)
{
    return incident->line <= scene->finding->line ||
           (scene->finding->symptom == SYMPTOM_NEVER_APPLIED && incident->attempt &&
            incident->attempt == scene->culprit);
}

static void add_incidents(const struct scene *scene, const struct terms *terms, int64_t kept_ms)
{
    int64_t moved_ms = 0;
    int faults = circumstances_pause_ms(scene->history, scene->finding->line) >= LEAST_PAUSE_MS;
    evidence_add(scene->evidence, FACET_CLOCK, faults ? "paused" : NULL);
    list_foreach (const struct incident, incident, &scene->history->incidents) {
        if (!bears_on(scene, incident))
            continue;
        moved_ms += incident->ms;
        faults += incident->kind >= INCIDENT_KILL && incident->kind <= INCIDENT_SHORT;
        add_incident(scene->evidence, incident->kind >= INCIDENT_JUMP ? FACET_CLOCK : FACET_AFTER,
                     incident);
        evidence_add(scene->evidence, FACET_AT, site_names[incident->site]);
        if (incident->attempt && incident->attempt == scene->culprit)
            add_incident(scene->evidence, FACET_OWN, incident);
    }
    evidence_add(scene->evidence, FACET_AFTER, faults > 1 ? "two-faults" : NULL);
    if (moved_ms && moved_ms > terms->live_ms)
        evidence_add(scene->evidence, FACET_CLOCK, "past-lease");
    if (kept_ms && moved_ms >= kept_ms)
        evidence_add(scene->evidence, FACET_CLOCK, "past-retention");
}

static bool is_rival(const struct attempt *other, const struct attempt *attempt)
{
    return other != attempt && attempt->operation->key &&
           operations_share_key(other->operation, attempt->operation);
}

/* Its latest standstill during which another attempt under its key was sent or let go, or NULL. */
static const struct standstill *find_overtaking(const struct history *history,
                                                const struct attempt *attempt)
{
    const struct standstill *found = NULL;
    list_foreach (const struct standstill, still, &attempt->standstills)
        list_foreach (const struct attempt, other, &history->attempts)
            if (is_rival(other, attempt) && (attempt_held_at(attempt, other->sent) == still ||
                                             attempt_held_at(attempt, other->answered) == still))
                found = still;
    return found;
}

static void add_holds_of(const struct scene *scene, const struct attempt *rival)
{
    list_foreach (const struct incident, incident, &scene->history->incidents)
        if (incident->attempt == rival && incident->kind == INCIDENT_HOLD)
            add_incident(scene->evidence, FACET_RIVAL, incident);
}

static void add_rival(const struct scene *scene, const struct attempt *rival,
                      const struct standstill *overtaking)
{
    const struct attempt *culprit = scene->culprit;
    json_t *evidence = scene->evidence;
    bool had_ended = attempt_ended(rival) && attempt_ended(rival) < culprit->sent;
    if (had_ended) {
        evidence_add(evidence, FACET_BY, "retry");
        evidence_add(evidence, FACET_EARLIER, name_outcome(rival));
        if (!rival->was_killed && find_overtaking(scene->history, rival))
            evidence_add(evidence, FACET_EARLIER, "overtaken");
        return;
    }
    if (rival->sent < culprit->sent || !rival->name)
        evidence_add(evidence, FACET_BY, rival->held ? "duplicate" : "racer");
    moment went_on = overtaking && overtaking->to ? overtaking->to : culprit->answered;
    if (went_on && rival->sent > went_on)
        return;
    if (attempt_held_at(rival, went_on))
        add_holds_of(scene, rival);
    else if (overtaking)
        evidence_add(evidence, FACET_RIVAL, name_outcome(rival));
}

static void add_rivals(const struct scene *scene)
{
    const struct standstill *overtaking = find_overtaking(scene->history, scene->culprit);
    if (overtaking && overtaking->to)
        evidence_add(scene->evidence, FACET_BY, "overtaken");
    list_foreach (const struct attempt, other, &scene->history->attempts)
        if (is_rival(other, scene->culprit))
            add_rival(scene, other, overtaking);
    if (scene->culprit->operation->predecessor)
        evidence_add(scene->evidence, FACET_BY, "successor");
}

static const char *name_difference(const struct operation *one, const struct operation *other)
{
    if (one->tenant != other->tenant)
        return one->tenant == ANONYMOUS ? "anonymous" : "tenant";
    if (!json_equal(one->key, other->key))
        return "key";
    if (text_is(one->route, "other_query") != text_is(other->route, "other_query"))
        return "query";
    if (text_is(one->route, "refused") != text_is(other->route, "refused"))
        return "request";
    if (!text_is(one->route, other->route))
        return "route";
    if (one->edit != other->edit)
        return "field";
    return text_is(one->request, other->request) ? NULL : "request";
}

static void add_differences(const struct scene *scene)
{
    const struct attempt *culprit = scene->culprit;
    const struct operation *operation = culprit->operation;
    unsigned oddities = culprit->oddities;
    list_foreach (const struct attempt, other, &scene->history->attempts) {
        if (other->sent >= culprit->sent && !(culprit->held && other->sent < culprit->answered))
            continue;
        evidence_add(scene->evidence, FACET_DIFFERS, name_difference(operation, other->operation));
        if (!is_rival(other, culprit))
            continue;
        oddities |= other->oddities;
        if (culprit->is_variant && !culprit->oddities && !other->went_to_previous &&
            !culprit->went_to_previous)
            evidence_add(scene->evidence, FACET_DIFFERS, "request");
    }
    for (enum oddity oddity = 0; oddity < ODDITIES; oddity++)
        if (oddities >> oddity & 1)
            evidence_add(scene->evidence, FACET_DIFFERS, oddity_names[oddity]);
    if (!operation->key)
        evidence_add(scene->evidence, FACET_DIFFERS, "no-key");
    if (text_starts(operation->route, "provider") || text_starts(operation->route, "editors"))
        evidence_add(scene->evidence, FACET_DIFFERS,
                     operation->route[0] == 'p' ? "provider" : "editor");
    else if (text_is(operation->route, "refused"))
        evidence_add(scene->evidence, FACET_DIFFERS, "bad-request");
    else if (text_is(operation->route, "guarded"))
        evidence_add(scene->evidence, FACET_DIFFERS, "guarded");
    else if (text_is(operation->route, "other") || text_starts(operation->route, "routes."))
        evidence_add(scene->evidence, FACET_DIFFERS, "side-route");
}

/* Effects and fields have the user's names, so they are told by their kind. */
static const char *name_subject(const struct finding *finding, const json_t *settings)
{
    const json_t *effect = json_object_get(json_object_get(settings, "effects"), finding->about);
    if (finding->rule == RULE_AT_MOST_ONCE || finding->rule == RULE_SUCCESS_APPLIED ||
        finding->rule == RULE_REFUSAL_UNAPPLIED)
        return json_object_get(effect, "provider") ? "provider" : NULL;
    return finding->symptom == SYMPTOM_WRONG_OUTCOME ? NULL : finding->about;
}

/* Whether one effect of the write went wrong while another is just as it should be. */
static bool is_partial(const struct scene *scene)
{
    const char *name;
    json_t *count;
    json_t *effects = scene->culprit->operation->effects;
    if (!json_object_get(effects, scene->finding->about))
        return false;
    json_object_foreach (effects, name, count)
        if (json_integer_value(count) == 1)
            return true;
    return false;
}

static json_t *gather(const struct finding *finding, const struct history *history,
                      const struct terms *terms, int64_t kept_ms)
{
    json_t *evidence = json_object();
    struct scene scene = {history, finding, find_culprit(history, finding), evidence};
    evidence_add(evidence, FACET_SYMPTOM, symptom_name(finding->symptom));
    evidence_add(evidence, FACET_ABOUT, name_subject(finding, terms->settings));
    for (size_t i = 0; i < json_array_size(finding->wanted); i++)
        evidence_add(evidence, FACET_WANTED, json_string_value(json_array_get(finding->wanted, i)));
    add_incidents(&scene, terms, kept_ms);
    if (!scene.culprit)
        return evidence;
    evidence_add(evidence, FACET_GOT, name_outcome(scene.culprit));
    if (scene.culprit->meaning == MEANS_SUCCESS && scene.culprit->new_effects != UNCOUNTED)
        evidence_add(evidence, FACET_GOT, scene.culprit->new_effects ? "ran" : "replay");
    if (is_partial(&scene))
        evidence_add(evidence, FACET_ABOUT, "one-effect");
    add_rivals(&scene);
    add_differences(&scene);
    return evidence;
}

/* Two writes have two answers, so an answer that changes after that is explained as they are. */
static size_t line_of_origin(const struct finding *finding, const struct list *findings)
{
    list_foreach (const struct finding, other, findings)
        if (finding->symptom == SYMPTOM_CHANGED_ANSWER && other->symptom == SYMPTOM_APPLIED_TWICE)
            return other->line;
    return finding->line;
}

void circumstances_note(const struct list *findings, const struct history *history,
                        const struct terms *terms, int64_t kept_ms)
{
    list_foreach (struct finding, finding, findings) {
        struct finding at_origin = *finding;
        at_origin.line = line_of_origin(finding, findings);
        finding->evidence = gather(&at_origin, history, terms, kept_ms);
    }
}

static bool is_anybody_held(const struct history *history, moment when)
{
    list_foreach (const struct attempt, attempt, &history->attempts)
        if (attempt_held_at(attempt, when))
            return true;
    return false;
}

int64_t circumstances_pause_ms(const struct history *history, size_t line)
{
    int64_t ms = 0;
    list_foreach (const struct incident, incident, &history->incidents)
        if (incident->line <= line && is_anybody_held(history, incident->at))
            ms += incident->ms;
    return ms;
}
