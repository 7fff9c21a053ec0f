#include "harness/scheduling/discovery_queue.h"

static const struct {
    const char *name;
    const char *setting; /* makes it needless */
    unsigned rests_on;
} discoveries[DISCOVERIES] = {
    [DISCOVER_RETENTION] = {"finding the retention", "retention", 0},
    [DISCOVER_PHASES] = {"mapping the steps", NULL, 0},
    [DISCOVER_LEASE] = {"finding the lease", "lease",
                        1U << DISCOVER_RETENTION | 1U << DISCOVER_PHASES},
    [DISCOVER_TAKEOVER] = {"mapping a takeover", NULL,
                           1U << DISCOVER_RETENTION | 1U << DISCOVER_PHASES | 1U << DISCOVER_LEASE},
};

void discovery_queue_init(struct discovery_queue *queue, const json_t *settings)
{
    *queue = (struct discovery_queue){0};
    for (enum discovery discovery = 0; discovery < DISCOVERIES; discovery++)
        if (discoveries[discovery].setting &&
            json_object_get(settings, discoveries[discovery].setting))
            queue->finished |= 1U << discovery;
    queue->started = queue->finished;
}

unsigned discovery_queue_complete(const struct discovery_queue *queue, unsigned wanted)
{
    for (enum discovery discovery = DISCOVERIES; discovery--;)
        if (wanted & ~queue->finished & 1U << discovery)
            wanted |= discoveries[discovery].rests_on;
    return wanted;
}

enum discovery discovery_queue_start(struct discovery_queue *queue, unsigned wanted)
{
    for (enum discovery discovery = 0; discovery < DISCOVERIES; discovery++) {
        if (wanted & ~queue->started & 1U << discovery &&
            !(discoveries[discovery].rests_on & ~queue->finished)) {
            queue->started |= 1U << discovery;
            return discovery;
        }
    }
    return DISCOVERIES;
}

void discovery_queue_finish(struct discovery_queue *queue, enum discovery discovery,
                            const struct remark *failure)
{
    queue->finished |= 1U << discovery;
    queue->failures[discovery] = *failure;
}

const struct remark *discovery_queue_failure(const struct discovery_queue *queue, unsigned wanted)
{
    for (enum discovery discovery = 0; discovery < DISCOVERIES; discovery++)
        if (wanted & 1U << discovery && queue->failures[discovery].code)
            return &queue->failures[discovery];
    return NULL;
}

const char *discovery_name(enum discovery discovery)
{
    return discoveries[discovery].name;
}
