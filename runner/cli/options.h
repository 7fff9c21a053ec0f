/* What the command line asked for. syntax.h says how each option is spelt. */
#ifndef IDEMRIG_RUNNER_CLI_OPTIONS_H
#define IDEMRIG_RUNNER_CLI_OPTIONS_H

#include "harness/base/error.h"
#include "harness/base/list.h"

#include <stdint.h>

enum command {
    COMMAND_NONE,
    COMMAND_INIT,
    COMMAND_CHECK,
    COMMAND_EXPLORE,
    COMMAND_MUTATE,
    COMMAND_MERGE,
    COMMAND_LIST,
    COMMAND_EXPLAIN,
    COMMAND_SCHEMA,
    COMMANDS,
};

/* Part `index` of `count`, from 1. Without --shard, `count` is 0. */
struct shard {
    size_t index;
    size_t count;
};

struct options {
    enum command command;
    bool help;
    bool version;
    const char *target; /* the default unless `target_given` */
    bool target_given;
    const char *scenario; /* for `explain` */
    char **words;     /* the reports to `merge`, or the curl command for `init`; NULL ends them */
    struct list only; /* of globs */
    struct list skip;
    struct list writes;
    uint64_t seed;
    uint64_t jobs;
    bool strict;
    bool skips;
    struct list fail_on; /* a severity and a likelihood, as typed */
    bool prove;
    bool watch;
    bool matrix;
    bool generated;
    const char *since; /* a git revision, or NULL */
    uint64_t sample;   /* 0 for all */
    struct shard shard;
    int64_t budget_ms; /* 0 for none */
    uint64_t faults;   /* for `explore`; 0 for as many as the budget allows */
    const char *save;  /* a folder for the schedules that it finds */
    const char *json;
    const char *junit;
    const char *sarif;
    const char *markdown;
    const char *html;
    const char *logs;
    const char *baseline;
    const char *write_baseline;
    bool show_secrets;
    const char *run; /* for `init`: the command that starts the server */
    const char *prepare;
    struct list services; /* each PRESET, NAME=PRESET or NAME=COMMAND, borrowed */
    const char *compose;
    const char *openapi;
    struct list headers; /* each `Name: value`, borrowed */
};

#endif
