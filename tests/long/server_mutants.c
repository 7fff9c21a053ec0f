/* Generated mutants of servers that are not in C, each on a copy of its project. */
#include "tests/support/offspring.h"
#include "tests/support/verdicts.h"

#include <stdlib.h>
#include <string.h>

#define PHP "tests/projects/php-notes"
#define RUBY "tests/projects/ruby-notes"

/* No mutant here spins, and sleep is skipped, so only a loaded machine could reach this limit. */
#define PATIENT "timeout: 5m\n"

#define FRESH_KEY "notes.php:add_note:fresh-key:*"
#define LONGER_ID "notes.php:add_note:constant:*"

static void shell(const char *format, ...) PRINTF_LIKE(1);
static void shell(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *command = text_vformat(format, arguments);
    va_end(arguments);
    offspring_run(command);
    free(command);
}

/* Copies the project to app/, and adds `settings` to its target. */
static void enter(const char *project, const char *settings)
{
    typed_file("settings", settings);
    shell("rm -rf app log && touch log && mkdir app && from=\"$REPOSITORY/%s\" &&"
          "tar -C \"$from\" --exclude node_modules -c . | tar -C app -x &&"
          "{ test ! -e \"$from/node_modules\" || ln -s \"$from/node_modules\" app; } &&"
          "sed \"s|LOG|$PWD/log|g\" settings >>app/idemrig.yaml",
          project);
}

static const struct run *mutate(const char *only, const char *options)
{
    return RUN(.command = "mutate", .target = "./app/idemrig.yaml", .only = only,
               .options = options);
}

/* The first mutant whose id starts so. */
static const json_t *find(const struct run *run, const char *id)
{
    const char *name;
    json_t *file, *mutant;
    size_t index;
    json_object_foreach (json_object_get(run->report, "files"), name, file)
        json_array_foreach (json_object_get(file, "mutants"), index, mutant)
            if (strncmp(member_text(mutant, "id"), id, strcspn(id, "*")) == 0)
                return mutant;
    expect(run, false, "a mutant %s", id);
    return NULL;
}

/* Its status and the reason for it start so. */
static void assert_outcome(const struct run *run, const char *id, const char *outcome)
{
    const char *seen = member_text(find(run, id), "statusReason");
    expect(run, text_starts(seen, outcome), "%s to be `%s`, not `%s`", id, outcome, seen);
}

static void php_needs_nothing_written(void **state)
{
    (void)state;
    enter(PHP, PATIENT);
    shell("echo '<?php // Idempotency-Key' | tee app/unused.php >app/notes_test.php &&"
          "rm -rf before && cp -a app before");
    const struct run *run = mutate(
        FRESH_KEY ",index.php:route:dropped-branch:e9ad92,notes.php:add_note:negation:ed9c54,"
                  "notes.php:forget_note:removed-call:*," LONGER_ID,
        NULL);
    assert_exit(run, 1);
    assert_printed(run, "so these are used:\n"
                        "  index.php, which names the key\n"
                        "  notes.php, which has code that only a retry runs\nChecking");
    assert_outcome(run, FRESH_KEY, "killed");
    assert_outcome(run, "index.php:route:dropped-branch", "killed");
    assert_outcome(run, "notes.php:add_note:negation", "broken: control");
    assert_outcome(run, "notes.php:forget_note", "uncovered");
    assert_outcome(run, LONGER_ID, "survived");
    const json_t *met = json_object_get(find(run, LONGER_ID), "coveredBy");
    assert_true(json_has_text(met, "kill-anywhere") && json_has_text(met, "crowd"));
    assert_int_equal(member_integer(find(run, LONGER_ID), "testsCompleted"), json_array_size(met));
    shell("diff -r app before");
}

#define FOUR_IN_RUBY                                                                          \
    "store.rb:*:lua-dropped-branch:*,store.rb:*:lua-removed-call:*,server.rb:answer:dropped-" \
    "branch:8f1c94"

/* `prepare` fails if it finds anything of an earlier world, and notes which Redis it has. */
static void ruby_mutants_share_one_redis_and_none_of_its_data(void **state)
{
    (void)state;
    enter(RUBY, PATIENT "only: [replay, reuse]\nmay_change: [LOG]\n"
                        "prepare:\n"
                        "  - mkdir {{dir}}/once\n"
                        "  - test $(redis-cli -u {{redis.url}} DBSIZE) = 0\n"
                        "  - redis-cli -u {{redis.url}} INFO server | grep run_id >>LOG\n");
    const struct run *run = mutate(FOUR_IN_RUBY, "--jobs 1");
    assert_all_killed(run, 4);
    assert_printed(run, "  store.rb, which holds a statement of a write\n");
    assert_outcome(run, "store.rb:top-level:lua-dropped-branch", "killed");
    assert_outcome(run, "server.rb:answer", "killed: reuse");
    shell("test $(tail -4 log | uniq | wc -l) = 1");

    shell("echo '  - redis-cli -u {{redis.url}} CONFIG SET hz 11' >>app/idemrig.yaml &&"
          "echo \"mutate: {sources: store.rb, build: stat -c %%Y store.rb >>$PWD/times}\""
          " >>app/idemrig.yaml");
    assert_all_killed(mutate("store.rb:*:lua-removed-call:*", "--jobs 1"), 2);
    shell("test $(tail -2 log | uniq | wc -l) = 2 && test $(tail -2 times | uniq | wc -l) = 2");
}

/* The first mutant's build leaves a file, with which the second would not build. */
static void a_mutant_finds_nothing_of_the_one_before_in_its_copy(void **state)
{
    (void)state;
    enter(PHP,
          PATIENT "only: replay\n"
                  "mutate: {sources: notes.php, build: cmp -s notes.php original || mkdir once}\n");
    shell("cp app/notes.php app/original");
    assert_all_killed(mutate(FRESH_KEY ",notes.php:add_note:dropped-key-part:*", "--jobs 1"), 2);
}

static void postgresql_is_kept_unless_something_would_remain(void **state)
{
    (void)state;
    const char *two = FRESH_KEY ",notes.php:add_note:dropped-key-part:*";
    enter(PHP, PATIENT "only: replay\nmay_change: [LOG]\nmutate: {sources: notes.php}\n"
                       "services: {db: {use: postgres}}\n"
                       "prepare:\n"
                       "  - psql {{db.url}} -c 'CREATE TABLE once ()'\n"
                       "  - psql {{db.url}} -Atc 'SELECT pg_postmaster_start_time()' >>LOG\n");
    assert_all_killed(mutate(two, "--jobs 1"), 2);
    shell("test $(tail -2 log | uniq | wc -l) = 1");
    shell("echo \"  - psql {{db.url}} -c 'CREATE ROLE once'\" >>app/idemrig.yaml");
    assert_all_killed(mutate(two, "--jobs 1"), 2);
    shell("test $(tail -2 log | uniq | wc -l) = 2");
}

static void a_mutant_that_does_not_load_is_unbuilt(void **state)
{
    (void)state;
    /* PHP compiles `break 0` only when a request needs its file, and then answers 500. */
    enter(PHP, PATIENT "only: replay\n"
                       "mutate: {sources: notes.php, build: '! grep -q \"8 + 1\" notes.php'}\n");
    shell("echo 'foreach ([true] as $once) { break 1; }' >>app/notes.php");
    const struct run *run = mutate("notes.php:top-level:constant:*," LONGER_ID, NULL);
    assert_printed(run, "2 unbuilt");
    assert_outcome(run, LONGER_ID, "unbuilt: `! grep");

    enter(RUBY, PATIENT "only: replay\nmutate: {sources: server.rb}\n");
    run = mutate("server.rb:top-level:removed-call:c2d3a5", NULL);
    assert_outcome(run, "server.rb", "unbuilt: ");
}

/*
 * The server hangs when `condition` holds of the number of times that the mutant has been built,
 * whether or not the mutant is in it. That is how a busy spell looks.
 */
static const struct run *try_in_busy_spell(const char *condition)
{
    enter(PHP, PATIENT "only: replay\n"
                       "mutate: {sources: notes.php, build: '! grep -q \"8 + 1\" notes.php || "
                       "echo >>LOG'}\n");
    shell("echo \"clearstatcache(); if (filesize('$PWD/log') %s) sleep(86400);\" >>app/notes.php",
          condition);
    return mutate(LONGER_ID, NULL);
}

static void only_a_hang_of_the_mutants_own_making_counts(void **state)
{
    (void)state;
    assert_outcome(try_in_busy_spell("== 1"), LONGER_ID, "survived");
    const struct run *run = try_in_busy_spell(">= 1");
    assert_outcome(run, LONGER_ID, "inconclusive: it hung or went down, but so did the unmutated");
    assert_exit(run, 3);

    enter(PHP, PATIENT "only: replay\nmutate: {sources: notes.php}\n");
    shell("echo 'sleep(false ? 86400 : 0);' >>app/notes.php");
    assert_outcome(mutate("notes.php:top-level:negation:*", NULL), "notes.php", "timed-out");
}

static void without_coverage_a_mutant_meets_every_scenario(void **state)
{
    (void)state;
    enter(PHP, PATIENT "only: [replay, reuse]\nmutate: {sources: notes.php}\n");
    shell("sed -i 's/run: php/run: env -u IDEMRIG_PROBES php/' app/idemrig.yaml");
    const struct run *run = mutate(FRESH_KEY ",notes.php:forget_note:removed-call:*", NULL);
    assert_printed(run, "Coverage cannot be measured");
    assert_outcome(run, FRESH_KEY, "killed");
    assert_outcome(run, "notes.php:forget_note", "survived");
    assert_int_equal(member_integer(find(run, "notes.php:forget_note"), "testsCompleted"), 3);
}

static void a_server_that_runs_other_files_is_explained(void **state)
{
    (void)state;
    enter(PHP, PATIENT "only: replay\nmutate: {sources: notes.php}\n");
    shell("sed -i \"s| index.php| $PWD/app/index.php|\" app/idemrig.yaml");
    const struct run *run = mutate(FRESH_KEY, NULL);
    assert_exit(run, 3);
    assert_printed(run, "ran no program that holds `mutate.sources`");

    shell("rm app/*.php && sed -i /^mutate/d app/idemrig.yaml");
    run = mutate(NULL, NULL);
    assert_exit(run, 2);
    assert_printed(run, "holds no source that can be mutated");
}

/* The server mistakes reuse for a retry, and the only source holds one mutant. */
static void a_first_run_fails_neither_for_a_finding_nor_for_a_scenario_never_red(void **state)
{
    (void)state;
    enter(PHP, PATIENT "only: [replay, reuse, key-distinct]\nmutate: {sources: answer.php}\n");
    shell("cd app && sed -i \"s/.note..text.. !== .text/false/; s/^echo .json;/require "
          "'answer.php';/\" index.php && echo '<?php printf(\"%%s\", $json);' >answer.php");
    const struct run *run = mutate(NULL, NULL);
    assert_all_killed(run, 1);
    assert_printed(run, "reuse (fail)");
    assert_true(json_has_text(json_at(run->report, "/config/notSeenRed"), "key-distinct"));
    run = mutate(NULL, "--matrix");
    assert_exit(run, 0);
    assert_true(json_has_text(json_at(run->report, "/config/neverRed"), "key-distinct"));
    assert_exit(mutate(NULL, "--matrix --strict"), 1);
}

static void shards_add_up_to_the_whole(void **state)
{
    (void)state;
    enter(PHP, PATIENT "only: [replay, reuse]\nmutate: {sources: '*.php'}\n");
    shell("run() { name=$1; shift; \"$IDEMRIG\" \"$@\" --json $name.json >/dev/null; test $? -le "
          "1; }\n"
          "set -- mutate app/idemrig.yaml --seed 3 --only '*:dropped-branch:*'\n"
          "run whole \"$@\" && run 1 \"$@\" --shard 1/2 && run 2 \"$@\" --shard 2/2 &&"
          "run merged merge 1.json 2.json");
    json_auto_t *whole = json_load_file("whole.json", 0, NULL);
    json_auto_t *merged = json_load_file("merged.json", 0, NULL);
    const struct run *of_whole = &(struct run){.report = whole, .output = ""};
    size_t index;
    const json_t *mutant;
    json_array_foreach (json_at(merged, "/files/index.php/mutants"), index, mutant)
        assert_true(json_equal(
            json_object_get(mutant, "killedBy"),
            json_object_get(mutant_of(of_whole, member_text(mutant, "id")), "killedBy")));
    assert_int_equal(index, 3);
    assert_true(json_equal(json_at(whole, "/config/score"), json_at(merged, "/config/score")));
}

/* This also shows that each entry of the example's set-aside file names a mutant. */
static const struct run *try_example(const char *example, const char *id)
{
    enter(example, PATIENT "only: [replay, reuse]\n");
    const struct run *run = mutate(id, "--generated");
    assert_exit(run, 0);
    assert_outcome(run, id, "killed: reuse");
    return run;
}

/* Only a retry compares fingerprints, so with coverage the mutant is spared `control`. */
static void assert_spared_control(const struct run *run, const char *id)
{
    expect(run, !json_has_text(json_object_get(find(run, id), "coveredBy"), "control"),
           "`control` not to reach %s", id);
}

static void the_python_example(void **state)
{
    (void)state;
    const char *id = "keys.py:_claim:dropped-branch:aaf49b";
    assert_spared_control(try_example("examples/python-sqlite", id), id);
}

static void the_go_example(void **state)
{
    (void)state;
    const char *id = "store.go:claim:returned-value:fdcc84";
    assert_spared_control(try_example("examples/go-journal", id), id);
}

static void the_java_example(void **state)
{
    (void)state;
    const char *id = "src/Store.java:answerDuplicate:dropped-branch:c8f1d8";
    assert_spared_control(try_example("examples/java-redis", id), id);
}

static void the_node_example(void **state)
{
    (void)state;
    try_example("examples/mcp-sdk", "tools.js:add:forced-branch:9b430a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(php_needs_nothing_written),
        cmocka_unit_test(ruby_mutants_share_one_redis_and_none_of_its_data),
        cmocka_unit_test(a_mutant_finds_nothing_of_the_one_before_in_its_copy),
        cmocka_unit_test(postgresql_is_kept_unless_something_would_remain),
        cmocka_unit_test(a_mutant_that_does_not_load_is_unbuilt),
        cmocka_unit_test(only_a_hang_of_the_mutants_own_making_counts),
        cmocka_unit_test(without_coverage_a_mutant_meets_every_scenario),
        cmocka_unit_test(a_server_that_runs_other_files_is_explained),
        cmocka_unit_test(a_first_run_fails_neither_for_a_finding_nor_for_a_scenario_never_red),
        cmocka_unit_test(shards_add_up_to_the_whole),
        cmocka_unit_test(the_python_example),
        cmocka_unit_test(the_go_example),
        cmocka_unit_test(the_java_example),
        cmocka_unit_test(the_node_example),
    };
    return RUN_SYSTEM_TESTS(tests);
}
