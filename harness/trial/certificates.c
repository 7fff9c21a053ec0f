#include "harness/trial/certificates.h"

#include "harness/base/duration.h"
#include "harness/world/certificates.h"

#include <string.h>

enum {
    LONGEST_TRIAL_JUMPS = 3, /* as a multiple of the longest jump */
    SPENT_SHARE = 100,       /* earlier trials may use up one in this many days of a certificate */
};

static int64_t life_ms(const struct world *world, struct expiry expiry)
{
    return expiry.at_ms - (world_now_ms(world) - world->ahead_ms);
}

static void excuse(struct trial *trial)
{
    const struct world *world = trial->executor->world;
    struct expiry expiry =
        world && world->ahead_ms ? world_first_expiry(world) : (struct expiry){0};
    if (!expiry.file || expiry.at_ms > world_now_ms(world))
        return;
    int days = (int)(life_ms(world, expiry) / DAY_MS) + 1;
    findings_release(&trial->findings);
    trial->state = TRIAL_INCONCLUSIVE;
    remark_set(
        &trial->why, CODE_CERTIFICATE, NULL,
        "the clock was moved past the end of the certificate in %s, which %s reads and which "
        "has under %d days left, so what went wrong then may be its doing",
        basename(expiry.file), expiry.reader, days);
}

void certificates_excuse_trial(struct trial *trial)
{
    bool went_well =
        trial->state == TRIAL_RUNNING || trial->state == TRIAL_DONE || trial->state == TRIAL_WAITED;
    if (trial->findings.count || !went_well)
        excuse(trial);
}

void certificates_excuse_discovery(struct trial *trial)
{
    const struct attempt *last = list_last(&trial->history.attempts);
    bool reached_keys = last && (last->meaning == MEANS_IN_FLIGHT ||
                                 (last->meaning == MEANS_SUCCESS && last->new_effects <= 0));
    if (!reached_keys || trial->state == TRIAL_INCONCLUSIVE)
        excuse(trial);
}

bool certificates_need_new_world(const struct world *world)
{
    struct expiry expiry = world->ahead_ms ? world_first_expiry(world) : (struct expiry){0};
    return expiry.file && world->ahead_ms > life_ms(world, expiry) / SPENT_SHARE &&
           expiry.at_ms < world_now_ms(world) + LONGEST_TRIAL_JUMPS * LONGEST_JUMP_MS;
}
