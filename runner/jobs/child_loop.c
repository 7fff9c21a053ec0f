#include "runner/jobs/child_loop.h"

#include "runner/jobs/channel.h"
#include "runner/jobs/stop.h"

/* How often the progress line is redrawn while no child speaks. */
enum { TICK_MS = 1000 };

static void await_message(const struct child_loop *loop, struct list *children)
{
    if (loop->progress)
        progress_show(loop->progress, children);
    struct child *child = child_await(children, TICK_MS);
    if (!child)
        return;
    json_t *message = channel_receive(child->socket);
    if (!loop->receive(loop->owner, child, message) || !message)
        child_end(children, child);
    json_decref(message);
}

static bool run_until_done(const struct child_loop *loop, struct list *children,
                           struct error *error)
{
    while (!stop_requested()) {
        enum loop_state state = loop->hand_out(loop->owner, children, error);
        if (state != LOOP_WAITING)
            return state == LOOP_DONE;
        await_message(loop, children);
    }
    return error_set(error, "idemrig: stopped");
}

bool child_loop_run(const struct child_loop *loop, struct error *error)
{
    struct list children = {0};
    bool done = run_until_done(loop, &children, error);
    if (loop->progress)
        screen_status(loop->progress->screen, "");
    child_end_all(&children);
    return done;
}
