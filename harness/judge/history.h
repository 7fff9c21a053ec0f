/* All that was seen in one trial, in order. The rules judge nothing else. */
#ifndef IDEMRIG_JUDGE_HISTORY_H
#define IDEMRIG_JUDGE_HISTORY_H

#include "harness/base/list.h"
#include "harness/judge/incident.h"
#include "harness/judge/meaning.h"
#include "harness/judge/timeline.h"
#include "harness/process/transcript.h"

#include <stdint.h>

enum { UNCOUNTED = -1, ANONYMOUS = 0 };

/* A tenant, a route, a key and a request, within one retention period. */
struct operation {
    size_t tenant; /* from 1, or ANONYMOUS */
    const char *route;
    json_t *key;         /* NULL for none */
    const char *request; /* the name that the scenario gives it */
    int64_t began_ms;
    const struct operation *predecessor; /* the same, in the retention period before */
    bool ended;                          /* its retention has passed, or its scope was purged */
    bool deleted;
    bool may_be_dropped; /* its job met a fault, and jobs are only promised to run at most once */
    const json_t *edit;  /* how it differs from the route's request (near_misses.h), or NULL */
    json_t *effects;     /* the latest count of each, by name; NULL if never counted */
    json_t *values;      /* its own placeholders */
};

/* Moments order a history. They count from 1, so 0 is never. */
typedef size_t moment;

/* A time for which we kept an attempt from taking its next step. */
struct standstill {
    moment from;
    moment to; /* 0 while it lasts */
    int64_t from_ms, to_ms;
    bool is_slow; /* the rest of its process ran on, so it could renew its claim */
};

/* The ways in which an attempt may be sent unusually, though its request is the same. */
enum oddity { ODD_KEY, ODD_SPELLING, ODD_CARRIER, ODD_CREDENTIAL, ODD_SHAPE, ODDITIES };

struct attempt {
    const char *name;
    struct operation *operation;
    struct exchange *exchange;
    enum meaning meaning;
    int new_effects;   /* or UNCOUNTED */
    unsigned oddities; /* a bit for each */
    bool was_killed;
    bool only_read;        /* since its effects were last counted, so no count followed its end */
    bool is_variant;       /* differs from the first in a way that a server may refuse */
    bool went_to_previous; /* the server's last release */
    bool is_early;     /* came in the instant between an answer and its record, so was made again */
    bool owes_release; /* a call of its failed, and it lived and was able to free its key */
    bool is_cut_short; /* we broke its connection before the server had sent all of its answer */
    bool is_odd_replay; /* differs from the first answer just as `replay` has reported already */
    int instance;       /* the process id of the instance that it went to; 0 if that is attached */
    size_t logged;      /* the bytes that this instance had printed by then */

    moment sent, answered;
    moment held;                  /* for the first time; 0 if it never was */
    struct list standstills;      /* one for each time */
    int64_t sent_ms, answered_ms; /* as the subject saw them */
    size_t line;                  /* of the timeline: where its answer stands */
    size_t sent_line;             /* and where its request does */
};

struct count {
    const struct operation *operation;
    moment at;
    size_t line;
    json_t *effects;
};

/*
 * Zeroed, it is empty. It owns its operations, attempts, counts and incidents, and what they hold.
 */
struct history {
    struct list operations;
    struct list attempts;
    struct list counts;
    struct list incidents;
    moment now;
    struct timeline timeline;
    struct transcript *transcript; /* borrowed, or NULL. Each line of the timeline turns a page */
};

void history_release(struct history *history);

/* Adds a line to the timeline. `actor` may be NULL. */
void history_tell(struct history *history, const char *actor, const char *format, ...)
    PRINTF_LIKE(3);

/* Notes what the last line of the timeline tells of. */
void history_note(struct history *history, struct incident incident);

size_t history_last_line(const struct history *history);

/*
 * Instances are numbered in the order in which they are first sent an attempt. This gives the bit
 * in struct lanes for the one with that process id, or 0 if it was sent none.
 */
uint64_t history_instance_bit(const struct history *history, int process);

/* Has the line of each request say which instance it went to. */
void history_locate_requests(struct history *history);

/* Takes `exchange`. */
struct attempt *history_add_attempt(struct history *history, const char *name,
                                    struct operation *operation, struct exchange *exchange,
                                    int64_t now_ms);

/* An attempt with no name is one of a crowd, and gets no line of its own. */
void history_add_answer(struct history *history, struct attempt *attempt, enum meaning meaning,
                        int64_t now_ms);

/* The attempt is held; and is let go, or killed. */
void history_add_hold(struct history *history, struct attempt *attempt, int64_t now_ms);
void history_end_hold(struct history *history, struct attempt *attempt, int64_t now_ms);

/* Steals `effects`. */
void history_add_count(struct history *history, struct operation *operation, json_t *effects);

/* The latest by that name, or NULL. */
struct attempt *history_find_attempt(const struct history *history, const char *name);

/* The operation's earliest success, or NULL. */
const struct attempt *history_first_success(const struct history *history,
                                            const struct operation *operation);

/* Whether an attempt under the same key was sent before this one had ended. */
bool history_has_rival(const struct history *history, const struct attempt *attempt);

/*
 * Whether the operation's retention, `kept_ms`, has passed. It runs from the attempt that made the
 * write. It does not pass while the operation is unfinished: an attempt is alive and has not
 * written, or the server's last word on it is "in flight".
 */
bool history_has_outlived(const struct history *history, const struct operation *operation,
                          int64_t kept_ms, int64_t now_ms);

/* Another operation's success with the very same answer, or NULL. */
const struct attempt *history_find_echo(const struct history *history, const json_t *settings,
                                        const struct attempt *attempt);

/* The effects of all its operations together, as last counted. */
int history_count_effects(const struct history *history);

/* The highest of the counts, or UNCOUNTED for NULL. */
int effects_most(const json_t *effects);

bool operations_share_key(const struct operation *one, const struct operation *other);

/* The standstill that it was in at that moment, or NULL. */
const struct standstill *attempt_held_at(const struct attempt *attempt, moment when);

/*
 * When it was last let go, or answered if that was later: a caller may be answered, or hang up,
 * while its request is still at work. 0 while it is unanswered or held.
 */
moment attempt_ended(const struct attempt *attempt);

/* The same on the subject's clock, for one that has ended. */
int64_t attempt_ended_ms(const struct attempt *attempt);

#endif
