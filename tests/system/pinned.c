/*
 * Compares whole results with the tables in tests/pinned. A verdict alone is weak evidence, since a
 * scenario that makes one trial in place of ten still passes. docs/testing.md has the tables'
 * format, and says how IDEMRIG_TEST_REPIN writes them afresh.
 */
#include "harness/base/files.h"
#include "tests/support/notes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEASED "fixtures/subjects/leased/"
#define NONE "-"

enum column { SCENARIO, VERDICT, CODE, TRIALS, LANDED, RULES, COLUMNS };
enum { CELL_SIZE = 128, MOST_ROWS = 128, TABLE_LIMIT = 64 << 10 };

struct row {
    char cells[COLUMNS][CELL_SIZE];
};

struct table {
    struct row rows[MOST_ROWS];
    size_t count;
};

static const struct row heading = {{"scenario", "verdict", "code", "trials", "landed", "rules"}};
static const int widths[COLUMNS] = {29, 8, 14, 7, 7, 0};

static struct row *table_add_row(struct table *table)
{
    assert_true(table->count < MOST_ROWS);
    return &table->rows[table->count++];
}

/* NULL if the table has no row for the scenario. */
static const struct row *table_find(const struct table *table, const char *id)
{
    for (size_t i = 0; i < table->count; i++)
        if (text_is(table->rows[i].cells[SCENARIO], id))
            return &table->rows[i];
    return NULL;
}

static void row_set(struct row *row, enum column column, const char *text)
{
    assert_in_range(snprintf(row->cells[column], CELL_SIZE, "%s", text), 1, CELL_SIZE - 1);
}

/* A missing member is not 0, so that a misspelled key shows. */
static void row_set_member(struct row *row, enum column column, const json_t *member)
{
    char *text = member ? json_to_text(member) : text_copy(NONE);
    row_set(row, column, text);
    free(text);
}

/* Each broken rule once, in the report's order, with commas. */
static void row_set_rules(struct row *row, const json_t *findings)
{
    struct buffer rules = {0};
    size_t i;
    json_t *finding;
    json_array_foreach (findings, i, finding) {
        const char *rule = member_text(finding, "rule");
        assert_non_null(rule);
        if (json_find_where(findings, "rule", rule) == finding)
            buffer_printf(&rules, "%s%s", rules.size ? "," : "", rule);
    }
    row_set(row, RULES, rules.size ? buffer_text(&rules) : NONE);
    buffer_release(&rules);
}

static void table_from_report(struct table *table, const json_t *report)
{
    size_t i;
    json_t *scenario;
    json_array_foreach (json_object_get(report, "scenarios"), i, scenario) {
        struct row *row = table_add_row(table);
        row_set_member(row, SCENARIO, json_object_get(scenario, "id"));
        row_set_member(row, VERDICT, json_object_get(scenario, "verdict"));
        row_set_member(row, CODE, json_object_get(scenario, "code"));
        row_set_member(row, TRIALS, json_object_get(scenario, "trials"));
        row_set_member(row, LANDED, json_object_get(scenario, "landed"));
        row_set_rules(row, json_object_get(scenario, "findings"));
    }
}

static bool row_parse(struct row *row, char *line)
{
    char *rest;
    char *word = strtok_r(line, " ", &rest);
    enum column column = SCENARIO;
    for (; word && column < COLUMNS; word = strtok_r(NULL, " ", &rest))
        row_set(row, column++, word);
    return !word && column == COLUMNS;
}

/* A missing file is an empty table, which no result matches. The first line is the heading. */
static void table_read(struct table *table, const char *path)
{
    struct buffer contents = {0};
    struct error error;
    if (!file_read(in_repository(path), TABLE_LIMIT, &contents, &error))
        print_error("%s\n", error.text);
    char *text = buffer_take(&contents);
    char *rest = text;
    strsep(&rest, "\n");
    for (int number = 2; rest && *rest; number++)
        if (!row_parse(table_add_row(table), strsep(&rest, "\n")))
            fail_msg("%s:%d: a line needs %d words", path, number, COLUMNS);
    free(text);
}

static void row_print(const struct row *row, struct buffer *text)
{
    for (enum column column = SCENARIO; column < COLUMNS; column++)
        buffer_printf(text, "%-*s%c", widths[column], row->cells[column],
                      column + 1 < COLUMNS ? ' ' : '\n');
}

/* A pinned cell is the very word, or a range of numbers such as 18..22. */
static bool cell_matches(const char *pinned, const char *seen)
{
    int least, most, number;
    if (sscanf(pinned, "%d..%d", &least, &most) != 2)
        return text_is(pinned, seen);
    return sscanf(seen, "%d", &number) == 1 && least <= number && number <= most;
}

/* Writes what was seen, but keeps each pinned range that still holds. */
static void table_repin(const struct table *pinned, const struct table *seen, const char *path)
{
    struct buffer text = {0};
    row_print(&heading, &text);
    for (size_t i = 0; i < seen->count; i++) {
        struct row row = seen->rows[i];
        const struct row *old = table_find(pinned, row.cells[SCENARIO]);
        for (enum column column = VERDICT; old && column < COLUMNS; column++)
            if (cell_matches(old->cells[column], row.cells[column]))
                row_set(&row, column, old->cells[column]);
        row_print(&row, &text);
    }
    struct error error;
    if (!file_replace(in_repository(path), text.data, text.size, &error))
        fail_msg("%s", error.text);
    buffer_release(&text);
}

/* Adds a line to `differences` for each, in the form of a compiler's error. */
static void table_compare(const struct table *pinned, const struct table *seen, const char *path,
                          struct buffer *differences)
{
    for (size_t i = 0; i < pinned->count; i++) {
        const struct row *old = &pinned->rows[i];
        const char *id = old->cells[SCENARIO];
        const struct row *row = table_find(seen, id);
        size_t line = i + 2;
        if (!row)
            buffer_printf(differences, "%s:%zu: %s: pinned, but not run\n", path, line, id);
        for (enum column column = VERDICT; row && column < COLUMNS; column++)
            if (!cell_matches(old->cells[column], row->cells[column]))
                buffer_printf(differences, "%s:%zu: %s: %s: pinned %s, seen %s\n", path, line, id,
                              heading.cells[column], old->cells[column], row->cells[column]);
    }
    for (size_t i = 0; i < seen->count; i++)
        if (!table_find(pinned, seen->rows[i].cells[SCENARIO]))
            buffer_printf(differences, "%s: %s: run, but not pinned\n", path,
                          seen->rows[i].cells[SCENARIO]);
}

static void assert_pinned(const char *path, int status, const struct run *run)
{
    struct table pinned = {0};
    struct table seen = {0};
    table_from_report(&seen, run->report);
    expect(run, seen.count, "a report with scenarios");
    table_read(&pinned, path);
    if (text_is(getenv("IDEMRIG_TEST_REPIN"), "1")) {
        assert_exit(run, status);
        table_repin(&pinned, &seen, path);
        return;
    }
    struct buffer differences = {0};
    table_compare(&pinned, &seen, path, &differences);
    if (differences.size) {
        fprintf(stderr, "%s\n%s", run->output, differences.data); /* cmocka would cut it short */
        fail_msg("the result differs from %s. If that is meant, set IDEMRIG_TEST_REPIN=1", path);
    }
    assert_exit(run, status);
}

#define ASSERT_CORRECT(name, ...) assert_pinned("tests/pinned/" name ".txt", 0, RUN(__VA_ARGS__))
#define ASSERT_FAULTY(name, ...) assert_pinned("tests/pinned/" name ".txt", 1, RUN(__VA_ARGS__))

static void the_leased_server(void **state)
{
    (void)state;
    ASSERT_CORRECT("leased", .target = LEASED "idemrig.yaml", .skips_search = true);
}

static void the_leased_store(void **state)
{
    (void)state;
    ASSERT_CORRECT("leased-store", .target = LEASED "store.idemrig.yaml");
}

static void the_leased_client(void **state)
{
    (void)state;
    ASSERT_CORRECT("leased-client", .target = LEASED "client.idemrig.yaml");
}

static void the_ledger_server(void **state)
{
    (void)state;
    ASSERT_CORRECT("ledger", .target = "fixtures/subjects/ledger/idemrig.yaml",
                   .skips_search = true);
}

/* The faulty servers leave out `burst`, since what it finds depends on who wins a race. */
#define ON_HOLDS "replay,in-flight,kill-*,stale-writer-*,claim-race"

static void a_server_that_ignores_keys(void **state)
{
    (void)state;
    ASSERT_FAULTY("ignores-keys", .yaml = NOTES, .traits = "IgnoresKeys", .only = ON_HOLDS);
}

static void a_server_without_a_fence(void **state)
{
    (void)state;
    ASSERT_FAULTY("no-token", .yaml = NOTES, .traits = "NoToken", .only = ON_HOLDS);
}

static void a_server_whose_claim_is_not_atomic(void **state)
{
    (void)state;
    ASSERT_FAULTY("check-then-insert", .yaml = NOTES, .traits = "CheckThenInsert",
                  .only = "in-flight,claim-race");
}

static void a_server_that_answers_before_it_writes(void **state)
{
    (void)state;
    ASSERT_FAULTY("answers-first", .yaml = NOTES, .traits = "AnswersFirst",
                  .only = "kill-anywhere");
}

static void a_server_that_never_frees_a_key(void **state)
{
    (void)state;
    ASSERT_FAULTY("never-frees", .yaml = NOTES, .traits = "NoLease,NeverExpires",
                  .only = "kill-takeover,stale-writer-*,expiry");
}

static void a_server_with_other_statuses(void **state)
{
    (void)state;
    ASSERT_FAULTY("other-statuses", .yaml = NOTES, .traits = "BusyIs503,ReuseIs409",
                  .only = "reuse,in-flight");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_leased_server),
        cmocka_unit_test(the_leased_store),
        cmocka_unit_test(the_leased_client),
        cmocka_unit_test(the_ledger_server),
        cmocka_unit_test(a_server_that_ignores_keys),
        cmocka_unit_test(a_server_without_a_fence),
        cmocka_unit_test(a_server_whose_claim_is_not_atomic),
        cmocka_unit_test(a_server_that_answers_before_it_writes),
        cmocka_unit_test(a_server_that_never_frees_a_key),
        cmocka_unit_test(a_server_with_other_statuses),
    };
    return RUN_SYSTEM_TESTS(tests);
}
