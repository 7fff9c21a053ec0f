/*
 * The commands and their options, as tables. The parser (arguments.h) and --help (help.h) both read
 * them, and the man page is made from --help, so an option that is offered is also accepted.
 */
#ifndef IDEMRIG_RUNNER_CLI_SYNTAX_H
#define IDEMRIG_RUNNER_CLI_SYNTAX_H

#include "runner/cli/options.h"

enum option_id {
    OPTION_NONE,
    OPTION_ONLY,
    OPTION_SKIP,
    OPTION_WRITE,
    OPTION_SEED,
    OPTION_JOBS,
    OPTION_SHARD,
    OPTION_STRICT,
    OPTION_FAIL_ON,
    OPTION_SKIPS,
    OPTION_PROVE,
    OPTION_WATCH,
    OPTION_BUDGET,
    OPTION_FAULTS,
    OPTION_SAVE,
    OPTION_GENERATED,
    OPTION_SINCE,
    OPTION_SAMPLE,
    OPTION_MATRIX,
    OPTION_BASELINE,
    OPTION_WRITE_BASELINE,
    OPTION_JSON,
    OPTION_JUNIT,
    OPTION_SARIF,
    OPTION_MARKDOWN,
    OPTION_HTML,
    OPTION_LOGS,
    OPTION_SHOW_SECRETS,
    OPTION_RUN,
    OPTION_PREPARE,
    OPTION_SERVICE,
    OPTION_COMPOSE,
    OPTION_OPENAPI,
    OPTION_HEADER,
    OPTIONS,
};

/* How an option's value is read, and so the type of its field in struct options. */
enum value_type {
    VALUE_NONE,     /* bool */
    VALUE_TEXT,     /* const char * */
    VALUE_NUMBER,   /* uint64_t */
    VALUE_DURATION, /* int64_t, in milliseconds */
    VALUE_GLOBS,    /* struct list, with an item for each glob between commas */
    VALUE_TEXTS,    /* struct list, with an item for each time that it is given */
    VALUE_SHARD,    /* struct shard */
};

struct option_syntax {
    const char *name;
    const char *placeholder; /* what stands for its value in --help */
    enum value_type type;
    size_t field;         /* its offset in struct options */
    const char *help;     /* NULL if every command has words of its own for it */
    uint64_t least, most; /* of a VALUE_NUMBER */
};

/* An option that a command takes. */
struct command_option {
    enum option_id id;
    const char *help; /* NULL for the option's own */
};

enum target_use { TARGET_UNREAD, TARGET_OPTIONAL, TARGET_REQUIRED };

struct command_syntax {
    const char *name;
    enum target_use target;
    const char *synopsis; /* its arguments, in the list of commands */
    const char *summary;  /* what it does, in that list */
    const char *usage;    /* its arguments, in its own --help */
    const char *description;
    struct command_option options[OPTIONS]; /* in the order of --help, up to OPTION_NONE */
    const char *exit_statuses;              /* or NULL */
};

extern const struct option_syntax option_table[OPTIONS];
extern const struct command_syntax command_table[COMMANDS];

/* COMMAND_NONE for any other text, and for NULL. */
enum command command_named(const char *name);

bool command_takes(enum command command, enum option_id id);

#endif
