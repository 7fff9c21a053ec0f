#include "harness/trial/provider_calls.h"

#include "harness/world/provider.h"

static bool reuses_key(const struct history *history)
{
    list_foreach (const struct operation, one, &history->operations)
        list_foreach (const struct operation, other, &history->operations)
            if (one != other && operations_share_key(one, other))
                return true;
    return false;
}

bool provider_calls_conflict(const struct trial *trial)
{
    return provider_conflict(trial->executor->world->provider) && trial->history.operations.count &&
           !reuses_key(&trial->history);
}

void provider_calls_judge(struct trial *trial)
{
    if (!provider_calls_conflict(trial))
        return;
    bool is_one_write = trial->history.operations.count == 1;
    history_tell(&trial->history, NULL, "the provider has refused a call under a used key");
    timeline_locate(&trial->history.timeline, (struct lanes){.store = "provider"});
    struct finding *finding =
        findings_add(&trial->findings, is_one_write ? RULE_SAME_REQUEST : RULE_ISOLATED, "provider",
                     history_last_line(&trial->history), SYMPTOM_CHANGED_REQUEST,
                     "%s sent the provider one key with two requests: %s",
                     is_one_write ? "one write" : "different writes",
                     provider_conflict(trial->executor->world->provider));
    if (finding)
        finding->needs_no_count = true;
}
