#include "harness/trial/tally.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "harness/trial/advice.h"
#include "harness/trial/counters.h"
#include "harness/trial/holds.h"
#include "harness/trial/jumps.h"
#include "harness/trial/operation.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { RECOVERY_MS = 2000, RECOUNT_MS = 250 };

static void drop_counter(struct trial *trial, struct counter *counter)
{
    list_remove(&trial->counters, counter);
    accounts_release(&counter->accounts);
    free(counter->marker);
    json_decref(counter->context.values);
    free(counter);
}

static bool was_attempted_once(const struct trial *trial, const struct operation *operation)
{
    size_t attempts = 0;
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        attempts += attempt->operation == operation;
    return attempts == 1;
}

/* How often one effect shows its marker is learned from the first lone write that shows it. */
static double weight_of(struct trial *trial, const struct counter *counter, double growth)
{
    const struct operation *first = accounts_first(&counter->accounts);
    bool is_write = route_effects(trial->executor->settings, first->route) ==
                    json_object_get(trial->executor->settings, "effects");
    char *name = text_format("%s %s", is_write ? "write" : first->route, counter->name);
    if (!json_object_get(trial->executor->weights, name) && growth > 0 &&
        was_attempted_once(trial, first))
        json_object_set_new(trial->executor->weights, name, json_integer((json_int_t)growth));
    json_int_t weight = member_integer(trial->executor->weights, name);
    free(name);
    return weight ? (double)weight : 1;
}

static bool book(struct trial *trial, struct counter *counter)
{
    double growth = counter->fresh - counter->last;
    counter->last = counter->fresh;
    if (growth < -COUNT_TOLERANCE && trial->may_have_lost) {
        accounts_debit(&counter->accounts,
                       counter->marker ? -growth / weight_of(trial, counter, growth) : -growth);
        return true;
    }
    if (growth < -COUNT_TOLERANCE) {
        bool is_alone = trial->executor->world->instances_wanted == 1;
        return trial_give_up(
            trial, CODE_EFFECTS_UNSEEN, advice_for(is_alone ? "next" : "instances"),
            "a write that `%s` had shown is gone from it: a paged list, or data that "
            "is kept only in memory?",
            counter->name);
    }
    accounts_credit(&counter->accounts, &trial->history, trial->counted, counter->marker,
                    counter->marker ? growth / weight_of(trial, counter, growth) : growth);
    return true;
}

static double credited(const struct trial *trial, const struct operation *operation,
                       const char *name)
{
    double total = NAN;
    list_foreach (struct counter, counter, &trial->counters) {
        double balance = accounts_balance(&counter->accounts, operation);
        if (!isnan(balance) && text_is(counter->name, name))
            total = (isnan(total) ? 0 : total) + balance;
    }
    return total;
}

static void record(struct trial *trial, struct operation *operation)
{
    json_t *counts = json_object();
    const char *name;
    json_t *effect;
    json_object_foreach ((json_t *)route_effects(trial->executor->settings, operation->route), name,
                         effect) {
        double total = credited(trial, operation, name);
        if (!isnan(total))
            json_object_set_new(counts, name,
                                json_integer((json_int_t)ceil(total - COUNT_TOLERANCE)));
    }
    if (json_object_size(counts))
        history_add_count(&trial->history, operation, counts);
    else
        json_decref(counts);
}

static bool has_shrunk(const struct trial *trial)
{
    list_foreach (struct counter, counter, &trial->counters)
        if (counter->fresh < counter->last - COUNT_TOLERANCE)
            return true;
    return false;
}

/* A server may take requests while it is still reading its data back in. */
static bool read_once_recovered(struct trial *trial)
{
    bool read = counters_read(trial);
    for (int waited = 0; read && trial->may_have_lost && has_shrunk(trial) && waited < RECOVERY_MS;
         waited += RECOUNT_MS) {
        executor_let_time_pass(trial->executor, RECOUNT_MS);
        read = counters_read(trial);
    }
    return read;
}

bool tally_count(struct trial *trial)
{
    if (!trial->counters.count || !read_once_recovered(trial))
        return trial->state == TRIAL_RUNNING;
    list_foreach (struct counter, counter, &trial->counters)
        if (!book(trial, counter))
            return false;
    list_foreach (struct operation, operation, &trial->history.operations)
        record(trial, operation);
    trial->counted = ++trial->history.now;
    trial->may_have_lost = false;
    return true;
}

bool tally_rebase(struct trial *trial)
{
    if (!counters_read(trial))
        return trial_yield_to(trial, "`effects`");
    list_foreach (struct counter, counter, &trial->counters)
        counter->last = counter->fresh;
    return true;
}

/* A counter starts from zero only if nothing can have moved it yet. */
static bool may_be_above_zero(const struct trial *trial, const struct counter *counter)
{
    /* A store that outlives the run holds the markers of an earlier one with the same seed. */
    bool calibrated = trial->executor->facts.weights;
    if (!calibrated || !counter->marker || json_object_size(counter->context.values) ||
        !isalpha((unsigned char)counter->marker[0]))
        return true;
    list_foreach (struct attempt, attempt, &trial->history.attempts)
        if (member_is(attempt->operation->values, "marker", counter->marker))
            return true;
    return false;
}

static bool share_marker(const struct counter *one, const struct counter *other)
{
    return one->marker ? text_is(one->marker, other->marker) : !other->marker;
}

static struct counter *find_counter(struct trial *trial, struct counter *wanted, bool *needs_base)
{
    list_foreach (struct counter, counter, &trial->counters) {
        if (counters_share_reading(counter, wanted) && share_marker(counter, wanted)) {
            free(wanted->marker);
            json_decref(wanted->context.values);
            return counter;
        }
    }
    struct counter *counter = allocate(sizeof *counter);
    *counter = *wanted;
    list_append(&trial->counters, counter);
    *needs_base |= may_be_above_zero(trial, counter);
    return counter;
}

static struct call_context context_of(const json_t *effect, const struct operation *operation,
                                      const json_t *marker)
{
    bool by_tenant = template_uses(effect, "tenant") && operation->tenant != ANONYMOUS;
    struct call_context context = {by_tenant ? operation->tenant : 1, json_object()};
    const char *name;
    json_t *value;
    json_object_foreach (operation->values, name, value)
        if (template_uses(effect, name))
            json_object_set_new(context.values, name,
                                json_deep_copy(text_is(name, "marker") ? marker : value));
    return context;
}

bool tally_open(struct trial *trial, struct operation *operation, const json_t *marker)
{
    size_t first_new = trial->counters.count;
    bool needs_base = false;
    const char *name;
    json_t *effect;
    json_object_foreach ((json_t *)route_effects(trial->executor->settings, operation->route), name,
                         effect) {
        struct counter wanted = {name, effect, context_of(effect, operation, marker),
                                 .marker =
                                     member_text(effect, "number") ? NULL : json_to_text(marker)};
        accounts_open(&find_counter(trial, &wanted, &needs_base)->accounts, operation);
    }
    if (!needs_base)
        return true;
    if (!counters_read(trial)) {
        while (trial->counters.count > first_new)
            drop_counter(trial, list_last(&trial->counters));
        return trial_yield_to(trial, "`effects`");
    }
    list_foreach (struct counter, counter, &trial->counters) {
        if (counter_at >= first_new) {
            counter->last = counter->fresh;
            trial->met_old_marker |=
                counter->marker && counter->last > 0 && !trial->history.attempts.count;
        }
    }
    return true;
}

bool tally_is_exactly_one(const struct trial *trial, const struct operation *operation,
                          const char **effect, double *seen)
{
    list_foreach (struct counter, counter, &trial->counters) {
        *effect = counter->name;
        *seen = credited(trial, operation, counter->name);
        if (fabs(*seen - 1) > COUNT_TOLERANCE)
            return false;
    }
    return true;
}

void tally_release(struct trial *trial)
{
    while (trial->counters.count)
        drop_counter(trial, list_last(&trial->counters));
    list_release(&trial->counters, NULL);
}
