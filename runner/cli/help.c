#include "runner/cli/help.h"

static const char overview[] =
    "idemrig finds out whether a retry can apply a write twice, lose it or get the wrong answer.\n"
    "\n"
    "Usage:\n"
    "  idemrig init --run CMD -- curl ..  write a target file for a server\n"
    "  idemrig check [TARGET]             run the scenarios against a server\n"
    "  idemrig mutate [TARGET]            prove that they catch deliberate faults in it\n"
    "  idemrig merge REPORT...            join the reports of a run in shards\n"
    "  idemrig list [TARGET]              list the scenarios\n"
    "  idemrig explain SCENARIO [TARGET]  show what one does, and why\n"
    "  idemrig schema                     print the JSON Schema of target files\n"
    "  idemrig --version\n"
    "\n"
    "TARGET is the file that describes the server, idemrig.yaml by default.\n"
    "`idemrig COMMAND --help` shows a command's options.\n";

#define GATE_OPTIONS                                                                               \
    "  --baseline FILE     let through what it lists, and fail on a stale entry\n"                 \
    "  --write-baseline FILE\n"                                                                    \
    "                      list this run's findings there, keeping the reasons that it has, and\n" \
    "                      accept the scenarios that this set-up can never decide\n"               \
    "  --json FILE         write the result as JSON\n"                                             \
    "  --junit FILE        write it as JUnit XML\n"                                                \
    "  --markdown FILE     write a summary for a CI job's page\n"                                  \
    "  --html FILE         write one page that needs no other file\n"

static const char init[] =
    "Usage: idemrig init [TARGET] --run COMMAND [OPTIONS] -- curl ...\n"
    "\n"
    "Writes TARGET (idemrig.yaml by default) from a curl command that writes to the server.\n"
    "It starts the server, tries the file, and proposes the effects, the profile, the lease and\n"
    "the retention. It never overwrites a file.\n"
    "\n"
    "  --run COMMAND       what starts the server. {{port}} in it, or else $PORT, is the port to\n"
    "                      listen on, and {{dir}} is a scratch folder for its data\n"
    "  --service NAME=COMMAND\n"
    "                      a store to start first, on {{port}}; the server sees {{NAME.port}}\n"
    "  --show-secrets      do not mask credentials\n"
    "\n"
    "Exit: 0 the file works, 2 bad usage or the file exists, 3 it is written but needs an edit.\n";

static const char check[] =
    "Usage: idemrig check [TARGET] [OPTIONS]\n"
    "\n"
    "Runs the scenarios against the server that TARGET (idemrig.yaml by default) describes.\n"
    "\n"
    "  --only GLOB[,GLOB]  run only these scenarios (and `control`, which always runs)\n"
    "  --skip GLOB[,GLOB]  leave these scenarios out\n"
    "  --seed N            repeat an earlier run's choices (default: random)\n"
    "  --jobs N            worlds to run side by side (default: the cores, at most 4)\n"
    "  --shard K/N         run part K of N; `idemrig merge` joins the parts' JSON reports\n"
    "  --strict            count a skipped or accepted scenario as undecided\n"
    "  --prove             spoil our own requests to show that each pass can go red here\n"
    "  --budget DURATION   try what fits in this time, such as 5m, and say what was left\n"
    "  --logs DIR          keep the logs, in a subfolder for each world\n"
    "  --show-secrets      do not mask credentials\n" GATE_OPTIONS "\n"
    "Exit: 0 nothing failed, 1 a violation, 2 bad usage or a bad file, 3 could not decide.\n";

static const char mutate[] =
    "Usage: idemrig mutate [TARGET] [OPTIONS]\n"
    "\n"
    "Applies each named mutant to a copy of the server, and checks that the scenarios it names\n"
    "go red. TARGET is idemrig.yaml by default.\n"
    "\n"
    "  --only GLOB[,GLOB]  try only these mutants; for a single one, show its diff and timeline\n"
    "  --generated         generate mutants from the C sources, in place of the named ones\n"
    "  --since REF         generate them only on lines changed since this git revision\n"
    "  --sample N          try N of the generated mutants, chosen by the seed\n"
    "  --shard K/N         run part K of N; `idemrig merge` joins the parts' JSON reports\n"
    "  --matrix            run every scenario on every mutant\n"
    "  --seed N            repeat an earlier run's choices (default: random)\n"
    "  --jobs N            mutants to try side by side (default: the cores, at most 4)\n"
    "  --json FILE         write the result in the mutation-testing-report-schema\n"
    "  --html FILE         write one page with the matrix and the sources\n"
    "  --logs DIR          keep the logs, in a subfolder for each mutant\n"
    "  --show-secrets      do not mask credentials\n"
    "\n"
    "Exit: 0 all killed, 1 a survivor or a scenario that never went red, 2 bad usage or a bad\n"
    "file, 3 could not decide.\n";

static const char merge[] =
    "Usage: idemrig merge REPORT... [OPTIONS]\n"
    "\n"
    "Joins the JSON reports of every shard of one `check` or `mutate`, and judges the whole. For\n"
    "`mutate`, only --json and --html apply.\n"
    "\n"
    "  --strict            count a skipped or accepted scenario as undecided\n" GATE_OPTIONS "\n"
    "Exit: as for the whole run, or 2 if a shard is missing, repeated or of another run.\n";

static const char list[] = "Usage: idemrig list [TARGET] [OPTIONS]\n"
                           "\n"
                           "Lists the built-in scenarios, and the target's own if there is one.\n"
                           "\n"
                           "  --markdown FILE     write them as a page, with why each matters\n";

static const char schema[] =
    "Usage: idemrig schema\n"
    "\n"
    "Prints the JSON Schema of target files, with which editors complete and check them.\n";

static const char explain[] =
    "Usage: idemrig explain SCENARIO [TARGET]\n"
    "\n"
    "Shows why a scenario matters, its steps, and what to change when it fails.\n";

const char *help_text(enum command command)
{
    static const char *const texts[] = {
        [COMMAND_NONE] = overview, [COMMAND_CHECK] = check,     [COMMAND_MUTATE] = mutate,
        [COMMAND_LIST] = list,     [COMMAND_EXPLAIN] = explain, [COMMAND_INIT] = init,
        [COMMAND_MERGE] = merge,   [COMMAND_SCHEMA] = schema,
    };
    return texts[command];
}
