#include "harness/input/steps.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/verbs.h"

#define LISTS "expect given counts done hold kill power fail lose short otherwise keeps renews"

/* What the steps so far have set up. */
struct story {
    struct node block;
    json_t *sent; /* by name: whether it may be held or waiting */
    bool sweeps;
};

json_t *words_read(struct node node)
{
    json_t *words = json_array();
    for (size_t i = 0; i < node_count(node); i++)
        json_array_append(words, node_item(node, i).value);
    return words;
}

static void reject_for_no_verb(struct node step)
{
    struct buffer names = {0};
    for (enum verb verb = 0; verb < VERBS; verb++)
        buffer_printf(&names, "%s%s",
                      verb == VERBS - 1 ? " or "
                      : verb            ? ", "
                                        : "",
                      verb_name(verb));
    node_reject(step, "a step needs one of %s", names.data);
    buffer_release(&names);
}

static void require(struct node step, const char *given, const char *needed, const char *why)
{
    if (json_object_get(step.value, given) && !json_object_get(step.value, needed))
        node_reject(node_member(step, given), "`%s` needs `%s`: %s", given, needed, why);
}

static void check_clauses(struct node step)
{
    static const char *const skipping[] = {"counts", "keeps", "renews"};
    require(step, "expect", "rule", "which rule is broken if it is not met");
    require(step, "reads", "rule", "which rule is broken if it is not there");
    require(step, "says", "rule", "which rule is broken if it does not");
    require(step, "same_as", "reads", "what to compare");
    require(step, "more_than", "reads", "what to compare");
    require(step, "slowly", "hold", "where the request is slow");
    require(step, "editor", "does", "what the editor does");
    require(step, "effects", "rule", "which rule is broken if it is not met");
    node_foreach (clause, step)
        for (size_t i = 0; option_is_expectation(clause.name) && i < node_count(clause); i++)
            if (text_has_word(LISTS, clause.name) &&
                text_has_word("alike intact", node_text(node_item(clause, i))) &&
                !member_text(step.value, "like"))
                node_reject(clause, "`%s` needs `like`: the attempt to compare with",
                            node_text(node_item(clause, i)));
    for (size_t i = 0; i < COUNT_OF(skipping); i++)
        require(step, skipping[i], "because", "the reason to give if the scenario skips");
}

static void check_fault(struct node step, struct story *story)
{
    struct node fault = node_choice(
        step, (const char *const[]){"hold", "kill", "power", "fail", "lose", "short", NULL});
    const char *where = node_text(fault);
    if (!fault.value)
        return;
    node_foreach (option, step)
        if (option_is_expectation(option.name))
            node_reject(option, "a request that meets a fault is judged by the steps after it");
    if (text_is(where, "anchor") || text_is(where, "taken-over"))
        return;
    if (story->sweeps)
        node_reject(fault, "only one step of a case can try many points; use `anchor` here");
    story->sweeps = true;
}

static void check_turn(struct node step)
{
    const char *until = member_text(step.value, "until");
    require(step, "nth", "until", "which step to count");
    require(step, "after_writes", "until", "which step to count");
    if (!until)
        return;
    node_foreach (option, step) {
        if (text_has_word("hold kill power fail lose short tries throughout failing", option.name))
            node_reject(option, "`%s` does not go with `until`", option.name);
        if (!text_is(until, "end") && (option_is_expectation(option.name) ||
                                       text_has_word("marked keeps renews reads", option.name)))
            node_reject(option, "a request that is held is judged by the steps after it");
        if (text_has_word("nth after_writes", option.name) && text_has_word("end any", until))
            node_reject(option, "`%s` needs the name of a step", option.name);
    }
}

static void check_range(struct node node, const struct story *story, bool uses, const char *range)
{
    if (uses && !member_is(story->block.value, "for_each", range))
        node_reject(node, "this needs `for_each: %s` beside `steps`", range);
}

static void check_story(struct node step, enum verb verb, struct story *story)
{
    struct node subject = node_member(step, verb_name(verb));
    const char *name = json_string_value(subject.value);
    bool needs_hold =
        text_has_word("release fail_step lose_reply crash terminate", verb_name(verb));
    bool stops = json_object_get(step.value, "hold") || json_object_get(step.value, "until");
    if (verb == VERB_SEND)
        json_object_set_new(story->sent, name, json_boolean(stops));
    else if ((needs_hold ||
              text_has_word("answer hang_up visible time_out distinct", verb_name(verb))) &&
             !json_object_get(story->sent, name))
        node_reject(subject, "no earlier step sends %s", name);
    else if (needs_hold && !member_flag(story->sent, name))
        node_reject(subject, "%s is not held", name);
    if (verb == VERB_EXPLORE && (node_count(node_member(story->block, "steps")) > 1 ||
                                 !json_object_get(story->block.value, "title")))
        node_reject(subject, "`explore` must be the only step of its scenario");
    struct node other =
        node_choice(step, (const char *const[]){"same_as", "more_than", "like", NULL});
    if (other.value && !json_object_get(story->sent, node_text(other)))
        node_reject(other, "no earlier step sends %s", node_text(other));
    if (verb == VERB_CALL && member_text(step.value, "says") && !text_starts(name, "calls."))
        node_reject(subject, "`says` goes with the target's own `calls`");
    check_range(node_member(step, "route"), story, member_is(step.value, "route", "each"),
                "shapes");
    check_range(node_member(step, "tenant"), story, member_is(step.value, "tenant", "each"),
                "tenants");
    check_range(subject, story, verb == VERB_OUTAGE, "destinations");
    bool is_for_workers = member_is(story->block.value, "for_each", "workers");
    check_range(subject, story, member_is(step.value, "restart", "service") && !is_for_workers,
                "services");
    check_range(subject, story, verb == VERB_DISTINCT || member_text(step.value, "field"),
                "fields");
    node_foreach (option, step)
        check_range(option, story,
                    text_has_word("hold kill power fail lose short", option.name) &&
                        text_is(json_string_value(option.value), "job"),
                    "workers");
}

static json_t *read_step(struct node step, struct story *story)
{
    enum verb verb = verb_of(step.value);
    json_t *read = json_object();
    if (verb == VERBS) {
        reject_for_no_verb(step);
        return read;
    }
    node_foreach (option, step) {
        if (!text_is(option.name, verb_name(verb)) && !verb_takes(verb, option.name))
            node_reject(option, "`%s` does not go with `%s`", option.name, verb_name(verb));
        json_object_set_new(read, option.name,
                            text_has_word(LISTS, option.name) ? words_read(option)
                                                              : json_incref(option.value));
    }
    check_fault(step, story);
    check_turn(step);
    check_clauses(step);
    check_story(step, verb, story);
    return read;
}

json_t *steps_read(struct node block)
{
    struct node steps = node_member(block, "steps");
    struct story story = {block, json_object(), false};
    json_t *read = json_array();
    for (size_t i = 0; i < node_count(steps); i++)
        json_array_append_new(read, read_step(node_item(steps, i), &story));
    json_decref(story.sent);
    return read;
}
