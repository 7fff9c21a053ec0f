#include "runner/cli/options.h"

#include "harness/base/duration.h"
#include "harness/base/memory.h"

#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 64, MOST_DEFAULT_JOBS = 4, SHORT_SEEDS = 10000, MOST_SHARDS = 1000 };

#define NO_SEED UINT64_MAX

/* Only -h is a short option. The other letters just name the long ones below. */
static const struct option known[] = {
    {"only", required_argument, NULL, 'o'},
    {"skip", required_argument, NULL, 'k'},
    {"seed", required_argument, NULL, 's'},
    {"jobs", required_argument, NULL, 'j'},
    {"budget", required_argument, NULL, 'b'},
    {"json", required_argument, NULL, 'J'},
    {"junit", required_argument, NULL, 'U'},
    {"markdown", required_argument, NULL, 'M'},
    {"html", required_argument, NULL, 'H'},
    {"baseline", required_argument, NULL, 'B'},
    {"write-baseline", required_argument, NULL, 'W'},
    {"run", required_argument, NULL, 'R'},
    {"service", required_argument, NULL, 'V'},
    {"show-secrets", no_argument, NULL, 'X'},
    {"logs", required_argument, NULL, 'l'},
    {"shard", required_argument, NULL, 'p'},
    {"since", required_argument, NULL, 'r'},
    {"sample", required_argument, NULL, 'n'},
    {"generated", no_argument, NULL, 'g'},
    {"strict", no_argument, NULL, 'S'},
    {"prove", no_argument, NULL, 'P'},
    {"matrix", no_argument, NULL, 'm'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static const struct {
    const char *name;
    const char *options;
} commands[] = {
    [COMMAND_INIT] = {"init", "RVXh"},
    [COMMAND_CHECK] = {"check", "oksjbJUMHBWlSPXph"},
    [COMMAND_MUTATE] = {"mutate", "osjJHlmXprngh"},
    [COMMAND_MERGE] = {"merge", "JUMHBWSh"},
    [COMMAND_LIST] = {"list", "Mh"},
    [COMMAND_EXPLAIN] = {"explain", "h"},
    [COMMAND_SCHEMA] = {"schema", "h"},
};

static size_t default_jobs(void)
{
    cpu_set_t usable;
    int cores = sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : 1;
    return cores < MOST_DEFAULT_JOBS ? (size_t)cores : MOST_DEFAULT_JOBS;
}

static bool parse_number(const char *name, const char *text, uint64_t least, uint64_t most,
                         uint64_t *number, struct error *error)
{
    errno = 0;
    *number = strtoull(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || errno || *number < least || *number > most)
        return error_set(error, "--%s takes a whole number from %llu to %llu, not `%s`", name,
                         (unsigned long long)least, (unsigned long long)most, text);
    return true;
}

static bool parse_shard(const char *text, struct shard *shard, struct error *error)
{
    char *index = text_copy(text);
    char *count = strchr(index, '/');
    if (count)
        *count++ = '\0';
    uint64_t numbers[2] = {0};
    bool valid = count && parse_number("shard", count, 1, MOST_SHARDS, &numbers[1], error) &&
                 parse_number("shard", index, 1, numbers[1], &numbers[0], error);
    free(index);
    *shard = (struct shard){numbers[0], numbers[1]};
    return valid ||
           error_set(error, "--shard takes K/N with K from 1 to N, such as 2/4, not `%s`", text);
}

static void add_globs(struct list *globs, const char *text)
{
    char *copy = text_copy(text);
    for (char *rest = copy; rest;)
        list_append(globs, text_copy(strsep(&rest, ",")));
    free(copy);
}

static const char **text_option(struct options *options, int letter)
{
    const struct {
        int letter;
        const char **field;
    } fields[] = {{'J', &options->json}, {'U', &options->junit},    {'M', &options->markdown},
                  {'H', &options->html}, {'B', &options->baseline}, {'W', &options->write_baseline},
                  {'R', &options->run},  {'r', &options->since},    {'l', &options->logs}};
    size_t at = 0;
    while (at + 1 < COUNT_OF(fields) && fields[at].letter != letter)
        at++;
    return fields[at].field;
}

static bool take_value(struct options *options, const struct option *option, const char *value,
                       struct error *error)
{
    uint64_t number;
    if (!*value || text_starts(value, "--"))
        return error_set(error, "--%s needs a value", option->name);
    switch (option->val) {
    case 'o':
        add_globs(&options->only, value);
        return true;
    case 'k':
        add_globs(&options->skip, value);
        return true;
    case 's':
        return parse_number("seed", value, 0, INT64_MAX, &options->seed, error);
    case 'j':
        if (!parse_number("jobs", value, 1, MOST_JOBS, &number, error))
            return false;
        options->jobs = number;
        return true;
    case 'n':
        if (!parse_number("sample", value, 1, INT32_MAX, &number, error))
            return false;
        options->sample = number;
        return true;
    case 'p':
        return parse_shard(value, &options->shard, error);
    case 'b':
        return (duration_parse(value, &options->budget_ms) && options->budget_ms > 0) ||
               error_set(error, "--budget takes a time such as 90s or 5m, not `%s`", value);
    case 'V':
        list_append(&options->services, (char *)value);
        return strchr(value, '=') ||
               error_set(error, "--service takes NAME=COMMAND, not `%s`", value);
    default:
        *text_option(options, option->val) = value;
        return true;
    }
}

static bool take_flags(struct options *options, int count, char **arguments, struct error *error)
{
    const char *command = commands[options->command].name;
    const char *hint = options->command == COMMAND_INIT ? "; put -- before `curl`" : "";
    int at = 0;
    optind = 0;
    for (int letter; (letter = getopt_long(count, arguments, ":h", known, &at)) != -1;) {
        const char *word = arguments[optind - 1];
        if (letter == ':')
            return error_set(error, "%s needs a value", word);
        if (letter == '?' && optopt && !text_starts(word, "--"))
            return error_set(error, "`%s` has no option -%c%s", command, optopt, hint);
        if (letter == '?')
            return error_set(error, "`%s` has no option %s%s", command, word, hint);
        if (!strchr(commands[options->command].options, letter))
            return error_set(error, "`%s` has no option --%s", command, known[at].name);
        options->help |= letter == 'h';
        options->strict |= letter == 'S';
        options->prove |= letter == 'P';
        options->matrix |= letter == 'm';
        options->generated |= letter == 'g';
        options->show_secrets |= letter == 'X';
        if (letter != 'h' && known[at].has_arg && !take_value(options, &known[at], optarg, error))
            return false;
    }
    return !options->baseline || !options->write_baseline ||
           error_set(error, "--write-baseline reads its file too, so leave out --baseline");
}

/* Shards have to agree on the seed, so theirs is never random. */
static void choose_seed(struct options *options)
{
    if (options->seed == NO_SEED)
        options->seed = options->shard.count ? 0 : arc4random_uniform(SHORT_SEEDS);
}

static bool take_curl(struct options *options, char **words, struct error *error)
{
    if (*words && !text_is(*words, "curl"))
        options->target = *words++;
    options->words = words;
    return (options->run && text_is(*words, "curl")) ||
           error_set(error, "`init` needs the command that starts the server, and one that writes "
                            "to it:\n  idemrig init --run 'node server.js' -- curl ...");
}

/* `words` ends with NULL. */
static bool take_words(struct options *options, char **words, struct error *error)
{
    if (options->command == COMMAND_INIT)
        return take_curl(options, words, error);
    if (options->command == COMMAND_MERGE) {
        options->words = words;
        return *words || error_set(error, "`merge` needs the JSON report of each shard");
    }
    if (options->command == COMMAND_SCHEMA && *words)
        return error_set(error, "`schema` did not expect `%s`", *words);
    if (options->command == COMMAND_EXPLAIN) {
        if (!*words)
            return error_set(error, "`explain` needs a scenario; `idemrig list` shows them all");
        options->scenario = *words++;
    }
    if (*words) {
        options->target = *words++;
        options->target_given = true;
    }
    return !*words || error_set(error, "one target at a time: did not expect `%s`", *words);
}

static enum command find_command(const char *name)
{
    for (size_t at = 0; at < COUNT_OF(commands); at++)
        if (text_is(name, commands[at].name))
            return (enum command)at;
    return COMMAND_NONE;
}

bool options_parse(struct options *options, int count, char **arguments, struct error *error)
{
    *options = (struct options){.target = "idemrig.yaml", .seed = NO_SEED, .jobs = default_jobs()};
    if (count < 2)
        return error_set(error, "name a command, such as init or check");
    const char *first = arguments[1];
    options->version = text_is(first, "--version");
    options->help = text_is(first, "--help") || text_is(first, "-h") || text_is(first, "help");
    options->command = find_command(options->help ? arguments[2] : first);
    if (options->help || options->version)
        return true;
    if (options->command == COMMAND_NONE)
        return error_set(error, "there is no command `%s`", first);
    if (!take_flags(options, count - 1, arguments + 1, error))
        return false;
    choose_seed(options);
    return options->help || take_words(options, arguments + 1 + optind, error);
}

void options_release(struct options *options)
{
    list_release(&options->only, free);
    list_release(&options->skip, free);
    list_release(&options->services, NULL);
}
