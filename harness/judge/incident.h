/* Something that a trial did to its subject, other than to send it a request. */
#ifndef IDEMRIG_JUDGE_INCIDENT_H
#define IDEMRIG_JUDGE_INCIDENT_H

#include <stddef.h>
#include <stdint.h>

enum incident_kind {
    /* To one attempt. */
    INCIDENT_HOLD,
    INCIDENT_SLOW,
    INCIDENT_KILL,
    INCIDENT_FAIL,
    INCIDENT_LOSE,
    INCIDENT_SHORT,
    INCIDENT_SIGTERM,
    INCIDENT_HANG_UP,

    /* To the world. */
    INCIDENT_POWER,
    INCIDENT_RESTART,
    INCIDENT_UPGRADE,
    INCIDENT_START, /* of another instance */
    INCIDENT_SERVICE_RESTART,
    INCIDENT_OUTAGE,
    INCIDENT_LAG,
    INCIDENT_CROWD,
    INCIDENT_DELETE,
    INCIDENT_PURGE,
    INCIDENT_CALL, /* one of the target's own */
    INCIDENT_PROVIDER_REFUSES,
    INCIDENT_PROVIDER_DROPS,
    INCIDENT_EDITOR,
    INCIDENT_EDITOR_LEAVES,

    /* To the clock. */
    INCIDENT_JUMP,
    INCIDENT_PIN,
    INCIDENT_TIME_ZONE,
    INCIDENTS,
};

/* What a step that met a fault was working on. */
enum site { SITE_UNKNOWN, SITE_KEYS, SITE_ANSWER, SITE_JOB, SITES };

struct incident {
    enum incident_kind kind;
    const struct attempt *attempt; /* that it struck, or NULL */
    const char *phase;             /* of that attempt's write, if it is known. Static */
    enum site site;
    int64_t ms;  /* of a jump */
    size_t line; /* of the timeline */
    size_t at;   /* a moment of the history */
};

#endif
