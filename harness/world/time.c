#include "harness/world/time.h"

#include "harness/base/duration.h"
#include "harness/supervisor/clock.h"
#include "harness/supervisor/guard.h"
#include "harness/world/faketime.h"
#include "harness/world/world.h"

#include <time.h>

enum { NOTICED_AFTER_MS = 1 };

/* About what a jump takes, in which every thread that sleeps has to be interrupted. */
enum { JUMP_MS = 2, THREADS_PER_MS = 4 };

/*
 * Looking for late packets takes milliseconds, so this much is skipped without. One then seems
 * later by less than it already is, since a delayed acknowledgement takes 40 ms.
 */
enum { MOST_ON_TRUST_MS = 35 };

static int64_t running_ms(const struct world *world)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 + world->ahead_ms;
}

int64_t world_now_ms(const struct world *world)
{
    return world->pinned_ms ? world->pinned_ms : running_ms(world);
}

bool world_settle(struct world *world)
{
    struct supervisor *supervisor = loop_supervisor(world->loop);
    bool is_idle = loop_settle(world->loop);
    for (int generation = supervisor_youngest_asleep(supervisor); generation >= 0; generation--)
        if (supervisor_wake(supervisor, generation))
            is_idle = loop_settle(world->loop);
    return is_idle;
}

/*
 * Describes a process that the supervisor cannot inspect, or returns NULL. The clock is not moved
 * while there is one: a jump might make it purge the user's data, unseen by the guard.
 */
static const char *find_unguarded(const struct world *world)
{
    return supervisor_unreadable(loop_supervisor(world->loop));
}

static void move(struct world *world, int64_t ms, int64_t pinned_ms)
{
    loop_settle(world->loop);
    world->ahead_ms += ms;
    world->pinned_ms = pinned_ms;
    if (ms || pinned_ms)
        guard_note_jump(loop_supervisor(world->loop));
    supervisor_jump(loop_supervisor(world->loop), ms, pinned_ms);
    world_settle(world);
}

void world_pin(struct world *world, int64_t unix_ms)
{
    int64_t ms = unix_ms - running_ms(world);
    if (!find_unguarded(world))
        move(world, ms > 0 ? ms + 1 : 0, unix_ms);
}

/*
 * How much of `most_ms` to skip: all that the world is sure to sleep, unless that saves nothing.
 * `on_trust_ms` is what has been skipped since the last look for late packets.
 */
static int64_t choose_skip_ms(const struct world *world, int64_t most_ms, int64_t *on_trust_ms)
{
    const struct supervisor *supervisor = loop_supervisor(world->loop);
    int64_t ms = find_unguarded(world) ? 0 : supervisor_sure_sleep_ms(supervisor, most_ms);
    int64_t jump_ms = JUMP_MS + (int64_t)supervisor_count_threads(supervisor) / THREADS_PER_MS;
    if (ms <= jump_ms && ms < most_ms)
        return 0;
    bool is_trusted = *on_trust_ms + ms <= MOST_ON_TRUST_MS;
    /* The turn catches what a thread sent us just before it fell asleep. */
    if ((!is_trusted && supervisor_has_late_packet(supervisor)) || loop_turn(world->loop, 0))
        return 0;
    *on_trust_ms = is_trusted ? *on_trust_ms + ms : 0;
    return ms;
}

enum waited world_wait_briskly(struct world *world, struct wait wait)
{
    if (world->clock != CLOCK_BY_SUPERVISOR)
        return loop_wait(world->loop, &wait);
    int64_t deadline = monotonic_ms() + wait.limit_ms;
    int64_t patience_ms = wait.patience_ms ? wait.patience_ms : INT64_MAX;
    for (int64_t on_trust_ms = 0;;) {
        struct wait nap = {wait.is_done, wait.context, deadline - monotonic_ms(), NOTICED_AFTER_MS,
                           0};
        enum waited waited = loop_wait(world->loop, &nap);
        patience_ms -= nap.idle_ms;
        if (waited != WAIT_STALLED || patience_ms <= 0)
            return waited;
        if (supervisor_youngest_asleep(loop_supervisor(world->loop)) >= 0) {
            world_settle(world); /* one that was held has a jump to catch up with */
            continue;
        }
        int64_t left_ms = deadline - monotonic_ms();
        int64_t ms =
            choose_skip_ms(world, patience_ms < left_ms ? patience_ms : left_ms, &on_trust_ms);
        if (ms == patience_ms)
            return WAIT_STALLED; /* with no need to move the clock */
        if (ms > 0) {
            move(world, ms, world->pinned_ms);
            deadline -= ms;
            patience_ms -= ms;
        }
    }
}

bool world_cannot_wait(const struct world *world, int64_t ms)
{
    return world->clock == CLOCK_IS_REAL && ms > world->config.longest_wait_ms;
}

static bool wait_out(struct world *world, int64_t ms, struct error *error)
{
    const char *external = world_config_externals(&world->config).timekeeper;
    if (ms <= world->config.longest_wait_ms) {
        loop_wait(world->loop, &(struct wait){.limit_ms = ms});
        return true;
    }
    if (world_is_attached(world))
        error_set(error, "an attached server keeps real time");
    else if (external)
        error_set(error, "the external service %s keeps real time", external);
    else if (find_unguarded(world))
        error_set(error, "%s; so it keeps real time", find_unguarded(world));
    else if (!guard_can_confine())
        error_set(error,
                  "with neither ptrace nor Landlock to guard your data the clock is not moved");
    else
        error_set(error, "with neither ptrace nor libfaketime the clock cannot be moved");
    return error_set(error, "%s, and %s is too long to wait (the `longest_wait` is %s)",
                     error->text, duration_format(ms).text,
                     duration_format(world->config.longest_wait_ms).text);
}

bool world_jump(struct world *world, int64_t ms, struct error *error)
{
    if (world->clock == CLOCK_IS_REAL || (ms && find_unguarded(world)))
        return wait_out(world, ms, error);
    if (world->clock == CLOCK_BY_FAKETIME)
        return faketime_set(world->faketime, world->ahead_ms += ms, error);
    move(world, ms, 0);
    return true;
}

bool world_clock_was_read(const struct world *world)
{
    if (world->clock == CLOCK_BY_FAKETIME)
        return faketime_was_read(world->faketime);
    return world->clock == CLOCK_IS_REAL || supervisor_clock_was_read(loop_supervisor(world->loop));
}
