/*
 * Whose each file outside the scratch folder is. All the workers of a run share one ledger, since
 * their servers start in the same folder and meet each other's files.
 */
#ifndef IDEMRIG_SUPERVISOR_LEDGER_H
#define IDEMRIG_SUPERVISOR_LEDGER_H

#include <jansson.h>
#include <stdbool.h>
#include <sys/stat.h>

/* The values are what the ledger's file holds. */
enum owner {
    NOT_RECORDED = 0,
    MADE_BY_RUN = 'm', /* and so is all that lies below it */
    LEFT_TO_RUN = 'l', /* it was there before, but holds nothing of the user's */
    USERS = 'u',       /* it holds the user's data */
    JOINS_USERS = 'j', /* the run made it, as a part of a store or log of the user's */
};

struct ledger {
    int file;
    off_t read_to;
    json_t *owners; /* by path */
};

/* Keeps its file in `scratch`. If it cannot, what other workers make is taken for the user's. */
void ledger_open(struct ledger *ledger, const char *scratch);
void ledger_close(struct ledger *ledger);

/* Reads what other workers have recorded. Each records a file before it is made. */
void ledger_catch_up(struct ledger *ledger);

enum owner ledger_find(const struct ledger *ledger, const char *path);
void ledger_record(struct ledger *ledger, const char *path, enum owner owner);

/* Removes the empty files that joined the user's, and stamps those that are the run's. */
void ledger_tidy(struct ledger *ledger);

/*
 * Whether an earlier run left this file, and nobody has changed it since. A server that makes
 * ./app.db can so be checked twice, while one row that the user adds makes the file theirs.
 */
bool file_is_stamped(const char *path, const struct stat *facts);

#endif
