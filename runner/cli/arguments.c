#include "runner/cli/arguments.h"

#include "harness/base/cores.h"
#include "harness/base/duration.h"
#include "harness/base/rng.h"
#include "runner/cli/syntax.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEFAULT_JOBS = 4, SHORT_SEEDS = 10000, MOST_SHARDS = 1000 };

/* getopt_long returns this plus an option's id, which no short option can be. */
enum { FIRST_LONG_OPTION = 256 };

#define NO_SEED UINT64_MAX

static size_t default_jobs(void)
{
    return usable_cores() < MOST_DEFAULT_JOBS ? usable_cores() : MOST_DEFAULT_JOBS;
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

static bool take_value(struct options *options, const struct option_syntax *option,
                       const char *value, struct error *error)
{
    void *field = (char *)options + option->field;
    if (option->type != VALUE_NONE && (!*value || text_starts(value, "--")))
        return error_set(error, "--%s needs a value", option->name);
    switch (option->type) {
    case VALUE_NONE:
        *(bool *)field = true;
        break;
    case VALUE_TEXT:
        *(const char **)field = value;
        break;
    case VALUE_GLOBS:
        add_globs(field, value);
        break;
    case VALUE_NUMBER:
        return parse_number(option->name, value, option->least, option->most, field, error);
    case VALUE_SHARD:
        return parse_shard(value, field, error);
    case VALUE_DURATION:
        return (duration_parse(value, field) && *(int64_t *)field > 0) ||
               error_set(error, "--%s takes a time such as 90s or 5m, not `%s`", option->name,
                         value);
    case VALUE_TEXTS:
        list_append(field, (char *)value);
        break;
    }
    return true;
}

/* The options of all commands, so that one given to the wrong command is named in full. */
static void list_long_options(struct option known[static OPTIONS + 1])
{
    known[OPTION_NONE] = (struct option){"help", no_argument, NULL, 'h'};
    for (enum option_id id = OPTION_NONE + 1; id < OPTIONS; id++)
        known[id] =
            (struct option){option_table[id].name,
                            option_table[id].type == VALUE_NONE ? no_argument : required_argument,
                            NULL, FIRST_LONG_OPTION + (int)id};
    known[OPTIONS] = (struct option){0};
}

static bool take_flags(struct options *options, int count, char **arguments, struct error *error)
{
    const char *command = command_table[options->command].name;
    const char *hint = options->command == COMMAND_INIT ? "; put -- before `curl`" : "";
    struct option known[OPTIONS + 1];
    list_long_options(known);
    optind = 0;
    for (int found; (found = getopt_long(count, arguments, ":h", known, NULL)) != -1;) {
        const char *word = arguments[optind - 1];
        if (found == ':')
            return error_set(error, "%s needs a value", word);
        if (found == '?' && optopt && !text_starts(word, "--"))
            return error_set(error, "`%s` has no option -%c%s", command, optopt, hint);
        if (found == '?')
            return error_set(error, "`%s` has no option %s%s", command, word, hint);
        if (found == 'h') {
            options->help = true;
            continue;
        }
        enum option_id id = (enum option_id)(found - FIRST_LONG_OPTION);
        if (!command_takes(options->command, id))
            return error_set(error, "`%s` has no option --%s", command, option_table[id].name);
        if (!take_value(options, &option_table[id], optarg, error))
            return false;
    }
    return true;
}

static bool flags_agree(const struct options *options, struct error *error)
{
    if (options->baseline && options->write_baseline)
        return error_set(error, "--write-baseline reads its file too, so leave out --baseline");
    if (options->watch && options->write_baseline)
        return error_set(error, "with --watch, --write-baseline would accept each fault as it is "
                                "typed; use --baseline");
    if (options->watch && options->save)
        return error_set(error, "with --watch, --save would keep the schedules of every "
                                "half-made change; save them in a run of its own");
    return !options->watch || !options->shard.count ||
           error_set(error, "--watch never ends, so it cannot be a --shard");
}

/* Shards have to agree on the seed, so theirs is never random. */
static void choose_seed(struct options *options)
{
    if (options->seed == NO_SEED)
        options->seed = options->shard.count ? 0 : rng_roll_unseeded() % SHORT_SEEDS;
}

static bool take_init_words(struct options *options, char **words, struct error *error)
{
    if (*words && !text_is(*words, "curl"))
        options->target = *words++;
    options->words = words;
    if (options->openapi && *words)
        return error_set(error, "with --openapi, `init` did not expect `%s`", *words);
    if (!options->openapi && (options->headers.count || options->writes.count))
        return error_set(error, "--%s goes with --openapi",
                         options->headers.count ? "header" : "write");
    return (options->run && (options->openapi || text_is(*words, "curl"))) ||
           error_set(
               error,
               "`init` needs the command that starts the server, and one that writes "
               "to it or its OpenAPI file:\n  idemrig init --run 'node server.js' -- curl ...\n"
               "  idemrig init --run 'node server.js' --openapi openapi.yaml");
}

/* `words` ends with NULL. */
static bool take_words(struct options *options, char **words, struct error *error)
{
    if (options->command == COMMAND_INIT)
        return take_init_words(options, words, error);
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

bool options_parse(struct options *options, int count, char **arguments, struct error *error)
{
    *options = (struct options){.target = "idemrig.yaml", .seed = NO_SEED, .jobs = default_jobs()};
    if (count < 2)
        return error_set(error, "name a command, such as init or check");
    const char *first = arguments[1];
    options->version = text_is(first, "--version");
    options->help = text_is(first, "--help") || text_is(first, "-h") || text_is(first, "help");
    options->command = command_named(options->help ? arguments[2] : first);
    if (options->help || options->version)
        return true;
    if (options->command == COMMAND_NONE)
        return error_set(error, "there is no command `%s`", first);
    if (!take_flags(options, count - 1, arguments + 1, error) || !flags_agree(options, error))
        return false;
    choose_seed(options);
    return options->help || take_words(options, arguments + 1 + optind, error);
}

void options_release(struct options *options)
{
    list_release(&options->only, free);
    list_release(&options->skip, free);
    list_release(&options->writes, free);
    list_release(&options->fail_on, free);
    list_release(&options->services, NULL);
    list_release(&options->headers, NULL);
}
