/*
 * The guard keeps a world's programs and commands from changing the user's data, and from
 * connecting to what the target does not name. docs/safety.md gives its rules. It belongs to the
 * supervisor, so what it has learned outlives each world. Until it is armed it does nothing.
 */
#ifndef IDEMRIG_SUPERVISOR_GUARD_H
#define IDEMRIG_SUPERVISOR_GUARD_H

#include "harness/supervisor/supervisor.h"

enum refusal_kind { REFUSED_DATA, REFUSED_ADDRESS };

struct refusal {
    enum refusal_kind kind;
    char *subject; /* a path; or an address, spelled as in the `object` of its STEP_CONNECT */
    char *reason;  /* one sentence for the user */
    char *advice;  /* lines for the target file */
    int count;
    bool is_survivable; /* a start has succeeded in spite of it */
};

struct guard_terms {
    const char *project;      /* the target's folder */
    const char *scratch;      /* the run's, in which anything may be changed */
    const json_t *may_change; /* absolute paths that the user has given up */
};

/* For a new world, on the real clock. The terms are copied. */
void guard_arm(struct supervisor *supervisor, const struct guard_terms *terms);

/* When the world's programs have ended. Its refusals can still be asked for. */
void guard_disarm(struct supervisor *supervisor);

/* These three do nothing unless it is armed. A loopback port of the world's own: */
void guard_allow_port(struct supervisor *supervisor, int port);

/* A declared service. With port 0, `host` is the absolute path or "@name" of a Unix socket. */
void guard_allow_service(struct supervisor *supervisor, const char *host, int port);

/* A file that idemrig itself reads for effects, so that a change to it cannot be dropped. */
void guard_note_effects_file(struct supervisor *supervisor, const char *path);

/* Whether the file, outside the world, is named as a log and nobody has opened it to read. */
bool guard_knows_as_log(const struct supervisor *supervisor, const char *path);

/* Commands that start while this is set are `prepare` steps. */
void guard_set_preparing(struct supervisor *supervisor, bool is_preparing);

/* From now on a starting program is guarded as a running one is. */
void guard_note_jump(struct supervisor *supervisor);

/*
 * A start has ended. If it failed, the first address that was refused and that no start has
 * survived is taken for the cause.
 */
void guard_note_start(struct supervisor *supervisor, bool has_succeeded);

/* The refusal that ends the run, or NULL. One of data lasts; one of an address, until guard_arm. */
const struct refusal *guard_find_fatal(const struct supervisor *supervisor);

/* Each a struct refusal, in the order of their first attempts. */
const struct list *guard_list_addresses(const struct supervisor *supervisor);

/* By path, the names of the process trees that have read each since guard_arm, as keys. */
const json_t *guard_list_certificate_files(const struct supervisor *supervisor);

/* Without ptrace: whether the kernel can keep programs from the user's files in our place. */
bool guard_can_confine(void);

/* Whether programs now start under that restriction. */
bool guard_is_confining(const struct supervisor *supervisor);

#endif
