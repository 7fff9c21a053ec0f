/*
 * A server whose replays differ from its first answers fails `replay`. This notes how they differ,
 * so that other scenarios can count effects without each reporting the same difference again.
 */
#include "harness/discovery/discovery.h"

#include "harness/trial/send.h"

void discover_odd_replay(struct executor *executor)
{
    struct trial trial;
    if (!executor->world || executor->is_wedged)
        return;
    const struct attempt *first = trial_begin(&trial, executor, 2, false)
                                      ? trial_send(&trial, &(struct send_options){0})
                                      : NULL;
    const struct attempt *retry = first ? trial_send(&trial, &(struct send_options){0}) : NULL;
    if (retry && first->meaning == MEANS_SUCCESS && retry->exchange->answer.status) {
        const struct answer *kept = &first->exchange->answer;
        const struct answer *given = &retry->exchange->answer;
        if (!answers_are_same(executor->settings, kept, given)) {
            executor->facts.odd_replay =
                (struct odd_replay){given->status, buffers_are_equal(&kept->body, &given->body)};
            facts_note_wording(&executor->facts, "replay", given);
        }
    }
    trial_release(&trial);
}
