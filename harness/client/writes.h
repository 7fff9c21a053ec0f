/* The writes that a client was asked to make, and the rules that judge their attempts. */
#ifndef IDEMRIG_CLIENT_WRITES_H
#define IDEMRIG_CLIENT_WRITES_H

#include "harness/client/settings.h"
#include "harness/judge/journal.h"
#include "harness/mock/mock.h"

/* What the answers so far tell a client about its write. */
enum told { TOLD_NOTHING, TOLD_IN_PART, TOLD_APPLIED, TOLD_REFUSED };

struct write {
    char name[2];      /* A, B and so on */
    json_t *marker;    /* a unique text in the write, by which its requests are recognised */
    json_t *given_key; /* the key that the command was told to use, or NULL */
    int attempts;
    enum told told;
    bool closed;                      /* its command has ended */
    const struct mock_request *first; /* its first attempt; invalid once the write is closed */
    char *key;                        /* of the first attempt, unquoted; or NULL */
};

struct writes {
    const struct client_settings *settings;
    struct journal *journal;
    struct list all;
};

/* Steals `marker`. The write belongs to `writes`. */
struct write *writes_add(struct writes *writes, json_t *marker);
void writes_release(struct writes *writes);

/* Call when a command ends. No later request counts as an attempt of the writes so far. */
void writes_close(struct writes *writes);

/* The write of which this is an attempt, or NULL. */
struct write *writes_find(const struct writes *writes, const struct mock_request *request);

/* Adds the attempt to the timeline, and judges it against those before. */
void writes_take(struct writes *writes, struct write *write, const struct mock_request *request);

/* Judges whether the first attempt had a key, in the profile's form. */
void writes_judge_key(const struct writes *writes, const struct write *write);

#endif
