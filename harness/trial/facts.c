#include "harness/trial/facts.h"

#include "harness/base/json.h"

enum { REAPER_ROUND_MS = 15 * 60 * 1000, LONGEST_WORDING = 4096 };

static void read_remark(const json_t *value, void *field)
{
    *(struct remark *)field = remark_from_json(value);
}

static json_t *write_remark(const void *field)
{
    const struct remark *remark = field;
    return remark->code ? remark_to_json(remark) : NULL;
}

static const struct field_type field_remark = {read_remark, write_remark};

/* Jobs that ran side by side may each have added to an object, so objects are merged. */
static void read_owned(const json_t *value, void *field)
{
    json_t **kept = field;
    json_t *copy = json_deep_copy(value);
    json_object_update_missing(copy, *kept);
    json_decref(*kept);
    *kept = copy;
}

static json_t *write_owned(const void *field)
{
    return json_deep_copy(*(json_t *const *)field);
}

static const struct field_type field_owned = {read_owned, write_owned};

static const struct field fields[] = {
    FIELD(struct facts, has_started),
    FIELD(struct facts, shares_store),
    FIELD(struct facts, is_disposable),
    FIELD(struct facts, salt),
    FIELD(struct facts, supervised),
    FIELD_OF(field_remark, struct facts, unsupervised),
    FIELD(struct facts, clock_can_stand),
    FIELD_OF(field_owned, struct facts, weights),
    FIELD(struct facts, forgets),
    FIELD(struct facts, forgets_logins),
    FIELD_OF(field_path, struct facts, path),
    FIELD_OF(field_remark, struct facts, hidden_steps),
    FIELD_OF(field_word, struct facts, foreign),
    FIELD_OF(field_owned, struct facts, unobserved),
    FIELD(struct facts, quiet),
    FIELD_OF(field_path, struct facts, background),
    FIELD(struct facts, timer_threads),
    FIELD_OF(field_owned, struct facts, doers),
    FIELD_OF(field_owned, struct facts, helpers),
    FIELD_OF(field_owned, struct facts, keepers),
    FIELD(struct facts, syncs),
    FIELD(struct facts, syncs_outside),
    FIELD(struct facts, has_links),
    FIELD(struct facts, boot_ms),
    FIELD(struct facts, write_ms),
    FIELD(struct facts, idle_ms),
    FIELD(struct facts, tail_ms),
    FIELD(struct facts, replays),
    FIELD(struct facts, odd_replay.status),
    FIELD(struct facts, odd_replay.keeps_body),
    FIELD(struct facts, surveyed),
    FIELD_OF(field_remark, struct facts, claim_unseen),
    FIELD_OF(field_owned, struct facts, slow_stores),
    FIELD_OF(field_bounds, struct facts, retention),
    FIELD_OF(field_bounds, struct facts, lease),
    FIELD_OF(field_remark, struct facts, takeover.none),
    FIELD_OF(field_path, struct facts, takeover.path),
    FIELD(struct facts, takeover.point),
    FIELD_OF(field_remark, struct facts, takeover.no_point),
    FIELD(struct facts, takeover.after_ms),
    FIELD(struct facts, recovers_at_boot),
    FIELD(struct facts, claim_ends_with_holder),
    FIELD_OF(field_path, struct facts, dead_takeover),
    FIELD(struct facts, has_timed_files),
    FIELD(struct facts, longest_key),
    FIELD_OF(field_owned, struct facts, struck),
    FIELD_OF(field_owned, struct facts, refusals),
    FIELD_OF(field_owned, struct facts, wordings),
    {0},
};

json_t *facts_to_json(const struct facts *facts)
{
    return record_write(fields, facts);
}

void facts_add_json(struct facts *facts, const json_t *object)
{
    record_read(fields, object, facts);
}

void facts_release(struct facts *facts)
{
    json_decref(facts->weights);
    json_decref(facts->unobserved);
    json_decref(facts->slow_stores);
    json_decref(facts->doers);
    json_decref(facts->helpers);
    json_decref(facts->keepers);
    json_decref(facts->struck);
    json_decref(facts->refusals);
    json_decref(facts->wordings);
    path_release(&facts->path);
    path_release(&facts->background);
    path_release(&facts->dead_takeover);
    path_release(&facts->takeover.path);
    *facts = (struct facts){0};
}

bool facts_clock_is_ours(const struct facts *facts)
{
    return facts->clock_can_stand && !facts->foreign;
}

bool facts_is_busy(const struct facts *facts)
{
    return facts->background.count;
}

const struct path *facts_timer_steps(const struct facts *facts)
{
    return facts->timer_threads ? &facts->background : NULL;
}

void facts_note_struck(struct facts *facts, const char *program)
{
    if (!facts->struck)
        facts->struck = json_object();
    json_object_set_new(facts->struck, program, json_true());
}

void facts_note_wording(struct facts *facts, const char *kind, const struct answer *answer)
{
    if (answer->failure || json_object_get(facts->wordings, kind))
        return;
    if (!facts->wordings)
        facts->wordings = json_object();
    json_t *body = json_sprintf("%.*s", LONGEST_WORDING, buffer_text(&answer->body));
    json_object_set_new(facts->wordings, kind,
                        json_pack("{sisO*so*}", "status", answer->status, "headers",
                                  answer->headers, "body", body));
}

long facts_anchor(const struct facts *facts)
{
    long anchor = NO_INDEX;
    int fewest = INT32_MAX;
    for (size_t i = 0; i < facts->path.count; i++) {
        const struct path_step *step = &facts->path.steps[i];
        int obstacles = step->locked + step->blocks;
        if (step->phase == PHASE_CLAIMED && obstacles < fewest) {
            anchor = (long)i;
            fewest = obstacles;
        }
    }
    return anchor;
}

bool facts_explain_no_anchor(const struct facts *facts, struct remark *why)
{
    *why = facts->hidden_steps.code ? facts->hidden_steps : facts->claim_unseen;
    return !why->code &&
           remark_set(why, CODE_NO_WINDOW, NULL,
                      "no step lies between claim and write, so there is no claim to take over");
}

static struct bounds best_known(struct bounds declared, struct bounds timed)
{
    return declared.kind == BOUNDS_UNKNOWN ? timed : declared;
}

static struct span span_of(struct bounds bounds)
{
    return (struct span){bounds.least_ms, bounds.least_ms * 8 / 10,
                         bounds.most_ms + bounds.most_ms / 10 + 2000, bounds.most_ms};
}

struct span facts_retention(const struct promises *promises, const struct facts *facts)
{
    struct bounds bounds = best_known(promises->retention, facts->retention);
    return bounds.kind == BOUNDS_FINITE ? span_of(bounds)
                                        : (struct span){0, LONGEST_JUMP_MS, LONGEST_JUMP_MS, 0};
}

bool facts_lease_is_retention(const struct promises *promises, const struct facts *facts)
{
    struct bounds lease = best_known(promises->lease, facts->lease);
    struct bounds retention = best_known(promises->retention, facts->retention);
    return lease.kind == BOUNDS_FINITE && retention.kind == BOUNDS_FINITE &&
           lease.most_ms >= retention.least_ms;
}

int64_t facts_longest_lease_ms(const struct promises *promises, const struct facts *facts)
{
    int64_t kept_ms = facts_retention(promises, facts).inside_ms;
    return kept_ms < 30 * DAY_MS ? kept_ms : 30 * DAY_MS;
}

struct span facts_lease(const struct promises *promises, const struct facts *facts)
{
    struct bounds bounds = best_known(promises->lease, facts->lease);
    if (bounds.kind != BOUNDS_FINITE)
        return (struct span){0, 0, facts_longest_lease_ms(promises, facts), 0};
    struct span lease = span_of(bounds);
    /* Where a reaper frees claims, the one lease that was timed ended at a chance point of its
     * round, and the next may last a whole round longer. */
    int64_t room_ms = facts_retention(promises, facts).inside_ms / 2 - lease.past_ms;
    if (promises->lease.kind == BOUNDS_UNKNOWN && room_ms > 0)
        lease.past_ms += room_ms < REAPER_ROUND_MS ? room_ms : REAPER_ROUND_MS;
    return lease;
}
