/*
 * A trace is the steps that one request took. A path is the steps that a request takes every time:
 * what several traces have in common. Faults are placed along it.
 */
#ifndef IDEMRIG_FAULTS_PATH_H
#define IDEMRIG_FAULTS_PATH_H

#include "harness/base/record.h"
#include "harness/supervisor/step.h"

/* Where a step lies, in the order in which a write goes through them. */
enum phase { PHASE_UNCLAIMED, PHASE_CLAIMED, PHASE_WRITTEN, PHASE_UNKNOWN, PHASES };

const char *phase_name(enum phase phase);

/* "between claim and write", and so on. NULL when unknown. */
const char *phase_in_words(enum phase phase);

/* A file whose name changes from one request, or one start of the server, to the next. */
#define ANY_FILE "*"

/* The name of each step that sends some of the answer. */
#define THE_ANSWER "the answer"

/* A step as it is kept. Its texts are interned, so it can be copied and needs no release. */
struct path_step {
    enum step_kind kind;
    const char *object; /* who is called; or a file, relative to the world's folder if within it */
    const char *detail;
    const char *name; /* by which a scenario knows it, and people too if it has no statement */
    const char *doer; /* in a job: the name of the program that takes it. Otherwise NULL */

    /* Each may be NULL. */
    const char *protocol;  /* in which a send could be read */
    const char *statement; /* then, like its name, but with all that is sent but the values */
    const char *code;      /* these two lead to its line in the sources; see sources/source.h */
    const char *stack;

    bool foreign; /* it calls something that we did not start */
    bool outside; /* it is on a file outside the world's folder */
    bool marked;  /* it carries the request's key or marker; on a path, it always does */
    bool has_key; /* which of the two, in the trace that it was taken from */
    bool has_marker;
    bool is_fixed_read; /* on a path: a SELECT that every trace had, word for word */

    /* In a trace. */
    bool serves; /* it is surely done for a request, and not for a timer */
    int64_t locks;
    pid_t thread;
    pid_t process;
    size_t taker; /* which of the programs that may have done a job */

    /* On a path. All but `locked` are learned by holding or killing a request there. */
    enum phase phase;
    bool locked;        /* a file lock is held, beyond those that the server always holds */
    bool blocks;        /* a rival has to wait */
    bool stalls;        /* and so does any request, since the only instance is stopped */
    bool serves_others; /* requests under other keys were seen to be served meanwhile */
};

/* Also a trace, or any other list of steps. Zeroed, it is empty. */
struct path {
    struct path_step *steps;
    size_t count;
    int64_t lasting_locks; /* those that are always held, such as one on a pid file */
};

/* For sending a path between processes, as JSON. */
extern const struct field_type field_path;

void path_append(struct path *path, const struct path_step *step);
struct path path_copy(const struct path *path);

/* Leaves it empty. */
void path_release(struct path *path);

/* Past the end, or with no path, this is a nameless answer in no known phase. */
const struct path_step *path_at(const struct path *path, size_t index);

/* NOLINTBEGIN(bugprone-macro-parentheses): `step` is declared here. */
#define path_foreach(step, path)                                                                   \
    for (size_t step##_at = 0, step##_go = 1; step##_go && step##_at < (path)->count; step##_at++) \
        for (const struct path_step *step = (step##_go = 0, &(path)->steps[step##_at]);            \
             !step##_go; step##_go = 1)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether they do the same to the same object. */
bool steps_are_alike(const struct path_step *one, const struct path_step *other);

/* Whether it has a step like that one. `path` may be NULL. */
bool path_has_like(const struct path *path, const struct path_step *step);

/* Its first step on that object, or NULL. */
struct path_step *path_find_object(const struct path *path, const char *object);

/*
 * Whether the step is upkeep of a SQLite database whose log the path writes, and not on the path
 * itself. A checkpoint falls to whichever request fills the log, and changes no data.
 */
bool path_sees_checkpoint(const struct path *path, const struct path_step *step);

/* `dir` is the world's folder. */
struct path_step step_record(const struct step *step, const char *dir);

/* The same for a step of a job, which is named after the program that takes it. */
struct path_step step_record_in_job(const struct step *step, const char *dir, const char *doer);

/* What a timeline calls it, interned: its statement in brief, or else its name. */
const char *step_in_words(const struct path_step *step);

/* Such a step's name, interned: `name` itself if `doer` is NULL. */
const char *step_name_in(const char *name, const char *doer);

/* A file's name as steps have it, borrowed from `file`; and the inverse, which the caller frees. */
const char *path_within(const char *file, const char *dir);
char *step_full_path(const struct path_step *step, const char *dir);

/*
 * Follows a request along the path: given how many of the path's steps it has passed, how many it
 * has with this one. A step that is not on the path changes nothing. A file is also known when only
 * the numbers in its name have changed. `loosely` lets the request leave out any of the path's
 * steps, and not just those that are known to vary, and lets any SELECT stand for another.
 */
size_t path_advance(const struct path *path, size_t passed, const struct path_step *step,
                    bool loosely);

/* Whether requests are known to leave out such steps: those on locks, and a transaction's pages. */
bool path_may_leave_out(const struct path *path, size_t index);

/* Whether a step of a trace holds more locks than the server always does. */
bool step_holds_lock(const struct path *path, const struct path_step *step);

/* Every step is, but for most of a long run of page writes under a lock, which keeps rivals out. */
bool path_is_hold_point(const struct path *path, size_t index);

/* Whether the step is not just the next of those that take, use and drop a file's locks. */
bool path_begins_stretch(const struct path *path, size_t index);

/* Whether a kill before this step can leave anything that a kill before an earlier one cannot. */
bool path_is_kill_point(const struct path *path, size_t index);

/* Whether a power cut before this step can leave anything that one before the next cannot. */
bool path_is_power_point(const struct path *path, size_t index);

/* Whether the step can fail, and is worth failing apart from its neighbours. */
bool path_is_failure_point(const struct path *path, size_t index);

/* Whether the step writes to a file, and is worth cutting short apart from its neighbours. */
bool path_is_short_point(const struct path *path, size_t index);

/* Whether the step can take effect and still seem to have failed. */
bool path_is_loss_point(const struct path *path, size_t index);

/* Whether some of the answer is still to be sent at that step. */
bool path_answers_from(const struct path *path, size_t index);

/* Whether nothing but answering is left to do from that step on. */
bool path_only_answers(const struct path *path, size_t index);

/* Whether the caller has been answered by the time of that step. */
bool path_follows_answer(const struct path *path, size_t index);

#endif
