#include "runner/cli/syntax.h"

#include "harness/base/text.h"
#include "harness/search/plan.h"

enum { MOST_JOBS = 64 };

/* Each gives a row its type and its field. A field of another type does not compile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type and `name` is a member. */
#define FIELD(type, name) \
    _Generic(((struct options *)0)->name, type : offsetof(struct options, name))
/* NOLINTEND(bugprone-macro-parentheses) */
#define FLAG(name) NULL, VALUE_NONE, FIELD(bool, name)
#define TEXT(name) VALUE_TEXT, FIELD(const char *, name)
#define NUMBER(name) "N", VALUE_NUMBER, FIELD(uint64_t, name)
#define DURATION(name) "DURATION", VALUE_DURATION, FIELD(int64_t, name)
#define GLOBS(name) "GLOB[,GLOB]", VALUE_GLOBS, FIELD(struct list, name)
#define TEXTS(name) VALUE_TEXTS, FIELD(struct list, name)
#define SHARD(name) "K/N", VALUE_SHARD, FIELD(struct shard, name)

const struct option_syntax option_table[OPTIONS] = {
    [OPTION_ONLY] = {"only", GLOBS(only), .help = NULL},
    [OPTION_SKIP] = {"skip", GLOBS(skip), .help = NULL},
    [OPTION_WRITE] = {"write", GLOBS(writes), .help = "take only these of the target's `writes`"},
    [OPTION_SEED] = {"seed", NUMBER(seed), .most = INT64_MAX,
                     .help = "repeat an earlier run's choices (default: random)"},
    [OPTION_JOBS] = {"jobs", NUMBER(jobs), .least = 1, .most = MOST_JOBS},
    [OPTION_SHARD] = {"shard", SHARD(shard),
                      .help = "run part K of N; `idemrig merge` joins the parts' JSON reports"},
    [OPTION_STRICT] = {"strict", FLAG(strict),
                       .help = "count a skipped or accepted scenario as undecided"},
    [OPTION_FAIL_ON] = {"fail-on", "GRADE[,GRADE]", VALUE_GLOBS, FIELD(struct list, fail_on),
                        .help =
                            "fail only on findings at least this grave or this likely, such as\n"
                            "stuck-key or crash (default: on all)"},
    [OPTION_SKIPS] = {"skips", FLAG(skips),
                      .help = "list the skipped scenarios, with the settings that they need"},
    [OPTION_PROVE] = {"prove", FLAG(prove),
                      .help = "spoil our own requests to show that each pass can go red here"},
    [OPTION_WATCH] = {"watch", FLAG(watch),
                      .help = "run again whenever a source changes, the last failures first"},
    [OPTION_BUDGET] = {"budget", DURATION(budget_ms),
                       .help = "run the most telling scenarios that fit in this time, such as 5m"},
    [OPTION_FAULTS] = {"faults", NUMBER(faults), .least = 1, .most = MOST_FAULTS,
                       .help = "stop once all schedules with N faults and a switch are played"},
    [OPTION_SAVE] = {"save", "DIR", TEXT(save),
                     .help = "write each schedule that the search finds there, as a scenario"},
    [OPTION_GENERATED] = {"generated", FLAG(generated),
                          .help = "generate mutants from the sources, in place of the named ones"},
    [OPTION_SINCE] = {"since", "REF", TEXT(since),
                      .help = "generate them only on lines changed since this git revision"},
    [OPTION_SAMPLE] = {"sample", NUMBER(sample), .least = 1, .most = INT32_MAX,
                       .help = "try N of the generated mutants, chosen by the seed"},
    [OPTION_MATRIX] = {"matrix", FLAG(matrix), .help = "run every scenario on every mutant"},
    [OPTION_BASELINE] = {"baseline", "FILE", TEXT(baseline),
                         .help = "let through what it lists, and fail on a stale entry"},
    [OPTION_WRITE_BASELINE] =
        {"write-baseline", "FILE", TEXT(write_baseline),
         .help = "list this run's findings there, keeping the reasons that it has, and\n"
                 "accept the scenarios that this set-up can never decide"},
    [OPTION_JSON] = {"json", "FILE", TEXT(json), .help = "write the result as JSON"},
    [OPTION_JUNIT] = {"junit", "FILE", TEXT(junit), .help = "write it as JUnit XML"},
    [OPTION_SARIF] = {"sarif", "FILE", TEXT(sarif), .help = "write its findings as SARIF"},
    [OPTION_MARKDOWN] = {"markdown", "FILE", TEXT(markdown),
                         .help = "write a summary for a CI job's page"},
    [OPTION_HTML] = {"html", "FILE", TEXT(html), .help = "write one page that needs no other file"},
    [OPTION_LOGS] = {"logs", "DIR", TEXT(logs), .help = NULL},
    [OPTION_SHOW_SECRETS] = {"show-secrets", FLAG(show_secrets), .help = "do not mask credentials"},
    [OPTION_RUN] = {"run", "COMMAND", TEXT(run),
                    .help =
                        "what starts the server. {{port}} in it, or else $PORT, is the port to\n"
                        "listen on, and {{dir}} is a scratch folder for its data"},
    [OPTION_PREPARE] = {"prepare", "COMMAND", TEXT(prepare),
                        .help = "what to run before it, such as migrations"},
    [OPTION_SERVICE] =
        {"service", "STORE", TEXTS(services),
         .help = "a store to start first: redis, postgres, mysql, mongodb, NAME=PRESET, or\n"
                 "NAME=COMMAND on {{port}}. The server sees {{NAME.port}}"},
    [OPTION_COMPOSE] =
        {"compose", "FILE", TEXT(compose),
         .help = "take the stores from this Compose file (default: the folder's), or `none`"},
    [OPTION_OPENAPI] = {"openapi", "FILE", TEXT(openapi),
                        .help =
                            "draft a write for each operation in it, in place of the curl command"},
    [OPTION_HEADER] = {"header", "HEADER", TEXTS(headers),
                       .help = "with --openapi: send this `Name: value` with every request"},
};

/* clang-format off */
const struct command_syntax command_table[COMMANDS] = {
    [COMMAND_INIT] = {
        .name = "init",
        .synopsis = " --run CMD -- curl ..",
        .summary = "write a target file for a server",
        .usage = " [TARGET] --run COMMAND [OPTIONS] {--openapi FILE | -- curl ...}",
        .description =
            "Writes TARGET (idemrig.yaml by default) from a curl command that writes to the "
            "server, or from\n"
            "its OpenAPI file. It starts the server, tries each write, and proposes the effects "
            "and the\n"
            "profile. It never overwrites a file.",
        .options = {
            {OPTION_RUN, NULL},
            {OPTION_PREPARE, NULL},
            {OPTION_SERVICE, NULL},
            {OPTION_COMPOSE, NULL},
            {OPTION_OPENAPI, NULL},
            {OPTION_WRITE, "with --openapi: draft only the writes of these names"},
            {OPTION_HEADER, NULL},
            {OPTION_SHOW_SECRETS, NULL},
        },
        .exit_statuses =
            "0 the file works, 2 bad usage or the file exists, 3 it is written but needs an edit.",
    },
    [COMMAND_CHECK] = {
        .name = "check",
        .target = TARGET_REQUIRED,
        .synopsis = " [TARGET]",
        .summary = "run the scenarios against a server",
        .usage = " [TARGET] [OPTIONS]",
        .description = "Runs the scenarios against the server that TARGET (idemrig.yaml by "
                       "default) describes.",
        .options = {
            {OPTION_ONLY, "run only these scenarios (and `control`, which always runs)"},
            {OPTION_SKIP, "leave these scenarios out"},
            {OPTION_WRITE, NULL},
            {OPTION_SEED, NULL},
            {OPTION_JOBS, "worlds to run side by side (default: the cores, at most 4)"},
            {OPTION_SHARD, NULL},
            {OPTION_STRICT, NULL},
            {OPTION_FAIL_ON, NULL},
            {OPTION_SKIPS, NULL},
            {OPTION_PROVE, NULL},
            {OPTION_WATCH, NULL},
            {OPTION_BUDGET, NULL},
            {OPTION_SAVE, NULL},
            {OPTION_LOGS, "keep the logs, in a subfolder for each world"},
            {OPTION_SHOW_SECRETS, NULL},
            {OPTION_BASELINE, NULL},
            {OPTION_WRITE_BASELINE, NULL},
            {OPTION_JSON, NULL},
            {OPTION_JUNIT, NULL},
            {OPTION_SARIF, NULL},
            {OPTION_MARKDOWN, NULL},
            {OPTION_HTML, NULL},
        },
        .exit_statuses =
            "0 nothing failed, 1 a violation, 2 bad usage or a bad file, 3 could not decide.",
    },
    [COMMAND_EXPLORE] = {
        .name = "explore",
        .target = TARGET_REQUIRED,
        .synopsis = " [TARGET]",
        .summary = "search for a schedule of faults that breaks it",
        .usage = " [TARGET] [OPTIONS]",
        .description =
            "Plays schedules of attempts and faults against the server that TARGET (idemrig.yaml "
            "by\n"
            "default) describes, with ever more faults. `check` stops at two.",
        .options = {
            {OPTION_BUDGET, "search for this long (default: 1m, unless --faults is given)"},
            {OPTION_FAULTS, NULL},
            {OPTION_FAIL_ON, NULL},
            {OPTION_WRITE, NULL},
            {OPTION_SAVE, NULL},
            {OPTION_SEED, NULL},
            {OPTION_JOBS, "worlds to run side by side (default: the cores, at most 4)"},
            {OPTION_SHARD, NULL},
            {OPTION_LOGS, "keep the logs, in a subfolder for each world"},
            {OPTION_SHOW_SECRETS, NULL},
            {OPTION_BASELINE, NULL},
            {OPTION_WRITE_BASELINE, NULL},
            {OPTION_JSON, NULL},
            {OPTION_JUNIT, NULL},
            {OPTION_SARIF, NULL},
            {OPTION_MARKDOWN, NULL},
            {OPTION_HTML, NULL},
        },
        .exit_statuses =
            "0 nothing failed, 1 a violation, 2 bad usage or a bad file, 3 could not decide.",
    },
    [COMMAND_MUTATE] = {
        .name = "mutate",
        .target = TARGET_REQUIRED,
        .synopsis = " [TARGET]",
        .summary = "prove that the scenarios catch deliberate faults in it",
        .usage = " [TARGET] [OPTIONS]",
        .description =
            "Applies each named mutant to a copy of the server, and checks that the scenarios it "
            "names\n"
            "go red. With none named, it generates mutants. TARGET is idemrig.yaml by default.",
        .options = {
            {OPTION_ONLY, "try only these mutants; for a single one, show its diff and timeline"},
            {OPTION_SKIP, "leave these mutants out"},
            {OPTION_WRITE, NULL},
            {OPTION_GENERATED, NULL},
            {OPTION_SINCE, NULL},
            {OPTION_SAMPLE, NULL},
            {OPTION_SHARD, NULL},
            {OPTION_MATRIX, NULL},
            {OPTION_STRICT, "fail if a scenario had its chance, and no mutant turned it red"},
            {OPTION_SEED, NULL},
            {OPTION_JOBS, "mutants to try side by side (default: the cores, at most 4)"},
            {OPTION_JSON, "write the result in the mutation-testing-report-schema"},
            {OPTION_HTML, "write one page with the matrix and the sources"},
            {OPTION_LOGS, "keep the logs, in a subfolder for each mutant"},
            {OPTION_SHOW_SECRETS, NULL},
        },
        .exit_statuses =
            "0 all killed, 1 a survivor or a scenario that never went red, 2 bad usage or a bad\n"
            "file, 3 could not decide.",
    },
    [COMMAND_MERGE] = {
        .name = "merge",
        .synopsis = " REPORT...",
        .summary = "join the reports of a run in shards",
        .usage = " REPORT... [OPTIONS]",
        .description =
            "Joins the JSON reports of every shard of one `check`, `explore` or `mutate`, and "
            "judges the\n"
            "whole. For `mutate`, only --json and --html apply.",
        .options = {
            {OPTION_STRICT, NULL},
            {OPTION_FAIL_ON, NULL},
            {OPTION_SKIPS, NULL},
            {OPTION_SAVE, NULL},
            {OPTION_BASELINE, NULL},
            {OPTION_WRITE_BASELINE, NULL},
            {OPTION_JSON, NULL},
            {OPTION_JUNIT, NULL},
            {OPTION_SARIF, NULL},
            {OPTION_MARKDOWN, NULL},
            {OPTION_HTML, NULL},
        },
        .exit_statuses =
            "as for the whole run, or 2 if a shard is missing, repeated or of another run.",
    },
    [COMMAND_LIST] = {
        .name = "list",
        .target = TARGET_OPTIONAL,
        .synopsis = " [TARGET]",
        .summary = "list the scenarios",
        .usage = " [TARGET] [OPTIONS]",
        .description = "Lists the built-in scenarios, and the target's own if there is one.",
        .options = {{OPTION_MARKDOWN, "write them as a page, with why each matters"}},
    },
    [COMMAND_EXPLAIN] = {
        .name = "explain",
        .target = TARGET_OPTIONAL,
        .synopsis = " SCENARIO [TARGET]",
        .summary = "show what one does, and why",
        .usage = " SCENARIO [TARGET]",
        .description = "Shows why a scenario matters, its steps, and what to change when it fails.",
    },
    [COMMAND_SCHEMA] = {
        .name = "schema",
        .synopsis = "",
        .summary = "print the JSON Schema of target files",
        .usage = "",
        .description =
            "Prints the JSON Schema of target files, with which editors complete and check them.",
    },
};
/* clang-format on */

enum command command_named(const char *name)
{
    for (enum command command = COMMAND_NONE; command < COMMANDS; command++)
        if (text_is(name, command_table[command].name))
            return command;
    return COMMAND_NONE;
}

bool command_takes(enum command command, enum option_id id)
{
    for (const struct command_option *option = command_table[command].options; option->id; option++)
        if (option->id == id)
            return true;
    return false;
}
