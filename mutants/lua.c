#include "mutants/lua.h"

#include "harness/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* A word with its dots, such as `redis.call`, a quoted text, or one other character. */
struct token {
    const char *start, *end;
};

static bool is_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '.';
}

static struct token token_after(const char *at)
{
    while (isspace((unsigned char)*at))
        at++;
    const char *end = at + (*at != '\0');
    if ((*at == '\'' || *at == '"') && strchr(end, *at))
        end = strchr(end, *at) + 1;
    while (is_word(*at) && is_word(*end))
        end++;
    return (struct token){at, end};
}

/* `words` have spaces between them. */
static bool token_among(struct token token, const char *words)
{
    char *text = text_format("%.*s", (int)(token.end - token.start), token.start);
    bool found = *text && !strchr(text, ' ') && text_has_word(words, text);
    free(text);
    return found;
}

static bool is_call(struct token token)
{
    return token_among(token, "redis.call redis.pcall server.call server.pcall");
}

static void add(json_t *mutations, const char *script, const char *name, struct token part,
                const char *replacement)
{
    json_array_append_new(mutations,
                          json_pack("{s:s, s:I, s:I, s:s}", "operator", name, "start",
                                    (json_int_t)(part.start - script), "end",
                                    (json_int_t)(part.end - script), "replacement", replacement));
}

static void change_guard(json_t *mutations, const char *script, struct token keyword)
{
    struct token token = token_after(keyword.end), condition = {token.start, token.start};
    for (; *token.start && !token_among(token, "then"); token = token_after(token.end))
        condition.end = token.end;
    if (*token.start && condition.end > condition.start) {
        add(mutations, script, "lua-dropped-branch", condition, "false");
        add(mutations, script, "lua-forced-branch", condition, "true");
    }
}

static void remove_call(json_t *mutations, const char *script, struct token name)
{
    struct token token = name;
    int depth = 0;
    do {
        token = token_after(token.end);
        depth += (*token.start == '(') - (*token.start == ')');
    } while (depth && *token.start);
    if (*token.start == ')')
        add(mutations, script, "lua-removed-call", (struct token){name.start, token.end}, "");
}

/* Whether what follows this token is a value, rather than a statement. */
static bool wants_value(struct token token)
{
    return token_among(token, "if elseif while until return and or not in") ||
           (*token.start && strchr("=<>(,{[+-*/#.", *token.start));
}

json_t *lua_mutations(const char *script)
{
    json_t *mutations = json_array();
    if (!strstr(script, "call"))
        return mutations;
    bool calls_redis = false;
    struct token before = token_after("");
    for (struct token token = token_after(script); *token.start; token = token_after(token.end)) {
        calls_redis |= is_call(token);
        if (token_among(token, "if elseif"))
            change_guard(mutations, script, token);
        else if (is_call(token) && !wants_value(before))
            remove_call(mutations, script, token);
        before = token;
    }
    if (!calls_redis)
        json_array_clear(mutations);
    return mutations;
}
