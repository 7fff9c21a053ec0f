#include "harness/judge/attribution.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <math.h>
#include <stdlib.h>

/* One operation's share of the total. */
struct account {
    const struct operation *operation;
    double credited; /* in effects */
};

/* Whether any attempt of it could have had an effect since the last count. */
static bool was_active(const struct history *history, moment since,
                       const struct operation *operation)
{
    list_foreach (struct attempt, attempt, &history->attempts) {
        moment ended = attempt_ended(attempt);
        const struct standstill *standstill = attempt_held_at(attempt, since);
        bool is_frozen = standstill && !standstill->to;
        if (attempt->operation == operation && !is_frozen && !attempt->only_read &&
            (!ended || ended > since))
            return true;
    }
    return false;
}

static bool is_owed(const struct history *history, moment since, const struct account *account)
{
    return account->credited < 1 - COUNT_TOLERANCE &&
           was_active(history, since, account->operation) &&
           history_first_success(history, account->operation);
}

/* Whether the same request went in by another route or tenant, or unobserved, and may show here as
 * well. */
static bool may_be_echo(const struct history *history, moment since, const char *counted)
{
    list_foreach (struct operation, operation, &history->operations) {
        char *marker = json_to_text(json_object_get(operation->values, "marker"));
        bool shares = !counted || text_is(marker, counted);
        free(marker);
        if (shares && was_active(history, since, operation))
            return true;
    }
    return false;
}

/* A success gets its one effect first. The rest goes to whoever was at work, successes first. */
void accounts_credit(struct accounts *accounts, const struct history *history, moment since,
                     const char *marker, double growth)
{
    struct account *likeliest = NULL;
    list_foreach (struct account, account, &accounts->each) {
        double due = is_owed(history, since, account) ? fmin(growth, 1 - account->credited) : 0;
        account->credited += due;
        growth -= due;
        if (was_active(history, since, account->operation) &&
            (!likeliest || history_first_success(history, account->operation)))
            likeliest = account;
    }
    if (!likeliest && !may_be_echo(history, since, marker))
        likeliest = list_last(&accounts->each);
    if (likeliest)
        likeliest->credited += growth;
}

void accounts_debit(struct accounts *accounts, double loss)
{
    for (size_t i = accounts->each.count; i--;) {
        struct account *account = accounts->each.items[i];
        double share = fmin(loss, account->credited);
        account->credited -= share;
        loss -= share;
    }
}

void accounts_open(struct accounts *accounts, const struct operation *operation)
{
    list_foreach (struct account, account, &accounts->each)
        if (account->operation == operation)
            return;
    struct account *account = allocate(sizeof *account);
    account->operation = operation;
    list_append(&accounts->each, account);
}

double accounts_balance(const struct accounts *accounts, const struct operation *operation)
{
    list_foreach (struct account, account, &accounts->each)
        if (account->operation == operation)
            return account->credited;
    return NAN;
}

const struct operation *accounts_first(const struct accounts *accounts)
{
    return ((const struct account *)accounts->each.items[0])->operation;
}

void accounts_release(struct accounts *accounts)
{
    list_release(&accounts->each, free);
}
