/*
 * Stores' protocols: any bytes give a statement of bounded size or none, and SQL that holds any
 * bytes as a value reads as if it held none. The input is several sends, with "~~" between them.
 */
#include "harness/protocols/brief.h"
#include "harness/protocols/conversation.h"
#include "harness/protocols/sql.h"
#include "tests/fuzz/fuzzers.h"

#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_TEXT = 4000, LONGEST_BRIEF = 90 };

static void hear(struct conversation *conversation, const char *bytes, size_t size)
{
    /* With nothing after them, the sanitizer sees a read past their end. */
    char *alone = memcpy(must(malloc(size ? size : 1)), bytes, size);
    struct statement statement = {0};
    bool is_read = conversation_read(conversation, alone, size, &statement);
    const char *text = buffer_text(&statement.text);
    REQUIRE(is_read == (*text != '\0') && is_read == (statement.protocol != NULL));
    REQUIRE(statement.text.size <= LONGEST_TEXT && strlen(text) == statement.text.size);
    REQUIRE(!strpbrk(text, "\n\r\033"));
    char *brief = statement_in_brief(text);
    REQUIRE(strlen(brief) <= LONGEST_BRIEF);
    free(brief);
    statement_release(&statement);
    conversation_note(conversation, alone, size);
    free(alone);
}

/* `escape` comes before each quotation mark, and doubles backslashes if it is one itself. */
static void hide_in_sql(const struct buffer *value, enum sql_dialect dialect, char escape)
{
    struct buffer sql = {0};
    buffer_printf(&sql, "SET a = '");
    for (size_t i = 0; i < value->size; i++) {
        if (value->data[i] == '\'' || value->data[i] == escape)
            buffer_add(&sql, &escape, 1);
        buffer_add(&sql, &value->data[i], 1);
    }
    buffer_printf(&sql, "', b = 'hush'");
    char *masked = sql_mask((struct bytes){sql.data, sql.size, false}, dialect);
    REQUIRE(text_is(masked, "SET a = ?, b = ?") || text_is(masked, "SET a = ?…"));
    free(masked);
    buffer_release(&sql);
}

void fuzz_protocols(const struct buffer *input)
{
    struct conversation *conversation = conversation_new();
    const char *at = buffer_text(input), *end = at + input->size;
    for (const char *gap; (gap = memmem(at, (size_t)(end - at), "~~", 2)); at = gap + 2)
        hear(conversation, at, (size_t)(gap - at));
    hear(conversation, at, (size_t)(end - at));
    conversation_free(conversation);
    hide_in_sql(input, SQL_POSTGRES, '\'');
    hide_in_sql(input, SQL_MYSQL, '\\');
}
