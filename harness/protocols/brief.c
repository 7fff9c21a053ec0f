#include "harness/protocols/brief.h"

#include "harness/protocols/protocol.h"

#include <string.h>

enum { BRIEF_SIZE = 80 };

/* The end of a list that starts at `at`: of the columns after SELECT, or one in brackets. */
static const char *end_of_list(const char *text, const char *at)
{
    static const char select[] = "SELECT ";
    const char *end = NULL;
    if (at > text && at[-1] == '(')
        end = at + strcspn(at, "()");
    else if ((size_t)(at - text) >= strlen(select) &&
             strncasecmp(at - strlen(select), select, strlen(select)) == 0)
        end = strcasestr(at, " FROM ");
    return end && *end && *end != '(' && memchr(at, ',', (size_t)(end - at)) ? end : NULL;
}

char *statement_in_brief(const char *text)
{
    struct buffer brief = {0};
    for (const char *at = text; *at;) {
        const char *end = brief.size + strlen(at) > BRIEF_SIZE ? end_of_list(text, at) : NULL;
        if (end)
            buffer_printf(&brief, ELLIPSIS);
        else
            buffer_add(&brief, at, 1);
        at = end ? end : at + 1;
    }
    if (brief.size > BRIEF_SIZE) {
        const char *space = memrchr(brief.data, ' ', BRIEF_SIZE);
        brief.size = space ? (size_t)(space - brief.data) : 0;
        buffer_printf(&brief, " " ELLIPSIS);
    }
    return buffer_take(&brief);
}
