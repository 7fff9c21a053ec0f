#include "tests/support/step_model.h"

int step_model_send(struct step_model *model)
{
    model->runners[model->sent] = (struct runner){.next = CALL_LOOK};
    return model->sent++;
}

static bool has(const struct step_model *model, enum step_flaw flaw)
{
    return model->design & flaw;
}

static bool is_free(struct key_record key)
{
    return !key.token || key.has_expired || key.has_lapsed;
}

static enum call answer(struct runner *runner, enum meaning meaning)
{
    runner->meaning = meaning;
    return CALL_ANSWER;
}

static void replace_key(struct step_model *model, int token, struct key_record key)
{
    if (!is_free(model->key) && !model->key.is_done && model->key.token != token)
        model->mishaps |= key.is_done ? COMMITTED_STALE : LOST_LIVE_CLAIM;
    model->key = key;
}

static void apply(struct step_model *model)
{
    model->effects_in_all++;
    if (++model->effects > 1)
        model->mishaps |= APPLIED_TWICE;
}

static bool took_over(const struct runner *runner)
{
    return runner->seen.has_lapsed;
}

static bool writes_apart(const struct step_model *model, const struct runner *runner)
{
    return has(model, RERUN_RECORDS_APART) && runner->seen.has_expired;
}

static enum call claim(struct step_model *model, struct runner *runner, int token)
{
    bool goes_on = is_free(model->key) || (has(model, CLAIMS_BLINDLY) && !runner->seen.token) ||
                   (has(model, ROBS_SUCCESSOR) && took_over(runner) && !model->key.is_done);
    if (!goes_on)
        return answer(runner, model->key.is_done ? MEANS_SUCCESS : MEANS_IN_FLIGHT);
    replace_key(model, token,
                (struct key_record){token, .is_endless = has(model, SECOND_LEASE_ENDLESS) &&
                                                         took_over(runner)});
    return writes_apart(model, runner) ? CALL_WRITE : CALL_COMMIT;
}

static enum call commit(struct step_model *model, struct runner *runner, int token)
{
    if (model->key.token != token && !(has(model, TAKEOVER_UNFENCED) && took_over(runner)))
        return answer(runner, MEANS_IN_FLIGHT);
    if (!writes_apart(model, runner))
        apply(model);
    replace_key(model, token, (struct key_record){token, .is_done = true});
    return answer(runner, MEANS_SUCCESS);
}

/* Makes the call, and gives the one that follows if it succeeds. */
static enum call make_call(struct step_model *model, struct runner *runner, int token)
{
    bool is_ours = model->key.token == token && !model->key.is_done;
    switch (runner->next) {
    case CALL_LOOK:
        runner->seen = model->key;
        return is_free(model->key)
                   ? CALL_CLAIM
                   : answer(runner, model->key.is_done ? MEANS_SUCCESS : MEANS_IN_FLIGHT);
    case CALL_CLAIM:
        return claim(model, runner, token);
    case CALL_WRITE:
        if (is_ours)
            apply(model);
        return is_ours ? CALL_COMMIT : answer(runner, MEANS_IN_FLIGHT);
    case CALL_COMMIT:
        return commit(model, runner, token);
    case CALL_CHECK:
        return is_ours ? CALL_DELETE : answer(runner, MEANS_ERROR);
    case CALL_RELEASE:
    case CALL_DELETE:
        if (is_ours || runner->next == CALL_DELETE)
            replace_key(model, token, (struct key_record){0});
        return answer(runner, MEANS_ERROR);
    default:
        return CALL_NONE;
    }
}

static enum call after_failure(const struct step_model *model, struct runner *runner)
{
    if (runner->next == CALL_ANSWER) {
        runner->meaning = MEANS_NOTHING;
        return CALL_NONE;
    }
    if (runner->next == CALL_COMMIT)
        return has(model, RELEASES_APART) ? CALL_CHECK : CALL_RELEASE;
    if (runner->next == CALL_RELEASE && has(model, FORCES_RELEASE))
        return CALL_DELETE;
    return answer(runner, MEANS_ERROR);
}

void step_model_call(struct step_model *model, int attempt, enum fate fate)
{
    struct runner *runner = &model->runners[attempt];
    enum call next = fate == FAILS ? CALL_NONE : make_call(model, runner, attempt + 1);
    runner->next = fate == GOES ? next : after_failure(model, runner);
}

void step_model_pass_lease(struct step_model *model)
{
    struct key_record *key = &model->key;
    key->has_lapsed = key->token && !key->is_done && !key->is_endless && !key->has_expired;
}

void step_model_pass_retention(struct step_model *model)
{
    model->key.has_expired = model->key.token;
    model->key.has_lapsed = false;
    model->effects = 0;
}

static enum meaning retry(struct step_model *model)
{
    model->sent = MOST_ATTEMPTS - 1; /* a token that no other attempt has had */
    int attempt = step_model_send(model);
    while (model->runners[attempt].next != CALL_NONE)
        step_model_call(model, attempt, GOES);
    return model->runners[attempt].meaning;
}

unsigned step_model_outcome(struct step_model model)
{
    step_model_pass_lease(&model);
    bool is_stuck = retry(&model) != MEANS_SUCCESS;
    return model.mishaps | (is_stuck ? STUCK : 0);
}

const char *step_model_command(enum call call)
{
    static const char *const commands[CALL_NONE] = {"GET",  "SET",     "RPUSH", "EVAL",
                                                    "HGET", "EVALSHA", "DEL",   ""};
    return commands[call];
}
