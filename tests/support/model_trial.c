#include "tests/support/model_trial.h"

#include "harness/base/memory.h"
#include "tests/support/chance.h"
#include "tests/support/story.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_AT_ONCE = 3, RETENTION = 86400 };

static const char *const route_names[MODEL_ROUTES] = {"write", "other"};
static const char *const key_names[MODEL_KEYS] = {"K", "L", "M"};
static const char *const request_names[MODEL_REQUESTS] = {"first", "second", "refused"};
static const char *const phase_names[] = {"claim", "commit", "answer", "end"};

struct tally {
    struct operation *operation;
    int effects;
};

struct flight {
    struct model_call call;
    struct attempt *attempt;
    char name[8];
};

static struct {
    struct model_server server;
    struct tally tallies[MODEL_TENANTS][MODEL_ROUTES][MODEL_KEYS][MODEL_REQUESTS];
    struct list flights;
    struct list held;
    int most_effects;
} trial;

struct design model_any_design(void)
{
    int slack = chance_below(STORY_LAPSED_S - STORY_LIVE_S + 1);
    struct design design = {.lease = chance_one_in(4) ? 0 : STORY_LIVE_S + slack};
    bool *choices[] = {&design.fences,           &design.takes_dead_claims, &design.keeps_keys,
                       &design.scopes_by_route,  &design.compares_early,    &design.validates_early,
                       &design.frees_after_error};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        *choices[i] = chance_one_in(2);
    return design;
}

void model_begin(struct design design)
{
    char settings[64];
    snprintf(settings, sizeof settings, "{lease: %s, fenced: %s}", design.lease ? "60000" : "none",
             design.fences ? "true" : "false");
    story_begin(settings);
    list_release(&trial.flights, free);
    list_release(&trial.held, NULL);
    trial = (__typeof__(trial)){.server.design = design};
}

static struct tally *tally_of(struct intent intent)
{
    struct tally *tally = &trial.tallies[intent.tenant][intent.route][intent.key][intent.request];
    if (tally->operation && !tally->operation->ended)
        return tally;
    struct operation *operation =
        story_operation(key_names[intent.key], request_names[intent.request]);
    operation->tenant += (size_t)intent.tenant;
    operation->route = intent.request == INVALID_REQUEST ? "refused" : route_names[intent.route];
    operation->predecessor = tally->operation;
    *tally = (struct tally){operation, 0};
    return tally;
}

static struct flight *launch(struct intent intent, bool fails)
{
    struct tally *tally = tally_of(intent);
    struct flight *flight = allocate(sizeof *flight);
    list_append(&trial.flights, flight);
    snprintf(flight->name, sizeof flight->name, "R%d", (short)trial.flights.count);
    history_tell(story_history(), flight->name, "tenant %d, %s, key %s, %s", intent.tenant + 1,
                 route_names[intent.route], key_names[intent.key], request_names[intent.request]);
    flight->call =
        (struct model_call){.intent = intent, .effects = &tally->effects, .fails = fails};
    flight->attempt = story_attempt(flight->name, tally->operation);
    return flight;
}

static void count(const struct flight *flight)
{
    story_count(flight->attempt->operation, *flight->call.effects);
    if (*flight->call.effects > trial.most_effects)
        trial.most_effects = *flight->call.effects;
}

static void step(struct flight *flight)
{
    model_step(&trial.server, &flight->call);
    if (flight->call.phase != ENDED)
        return;
    char body[32];
    snprintf(body, sizeof body, chance_one_in(4) ? "{ \"id\": %d }" : "{\"id\":%d}",
             flight->call.id);
    story_answer(flight->attempt, flight->call.status, body);
}

static void finish(struct flight *flight)
{
    int before = *flight->call.effects;
    while (flight->call.phase != ENDED)
        step(flight);
    count(flight);
    if (flight->attempt->meaning == MEANS_SUCCESS)
        flight->attempt->new_effects = *flight->call.effects - before;
}

static void hold(struct flight *flight, enum phase phase)
{
    while (flight->call.phase < phase)
        step(flight);
    story_pause(flight->attempt);
    history_tell(story_history(), flight->name, "held before its %s",
                 phase_names[flight->call.phase]);
    list_append(&trial.held, flight);
    count(flight);
}

static void let_go(struct flight *flight, bool kills)
{
    list_remove(&trial.held, flight);
    history_tell(story_history(), flight->name, "%s", kills ? "killed" : "released");
    if (kills) {
        model_kill(&trial.server, &flight->call);
        story_kill(flight->attempt);
    } else {
        story_release(flight->attempt);
        finish(flight);
    }
}

/* Requests under one key, whose steps interleave. */
static void burst(struct intent intent)
{
    struct flight *flights[MOST_AT_ONCE];
    for (size_t i = 0; i < MOST_AT_ONCE; i++) {
        flights[i] = launch(intent, chance_one_in(8));
        intent.request = chance_one_in(4) ? chance_below(MODEL_REQUESTS) : intent.request;
    }
    for (size_t left = MOST_AT_ONCE; left;) {
        struct flight *flight = flights[chance_below(MOST_AT_ONCE)];
        if (flight->call.phase == ENDED)
            continue;
        step(flight);
        left -= flight->call.phase == ENDED;
    }
    for (size_t i = 0; i < MOST_AT_ONCE; i++)
        count(flights[i]);
}

void model_send(struct intent intent)
{
    finish(launch(intent, false));
}

void model_hold(struct intent intent, enum phase phase)
{
    hold(launch(intent, false), phase);
}

static void let_go_flawed(bool kills)
{
    list_foreach (struct flight, flight, &trial.held) {
        if (flight->call.intent.key == FLAWED_KEY) {
            let_go(flight, kills);
            return;
        }
    }
}

void model_release_flawed(void)
{
    let_go_flawed(false);
}

void model_kill_flawed(void)
{
    let_go_flawed(true);
}

void model_wait(int seconds)
{
    trial.server.now += seconds;
    story_wait(seconds);
    history_tell(story_history(), NULL, "clock +%ds", seconds);
}

static void end_retention(void)
{
    model_wait(RETENTION);
    model_end_retention(&trial.server);
    list_foreach (struct operation, operation, &story_history()->operations)
        operation->ended = true;
}

/* Mostly the same one, since it is rivals that make a history hard to judge. */
static struct intent any_intent(bool is_aside)
{
    struct intent intent = {.key = is_aside ? 0 : FLAWED_KEY};
    if (chance_one_in(8))
        intent.key = chance_below(is_aside ? FLAWED_KEY : MODEL_KEYS);
    intent.tenant = chance_one_in(10);
    intent.route = chance_one_in(6);
    intent.request = chance_one_in(3) ? chance_below(MODEL_REQUESTS) : 0;
    return intent;
}

static void let_any_go(bool is_aside)
{
    struct flight *flight = trial.held.items[chance_below(trial.held.count)];
    if (!is_aside || flight->call.intent.key != FLAWED_KEY)
        let_go(flight, chance_one_in(2));
}

void model_anything(bool is_aside)
{
    static const int spans[] = {
        1, 30, STORY_LIVE_S - 1, STORY_LIVE_S, STORY_LAPSED_S - 1, STORY_LAPSED_S, 600};
    struct intent intent = any_intent(is_aside);
    bool fails = chance_one_in(3);
    if (!is_aside && !trial.held.count && chance_one_in(4))
        end_retention();
    else if (!is_aside && chance_one_in(5))
        model_wait(spans[chance_below(COUNT_OF(spans))]);
    else if (trial.held.count && chance_one_in(4))
        let_any_go(is_aside);
    else if (trial.held.count < MOST_AT_ONCE && chance_one_in(2))
        hold(launch(intent, fails), (enum phase)chance_below(ENDED));
    else if (chance_one_in(8))
        burst(intent);
    else
        finish(launch(intent, fails));
}

int model_most_effects(void)
{
    return trial.most_effects;
}
