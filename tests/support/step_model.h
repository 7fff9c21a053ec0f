/* A server with one key, whose attempts move one call to its store at a time. It can be copied. */
#ifndef IDEMRIG_TESTS_STEP_MODEL_H
#define IDEMRIG_TESTS_STEP_MODEL_H

#include "harness/search/pilot.h"

/* A design is a set of these. With none, the server is correct. */
enum step_flaw {
    CLAIMS_BLINDLY = 1,       /* a free key is claimed with no second look */
    ROBS_SUCCESSOR = 2,       /* a takeover replaces whichever claim is there */
    TAKEOVER_UNFENCED = 4,    /* a retry that took over commits whoever holds the key */
    RELEASES_APART = 8,       /* the token is compared and the key deleted in two calls */
    FORCES_RELEASE = 16,      /* a release that fails is made again with no token */
    RERUN_RECORDS_APART = 32, /* on an expired key, the write and its record are two calls */
    SECOND_LEASE_ENDLESS = 64,
    STEP_DESIGNS = 128,
};

/* An outcome is a set of these. */
enum mishap {
    APPLIED_TWICE = 1,
    COMMITTED_STALE = 2,
    LOST_LIVE_CLAIM = 4,
    STUCK = 8,
    OUTCOMES = 16
};

enum call {
    CALL_LOOK,
    CALL_CLAIM,
    CALL_WRITE,
    CALL_COMMIT,
    CALL_CHECK,
    CALL_RELEASE,
    CALL_DELETE,
    CALL_ANSWER,
    CALL_NONE
};

enum fate { GOES, FAILS, IS_LOST };

struct key_record {
    int token; /* 0 if there is no record */
    bool is_done, has_lapsed, has_expired, is_endless;
};

struct runner {
    enum call next;
    struct key_record seen;
    enum meaning meaning;
};

struct step_model {
    unsigned design;
    struct key_record key;
    struct runner runners[MOST_ATTEMPTS];
    int sent;
    int effects, effects_in_all; /* since the key last expired, and ever */
    unsigned mishaps;
};

/* Returns the attempt, which is about to make its first call. */
int step_model_send(struct step_model *model);
void step_model_call(struct step_model *model, int attempt, enum fate fate);
void step_model_pass_lease(struct step_model *model);
void step_model_pass_retention(struct step_model *model);

/* Once every attempt has ended: what went wrong, with a patient client's last retries included. */
unsigned step_model_outcome(struct step_model model);

/* The command with which a real server would make that call. */
const char *step_model_command(enum call call);

#endif
