#include "harness/world/time.h"

#include "harness/base/duration.h"
#include "harness/supervisor/clock.h"
#include "harness/supervisor/guard.h"
#include "harness/world/faketime.h"
#include "harness/world/world.h"

#include <time.h>

enum { SOON_MS = 15, NOTICED_AFTER_MS = 2 };

/* A shorter sleep is not skipped, because much of it has passed by the time it is noticed. */
enum { LEAST_SKIP_MS = 20 };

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
 * Waits briefly without looking for sleep to skip. Looking costs time, and most waits end before
 * there is any.
 */
static bool is_soon_done(struct loop *loop, const struct wait *wait)
{
    for (int64_t until = monotonic_ms() + SOON_MS; monotonic_ms() < until; loop_turn(loop, 1))
        if (wait->is_done(wait->context))
            return true;
    return false;
}

enum waited world_wait_briskly(struct world *world, struct wait wait)
{
    if (world->clock != CLOCK_BY_SUPERVISOR)
        return loop_wait(world->loop, &wait);
    int64_t deadline = monotonic_ms() + wait.limit_ms;
    if (wait.is_done && is_soon_done(world->loop, &wait))
        return WAIT_DONE;
    for (;;) {
        struct wait nap = {wait.is_done, wait.context, deadline - monotonic_ms(), NOTICED_AFTER_MS,
                           0};
        enum waited waited = loop_wait(world->loop, &nap);
        if (waited != WAIT_STALLED)
            return waited;
        int64_t sure_ms = supervisor_sure_sleep_ms(loop_supervisor(world->loop));
        int64_t left_ms = deadline - monotonic_ms();
        int64_t ms = sure_ms < left_ms ? sure_ms : left_ms;
        if (sure_ms >= LEAST_SKIP_MS && ms > 0 && !find_unguarded(world) &&
            !supervisor_has_late_packet(loop_supervisor(world->loop))) {
            move(world, ms, world->pinned_ms);
            deadline -= ms;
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
