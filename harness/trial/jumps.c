#include "harness/trial/jumps.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/trial/advice.h"
#include "harness/trial/instances.h"
#include "harness/trial/waits.h"

#include <time.h>

/* What a spell for the server's timers is cut to where it has to be waited for. */
enum { REAL_SPELL_MS = 250 };

enum { GENTLE_SLICE_MS = 5000, GENTLE_MS = 70000 };

/* A sweep waits once in each of its trials, so nobody is advised to wait longer than this. */
enum { LONGEST_ADVISED_WAIT_MS = 600000 };

/*
 * Jumps add up, and MySQL and MariaDB stop at the end of 32-bit time, in 2038. So a world that has
 * been moved to within one trial's jumps of that is replaced by a new one, which starts today.
 */
static bool is_running_out_of_time(const struct world *world)
{
    return world->ahead_ms > LONGEST_JUMP_MS &&
           world_now_ms(world) + 3 * LONGEST_JUMP_MS > (int64_t)INT32_MAX * 1000;
}

static void note_jump(struct trial *trial)
{
    trial->executor->is_used_up |= is_running_out_of_time(trial->executor->world);
    trial->jumped = true;
    trial_settle(trial);
}

/* `can_be_waited` is false where no `longest_wait` would help. */
static bool give_up_on_clock(struct trial *trial, const char *reason, bool can_be_waited)
{
    const struct world *world = trial->executor->world;
    if (world_is_attached(world))
        return trial_give_up(trial, CODE_ATTACHED,
                             advice_for(can_be_waited ? "run or wait" : "run"), "%s", reason);
    if (world_config_externals(&world->config).timekeeper)
        return trial_give_up(trial, CODE_REAL_CLOCK,
                             advice_for(can_be_waited ? "own services or wait" : "own services"),
                             "%s", reason);
    return trial_give_up(trial, CODE_NO_PTRACE, NULL, "%s", reason);
}

/* No part of the world may be left behind in real time. */
static bool all_feel_the_clock(struct trial *trial)
{
    struct remark unreadable = trial->executor->facts.unsupervised;
    return unreadable.code != CODE_UNREADABLE_PROCESS ||
           trial_stop_with(trial, TRIAL_INCONCLUSIVE, &unreadable);
}

bool executor_can_jump(const struct executor *executor)
{
    return facts_clock_is_ours(&executor->facts) && !executor->world->pinned_ms;
}

void executor_let_time_pass(struct executor *executor, int64_t ms)
{
    struct error ignored;
    if (executor->facts.clock_can_stand && world_jump(executor->world, ms, &ignored))
        return;
    loop_wait(executor->loop, &(struct wait){.limit_ms = ms < REAL_SPELL_MS ? ms : REAL_SPELL_MS});
    world_settle(executor->world);
}

/*
 * A server may answer while it still starts, with pauses between tries and a deadline for them all.
 * So the first part of a jump passes as it really would, with only sure sleep skipped. Returns how
 * many milliseconds that was.
 */
static int64_t begin_gently(struct executor *executor, int64_t ms)
{
    struct world *world = executor->world;
    int64_t began_ms = world_now_ms(world), passed_ms = 0;
    while (passed_ms + GENTLE_SLICE_MS < ms && passed_ms < GENTLE_MS &&
           !world_has_dead_instance(world) &&
           world_wait_briskly(world, (struct wait){.limit_ms = GENTLE_SLICE_MS}) != WAIT_STOPPED)
        passed_ms = world_now_ms(world) - began_ms;
    return passed_ms < ms ? passed_ms : ms;
}

bool trial_jump(struct trial *trial, int64_t ms, const char *meaning)
{
    struct world *world = trial->executor->world;
    struct error error;
    if (ms <= 0)
        return true;
    /* An instance started after the jump would have a reaper that has not felt it. */
    bool has_living = trial->holds.count || trial->executor->injector.leashes.count;
    if (!all_feel_the_clock(trial) || (!has_living && !trial_choose_instance(trial, false)))
        return false;
    trial->executor->injector.has_called_out &= trial->jumped; /* only calls after a jump matter */
    trial->executor->injector.is_jumping = true;
    bool is_gentle = trial->executor->repeats.tripped_watchdog && !has_living &&
                     executor_can_jump(trial->executor);
    bool has_jumped =
        world_jump(world, ms - (is_gentle ? begin_gently(trial->executor, ms) : 0), &error);
    trial->executor->injector.is_jumping = false;
    if (!has_jumped)
        return give_up_on_clock(trial, error.text, ms <= LONGEST_ADVISED_WAIT_MS);
    history_tell(&trial->history, NULL, "%s%s%s%s",
                 world->clock == CLOCK_IS_REAL ? "wait " : "clock +", duration_format(ms).text,
                 meaning ? ", " : "", meaning ? meaning : "");
    history_note(&trial->history, (struct incident){.kind = INCIDENT_JUMP, .ms = ms});
    note_jump(trial);
    return trial->state == TRIAL_RUNNING;
}

bool trial_jump_to_new_year(struct trial *trial, int64_t ms_before)
{
    const struct world *world = trial->executor->world;
    if (world->clock == CLOCK_IS_REAL)
        return trial_give_up(trial, CODE_RULED_OUT, NULL, "a real clock cannot reach New Year");
    int64_t now_ms = world_now_ms(world);
    struct tm date;
    gmtime_r(&(time_t){(now_ms + ms_before) / 1000}, &date);
    time_t midnight = timegm(&(struct tm){.tm_year = date.tm_year + 1, .tm_mday = 1});
    return trial_jump(trial, midnight * 1000 - ms_before - now_ms, "the year is about to end");
}

bool trial_pin(struct trial *trial, int64_t ms_after_second)
{
    struct world *world = trial->executor->world;
    if (world->clock != CLOCK_BY_SUPERVISOR)
        return give_up_on_clock(trial, "only the supervisor's clock can stand still", false);
    if (!all_feel_the_clock(trial))
        return false;
    if (!trial->pin_ms)
        trial->pin_ms = (world_now_ms(world) / 1000 + 1) * 1000;
    world_pin(world, trial->pin_ms + ms_after_second);
    history_tell(&trial->history, NULL, "the clock stands at second %.3f",
                 (double)ms_after_second / 1000);
    history_note(&trial->history, (struct incident){.kind = INCIDENT_PIN});
    note_jump(trial);
    return trial->state == TRIAL_RUNNING;
}
