#include "tests/support/story.h"

#include "harness/base/memory.h"

static struct {
    struct history history;
    struct list findings;
    json_t *settings;
    int64_t now_ms;
} story;

void story_begin(const char *settings)
{
    history_release(&story.history);
    findings_release(&story.findings);
    story.settings = yaml("answers: {success: [status: [[200, 299]]], "
                          "in_flight: [status: [[409, 409]]], reused: [status: [[422, 422]]]}");
    json_object_update(story.settings, yaml(settings));
}

struct history *story_history(void)
{
    return &story.history;
}

const json_t *story_settings(void)
{
    return story.settings;
}

struct operation *story_operation(const char *key, const char *request)
{
    struct operation *operation = allocate(sizeof *operation);
    *operation = (struct operation){
        .tenant = 1, .route = "write", .key = json_string(key), .request = request};
    list_append(&story.history.operations, operation);
    return operation;
}

struct attempt *story_attempt(const char *name, struct operation *operation)
{
    return history_add_attempt(&story.history, name, operation, allocate(sizeof(struct exchange)),
                               story.now_ms);
}

struct attempt *story_send(struct operation *operation)
{
    history_tell(&story.history, "A", "POST /notes");
    return story_attempt("A", operation);
}

struct attempt *story_hold(struct operation *operation)
{
    struct attempt *attempt = story_send(operation);
    story_pause(attempt);
    return attempt;
}

void story_answer(struct attempt *attempt, int status, const char *body)
{
    struct answer *answer = &attempt->exchange->answer;
    answer->status = status;
    buffer_printf(&answer->body, "%s", body);
    exchange_finish(attempt->exchange, status ? NULL : "the connection ended");
    history_add_answer(&story.history, attempt, answer_meaning(story.settings, answer),
                       story.now_ms);
}

struct attempt *story_ask(struct operation *operation, int status, const char *body)
{
    struct attempt *attempt = story_send(operation);
    story_answer(attempt, status, body);
    return attempt;
}

struct attempt *story_run(struct operation *operation, const char *body)
{
    struct attempt *attempt = story_ask(operation, 201, body);
    attempt->new_effects = 1;
    story_count(operation, operation->effects ? effects_most(operation->effects) + 1 : 1);
    return attempt;
}

void story_pause(struct attempt *attempt)
{
    history_add_hold(&story.history, attempt, story.now_ms);
}

void story_release(struct attempt *held)
{
    history_end_hold(&story.history, held, story.now_ms);
}

void story_kill(struct attempt *held)
{
    held->was_killed = true;
    story_release(held);
    story_answer(held, 0, "");
}

void story_wait(int seconds)
{
    story.now_ms += seconds * 1000;
}

void story_count(struct operation *operation, int effects)
{
    history_add_count(&story.history, operation, json_pack("{si}", "effects", effects));
}

void story_count_each(struct operation *operation, const char *effects)
{
    history_add_count(&story.history, operation, json_incref(yaml(effects)));
}

const char *story_broken_rules(void)
{
    struct buffer rules = {0};
    findings_release(&story.findings);
    rules_judge(
        &story.history,
        &(struct terms){story.settings, STORY_LIVE_S * 1000, STORY_LAPSED_S * 1000, 0, false},
        &story.findings);
    list_foreach (struct finding, finding, &story.findings)
        buffer_printf(&rules, "%s%s", rules.size ? " " : "", rule_name(finding->rule));
    return kept_text(buffer_take(&rules));
}

const struct finding *story_finding(void)
{
    assert_true(story.findings.count > 0);
    return story.findings.items[0];
}
