/*
 * SQL or Lua within a C literal: a mutant differs and is still a literal. One of a condition keeps
 * every parameter.
 */
#include "mutants/sql.h"
#include "harness/base/json.h"
#include "mutants/strings.h"
#include "tests/fuzz/fuzzers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int count_of(const char *text, char wanted)
{
    int count = 0;
    for (; *text; text++)
        count += *text == wanted;
    return count;
}

/* The second character of each escape, or NULL if the text cannot stand in quotes. */
static char *escapes_of(const char *text)
{
    struct buffer escapes = {0};
    for (const char *at = text; *at; at++) {
        if (*at == '\\' && at[1] && strchr("nrt\\\"'", at[1])) {
            buffer_add(&escapes, ++at, 1);
        } else if (strchr("\\\"\n", *at)) {
            buffer_release(&escapes);
            return NULL;
        }
    }
    return buffer_take(&escapes);
}

static void check_mutation(const char *sql, const char *escapes, const json_t *mutation)
{
    int start = (int)member_integer(mutation, "start");
    int end = (int)member_integer(mutation, "end");
    REQUIRE(0 <= start && start < end && end <= (int)strlen(sql));
    char *mutant =
        text_format("%.*s%s%s", start, sql, member_text(mutation, "replacement"), sql + end);
    char *kept = escapes_of(mutant);
    REQUIRE(!text_is(mutant, sql) && kept);
    if (text_has_word("sql-comparison sql-boundary sql-dropped-term",
                      member_text(mutation, "operator"))) {
        REQUIRE(text_is(kept, escapes));
        for (const char *mark = "?$:'"; *mark; mark++)
            REQUIRE(count_of(mutant, *mark) == count_of(sql, *mark));
        REQUIRE(count_of(mutant, '(') - count_of(sql, '(') ==
                count_of(mutant, ')') - count_of(sql, ')'));
    }
    free(kept);
    free(mutant);
}

/* Keywords have no case, so the same terms are found in lower case. */
static void check_lower_case(const char *sql)
{
    json_auto_t *mutations = sql_mutations(sql);
    char *lower = text_copy(sql);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    json_t *others = sql_mutations(lower);
    REQUIRE(json_array_size(others) == json_array_size(mutations));
    json_decref(others);
    free(lower);
}

void fuzz_sql(const struct buffer *input)
{
    const char *sql = buffer_text(input);
    char *view = text_copy(sql);
    strings_mark_blanks(view, strlen(view));
    json_t *mutations = strings_mutations(view, sql);
    char *escapes = escapes_of(sql);
    for (size_t i = 0; escapes && i < json_array_size(mutations); i++)
        check_mutation(sql, escapes, json_array_get(mutations, i));
    if (escapes)
        check_lower_case(view);
    free(view);
    free(escapes);
    json_decref(mutations);
}
