/* `idemrig mutate --generated`, mostly on a copy of tests/projects/quota outside this tree. */
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/merge.h"
#include "reports/mutation_json.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* No mutant of the project loops, so only a loaded machine could reach a limit. */
#define PATIENT "  timeout: 5m\n"

#define LEASED "fixtures/subjects/leased/"

#define VALIDATE                                                               \
    "/usr/bin/python3 -m jsonschema \"$ROOT/tests/report-schema/node_modules/" \
    "mutation-testing-report-schema/src/mutation-testing-report-schema.json\" --instance "

static struct buffer output;

/* Runs a command in the project's copy. $ROOT is the repository. */
static int shell(const char *command)
{
    struct error error;
    char *line = text_format("{ %s\n} >../output 2>&1", command);
    int status = system(line);
    free(line);
    buffer_release(&output);
    assert_true(file_read("../output", 1 << 24, &output, &error));
    return WEXITSTATUS(status);
}

static void assert_exits(int expected, const char *command, const char *message)
{
    int status = shell(command);
    if (status != expected)
        fail_msg("`%s` ended with %d:\n%s", command, status, buffer_text(&output));
    assert_mentions(buffer_text(&output), message);
}

static void append(const char *path, const char *text)
{
    FILE *file = fopen(path, "a");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int enter_project(void **state)
{
    (void)state;
    return system("rm -rf quota && cp -R \"$ROOT/tests/projects/quota\" .") || chdir("quota");
}

static int leave_project(void **state)
{
    (void)state;
    buffer_release(&output);
    return chdir("..");
}

static json_t *load(const char *path)
{
    json_t *report = json_load_file(path, 0, NULL);
    assert_non_null(report);
    return report;
}

/* The first mutant whose id starts with `id` and whose description holds `words`. */
static json_t *find(const json_t *report, const char *id, const char *words)
{
    const char *name;
    json_t *file, *mutant;
    size_t index;
    json_object_foreach (json_object_get(report, "files"), name, file)
        json_array_foreach (json_object_get(file, "mutants"), index, mutant)
            if (text_starts(member_text(mutant, "id"), id) &&
                strstr(member_text(mutant, "description"), words))
                return mutant;
    fail_msg("no mutant %s with %s", id, words);
    return NULL;
}

static void assert_outcome(const json_t *mutant, const char *status, const char *reason,
                           const char *killers)
{
    assert_string_equal(member_text(mutant, "status"), status);
    assert_mentions(member_text(mutant, "statusReason"), reason);
    assert_value_is(json_object_get(mutant, "killedBy"), killers);
}

static void the_users_tests_are_judged_and_their_tree_is_untouched(void **state)
{
    (void)state;
    append("idemrig.yaml", PATIENT);
    assert_exits(0, "cp -a . ../before", "");
    assert_exits(1, "\"$IDEMRIG\" mutate --matrix --json ../all.json --logs ../logs", "Detected");
    assert_exits(0, "diff -r . ../before", "");
    json_t *report = load("../all.json");
    assert_outcome(find(report, "src/quota.c:quota_take:arithmetic", ""), "Killed", "killed",
                   "[takes_all_that_is_left]");
    assert_outcome(find(report, "src/quota.c:quota_take:removed-statement", "goto"), "Killed",
                   "killed", "[refuses_more]");
    assert_outcome(find(report, "src/quota.c:quota_open_flags:dropped-flag", "O_EXCL"), "Killed",
                   "killed", "[opens_exclusively]");
    assert_outcome(find(report, "src/quota.c:quota_statement:sql-dropped-term", "owner"), "Killed",
                   "killed", "[updates_one_owner]");
    assert_outcome(find(report, "src/quota.c:quota_percent_left:arithmetic", "`+`"), "CompileError",
                   "unbuilt: src/quota.c:", "[]");
    assert_outcome(find(report, "src/quota.c:quota_refund:", ""), "NoCoverage", "uncovered", "[]");
    const json_t *survivor = find(report, "src/quota.c:quota_open_flags:dropped-flag", "O_CREAT");
    assert_outcome(survivor, "Survived", "survived", "[]");
    assert_mentions(member_text(survivor, "log"), "ok 4 - opens_exclusively");
    assert_value_is(json_at(report, "/config/neverRed"), "[keeps_its_fields]");
    json_decref(report);

    assert_exits(0,
                 "for diff in ../logs/*/mutant.diff; do patch --dry-run -p0 <$diff || exit; done",
                 "src/quota.c");
    assert_exits(0, VALIDATE "../all.json", "");
    assert_exits(1, "sed s/Survived/Alive/ ../all.json >../wrong.json &&" VALIDATE "../wrong.json",
                 "'Alive' is not one of");
}

static void forget_durations(json_t *report)
{
    const char *name;
    size_t index;
    json_t *file, *mutant;
    json_object_foreach (json_object_get(report, "files"), name, file)
        json_array_foreach (json_object_get(file, "mutants"), index, mutant)
            json_object_del(mutant, "duration");
}

/* The shards have fewer workers than the whole. `arguments` must choose `count` mutants. */
static void assert_shards_equal_the_whole(const char *arguments, size_t count)
{
    char *runs = text_format("run() { \"$IDEMRIG\" mutate %s --seed 3 \"$@\"; }\n"
                             "run --jobs 2 --json ../whole.json\n"
                             "for k in 1 2; do run --jobs 1 --shard $k/2 --json ../$k.json; done",
                             arguments);
    shell(runs);
    free(runs);
    assert_exits(0, VALIDATE "../1.json", "");
    struct error error;
    json_t *shards = json_pack("[o]", load("../2.json"));
    assert_null(mutation_merge(shards, &error));
    assert_mentions(error.text, "shard 1/2 is missing");
    json_array_append_new(shards, load("../1.json"));
    struct mutation *result = mutation_merge(shards, &error);
    assert_int_equal(result->mutants.count, count);
    json_t *merged = mutation_json_new(result);
    json_t *whole = load("../whole.json");
    forget_durations(merged);
    forget_durations(whole);
    assert_true(json_equal(merged, whole));
    json_decref(whole);
    json_decref(merged);
    mutation_free(result);
    json_decref(shards);
}

static void merged_shards_equal_the_whole(void **state)
{
    (void)state;
    append("idemrig.yaml", PATIENT);
    assert_shards_equal_the_whole("--sample 7", 7);
}

static void since_mutates_only_changed_lines(void **state)
{
    (void)state;
    append("idemrig.yaml", PATIENT);
    assert_exits(0,
                 "git init -q && git add . && git -c user.name=t -c user.email=t@example.com"
                 " -c commit.gpgsign=false commit -qm start",
                 "");
    assert_exits(0, "sed -i 's/left -= wanted/left -=  wanted/' src/quota.c", "");
    assert_exits(0, "\"$IDEMRIG\" mutate --since HEAD", "Detected 2 of 2");
    assert_exits(2, "\"$IDEMRIG\" mutate --since nowhere", "--since nowhere");
}

static void a_mutant_is_set_aside_only_while_that_is_true(void **state)
{
    (void)state;
    append("idemrig.yaml", PATIENT "  set_aside: aside.yaml\n");
    typed_file("aside.yaml", "src/quota.c:gone:logic:000000: It was equivalent.\n");
    assert_exits(2, "\"$IDEMRIG\" mutate", "aside.yaml:1:1: stale entry");
    typed_file("aside.yaml", "src/quota.c:gone:logic:000000: ''\n");
    assert_exits(2, "\"$IDEMRIG\" mutate", "say why");

    typed_file("aside.yaml", "{}");
    assert_exits(0,
                 "\"$IDEMRIG\" mutate --only '*:dropped-flag:*' | grep -E '^(killed|survived) '"
                 " | grep -oE '[^ ]*:dropped-flag:[0-9a-f]*' | sed 's/$/: Harmless./' >both",
                 "");
    assert_exits(2,
                 "mv both aside.yaml && sed -i '1i /* Ids outlast this. */' src/quota.c &&"
                 " \"$IDEMRIG\" mutate --only '*:dropped-flag:*'",
                 "It is killed, so delete it");
    assert_mentions(buffer_text(&output), "1 set-aside");
}

static void a_bad_project_is_explained(void **state)
{
    (void)state;
    assert_exits(3, "sed -i 's/, 50)/, 51)/' tests/quota_test.c && \"$IDEMRIG\" mutate",
                 "tells_what_is_left");
    append("src/quota.c", "int outer(void) { int only_gcc_nests(void) { return 1; } return 0; }\n");
    assert_exits(2, "\"$IDEMRIG\" mutate", "libclang cannot parse src/quota.c");
    append("src/quota.c", "int broken(\n");
    assert_exits(3, "\"$IDEMRIG\" mutate", "does not build");
    assert_exits(2, "rm src/quota.c && \"$IDEMRIG\" mutate", "`src/*.c` matches no file");
}

static void a_build_that_leaves_the_copy_is_not_taken_for_crashes(void **state)
{
    (void)state;
    assert_exits(
        0,
        "sed -i 's|build: make|& \\&\\& cp build/tests ..|; s|build/tests$|../tests|' idemrig.yaml",
        "");
    assert_exits(3, "\"$IDEMRIG\" mutate --sample 1", "fails with all switched off");
}

static void runaway_mutants_are_contained(void **state)
{
    (void)state;
    typed_file("wild.c",
               "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
               "void loops(volatile int n) { while (n) { n--; sleep(n); } }\n"
               "void forks(int n) { while (n) { if (!fork()) _exit(0); n--; } }\n"
               "void eats(int n) { while (n) { memset(malloc(1 << 20), 1, n); n--; } }\n"
               "int main(void) { loops(1); forks(1); eats(1); puts(\"ok 1\"); }\n");
    assert_exits(0, "sed -i '/^  /d' idemrig.yaml", "");
    append("idemrig.yaml", "  build: cc -o wild wild.c\n  sources: wild.c\n  tests: ./wild\n"
                           "  memory_mb: 64\n" PATIENT);
    assert_exits(0, "\"$IDEMRIG\" mutate --only '*:[fe]*:removed-statement:*'", "2 crashed");
    assert_exits(0,
                 "sed -i 's/5m/5s/' idemrig.yaml &&"
                 " \"$IDEMRIG\" mutate --only '*:loops:removed-statement:*'",
                 "1 timed-out");
}

static void copy_the_reference(void)
{
    assert_exits(
        0,
        "here=$PWD && cd \"$ROOT\" && cp -a --parents fixtures/subjects/leased harness/include"
        " build/library build/leased-store build/leased build/leased.objects \"$here\" &&"
        " sed -i '/^mutate:/a\\  timeout: 20h' \"$here\"/" LEASED "*idemrig.yaml",
        "");
}

/* The reference store, whose scenarios take a fraction of the time that the server's do. */
static void our_scenarios_name_the_killer_and_stop_there(void **state)
{
    (void)state;
    copy_the_reference();
    assert_exits(0,
                 "\"$IDEMRIG\" mutate " LEASED "store.idemrig.yaml --generated"
                 " --seed 1 --only 'keys.c:judge:comparison:*' --json ../leased.json",
                 "Detected");
    json_t *report = load("../leased.json");
    assert_value_is(json_at(report, "/config/problem"), NULL);
    const json_t *mutant = find(report, "keys.c:judge:", "`!=`");
    assert_mentions(member_text(mutant, "statusReason"), "killed: ");
    assert_int_equal(json_array_size(json_object_get(mutant, "killedBy")), 1);
    assert_true((size_t)member_integer(mutant, "testsCompleted") <
                json_array_size(json_object_get(mutant, "coveredBy")));
    json_decref(report);
}

static void shards_of_our_scenarios_name_the_same_killers(void **state)
{
    (void)state;
    copy_the_reference();
    assert_shards_equal_the_whole(
        LEASED "store.idemrig.yaml --generated --only 'keys.c:judge:dropped-branch:*'", 4);
}

/* Only `capability` reaches these, and each has a mutant that makes it last. */
static const char delays[] =
    "#include <time.h>\n#include <unistd.h>\n"
    "enum { HOUR = 3600, SLOW = 16 * HOUR, HUNG = 24 * HOUR, NAP_US = 60000, NAPS = 40 };\n"
    "void slow(void) { sleep(SLOW * 0); }\n"
    "void hung(void) { sleep(HUNG * 0); }\n"
    "void naps(void) { for (int left = NAPS * 0; left; left--) usleep(NAP_US); }\n"
    "void works(void) { for (clock_t end = clock() + CLOCKS_PER_SEC * 0; clock() < end;) continue; "
    "}\n";

/* Gives the report on the mutants of `delays` that turn a 0 into 1. */
static json_t *try_delays(void)
{
    typed_file(LEASED "delays.c", delays);
    assert_exits(
        0,
        "cd " LEASED " && sed -i 's/^  sources: .*/  sources: delays.c/; /set_aside/d'"
        " idemrig.yaml && sed -i 's/^ *return .*\"capabilities\"/void slow(void),"
        " hung(void), naps(void), works(void); slow(); hung(); naps(); works(); &/' reads.c",
        "");
    assert_exits(1,
                 "timeout 15m \"$IDEMRIG\" mutate " LEASED "idemrig.yaml --generated"
                 " --json ../delays.json --only '*:constant:*'",
                 "Detected");
    return load("../delays.json");
}

static void assert_survives(const json_t *report, const char *id)
{
    const json_t *mutant = find(report, id, "`0` becomes");
    assert_outcome(mutant, "Survived", "no test that reaches it fails", "[]");
    assert_int_equal(member_integer(mutant, "testsCompleted"), 1); /* not even `control` */
}

static void sleep_is_skipped_but_counts_against_the_timeout(void **state)
{
    (void)state;
    copy_the_reference();
    json_t *report = try_delays();
    assert_outcome(find(report, "delays.c:hung:", "`0` becomes"), "Timeout", "within 20h",
                   "[capability]");
    assert_survives(report, "delays.c:slow:");
    assert_survives(report, "delays.c:naps:");
    assert_survives(report, "delays.c:works:");
    json_decref(report);
}

/* No setting says so: only the path of a write shows that the store outlives each world. */
static void mutants_that_share_a_store_do_not_meet_each_others_keys(void **state)
{
    (void)state;
    copy_the_reference();
    assert_exits(0,
                 "cd " LEASED " && sed -i \"s|{{dir}}/leased.db|$PWD/../shared.db|; /set_aside/d;"
                 " /^scenarios:/d; /^  mutants:/d\" idemrig.yaml",
                 "");
    assert_exits(1,
                 "cd " LEASED
                 " && leaks=$(grep '^provider.c.*leaks' set-aside.yaml | cut -d: -f1-4)"
                 " && \"$IDEMRIG\" mutate --generated --only \"$(echo $leaks | tr ' ' ,)\"",
                 "2 survived");
}

#define project_test(test) cmocka_unit_test_setup_teardown(test, enter_project, leave_project)

int main(void)
{
    char *root = getcwd(NULL, 0);
    setenv("ROOT", root, 1);
    free(root);
    const struct CMUnitTest tests[] = {
        project_test(the_users_tests_are_judged_and_their_tree_is_untouched),
        project_test(merged_shards_equal_the_whole),
        project_test(since_mutates_only_changed_lines),
        project_test(a_mutant_is_set_aside_only_while_that_is_true),
        project_test(a_bad_project_is_explained),
        project_test(a_build_that_leaves_the_copy_is_not_taken_for_crashes),
        project_test(runaway_mutants_are_contained),
        project_test(our_scenarios_name_the_killer_and_stop_there),
        project_test(shards_of_our_scenarios_name_the_same_killers),
        project_test(sleep_is_skipped_but_counts_against_the_timeout),
        project_test(mutants_that_share_a_store_do_not_meet_each_others_keys),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
