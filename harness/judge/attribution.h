/*
 * Says whose an effect is. Usually each operation has a marker of its own. But two tenants may send
 * the same request, and a balance has no marker at all. So what is read is a total, and its growth
 * between two readings is shared out among the operations that were at work in between.
 */
#ifndef IDEMRIG_JUDGE_ATTRIBUTION_H
#define IDEMRIG_JUDGE_ATTRIBUTION_H

#include "harness/judge/history.h"

/* Totals may be decimal amounts, so counts of effects are equal if they are this close. */
#define COUNT_TOLERANCE 1e-6

/* Who has a share in one total. Zeroed, nobody has. */
struct accounts {
    struct list each;
};

/* Gives the operation an account, unless it has one. */
void accounts_open(struct accounts *accounts, const struct operation *operation);

/*
 * Shares out `growth`, in effects, which came about after the moment `since`. `marker` is what the
 * total counts, or NULL for a number.
 */
void accounts_credit(struct accounts *accounts, const struct history *history, moment since,
                     const char *marker, double growth);

/* Takes a loss from the latest operations first, since those are the likeliest to be unsaved. */
void accounts_debit(struct accounts *accounts, double loss);

/* In effects; NAN if the operation has no account. */
double accounts_balance(const struct accounts *accounts, const struct operation *operation);

/* The operation that opened the first account. */
const struct operation *accounts_first(const struct accounts *accounts);

void accounts_release(struct accounts *accounts);

#endif
