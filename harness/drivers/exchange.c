#include "harness/drivers/exchange.h"

#include "harness/base/json_exact.h"
#include "harness/process/secrets.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DESCRIBED_BYTES = 160, SEARCHED_FOR_SECRETS = 16384 };

void exchange_finish(struct exchange *exchange, const char *failure)
{
    void (*end)(struct exchange *) = exchange->end;
    if (!exchange->done && failure && !exchange->answer.failure)
        exchange->answer.failure = text_copy(failure);
    if (!exchange->done && exchange->refine && !exchange->answer.breaks_protocol)
        exchange->refine(exchange);
    /*
     * An answer may hold a secret, such as a token, that the server also logs without naming it.
     * Noting it here lets the log be masked.
     */
    if (!exchange->done && exchange->answer.body.size <= SEARCHED_FOR_SECRETS)
        secrets_notice_text(&exchange->answer.body);
    exchange->done = true;
    exchange->end = NULL;
    if (end)
        end(exchange);
}

bool exchange_overflow(struct exchange *exchange, const char *format, ...)
{
    free(exchange->answer.failure);
    va_list arguments;
    va_start(arguments, format);
    exchange->answer.failure = text_vformat(format, arguments);
    va_end(arguments);
    exchange->answer.breaks_protocol = true;
    buffer_release(&exchange->answer.body);
    return false;
}

bool exchange_receive(struct exchange *exchange, const char *data, size_t size, size_t beside)
{
    if (beside + exchange->answer.body.size + size > ANSWER_LIMIT)
        return exchange_overflow(exchange, "an answer that went past %d MiB%s", ANSWER_LIMIT >> 20,
                                 beside ? ", with others beside it" : "");
    buffer_add(&exchange->answer.body, data, size);
    return true;
}

bool exchange_is_done(void *exchange)
{
    return ((const struct exchange *)exchange)->done;
}

void exchange_free(struct exchange *exchange)
{
    if (!exchange)
        return;
    exchange_finish(exchange, NULL);
    answer_release(&exchange->answer);
    free(exchange);
}

void answer_release(struct answer *answer)
{
    json_decref(answer->headers);
    buffer_release(&answer->body);
    free(answer->failure);
    *answer = (struct answer){0};
}

bool answer_is_ok(const struct answer *answer)
{
    return !answer->failure && !answer->is_failed_call && answer->status / 100 == 2;
}

const char *answer_header(const struct answer *answer, const char *name)
{
    const char *found;
    json_t *value;
    json_object_foreach (answer->headers, found, value)
        if (strcasecmp(found, name) == 0)
            return json_string_value(value);
    return NULL;
}

json_t *answer_json(const struct answer *answer)
{
    return json_load_exact(buffer_text(&answer->body), answer->body.size);
}

bool answer_matches(const struct answer *answer, const char *pattern)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB | REG_NEWLINE))
        return false;
    regmatch_t whole = {0, (regoff_t)answer->body.size};
    bool matches = regexec(&compiled, buffer_text(&answer->body), 1, &whole, REG_STARTEND) == 0;
    regfree(&compiled);
    return matches;
}

struct answer_label answer_label(const struct answer *answer)
{
    struct answer_label label = {"no answer"};
    if (answer->is_rpc)
        snprintf(label.text, sizeof label.text, "%s", answer->is_failed_call ? "error" : "result");
    else if (answer->is_command)
        snprintf(label.text, sizeof label.text, "exit %d", answer->exit_status);
    else if (answer->status)
        snprintf(label.text, sizeof label.text, "%d%s", answer->status,
                 answer->failure ? ", broken" : "");
    return label;
}

char *answer_describe(const struct answer *answer)
{
    if (answer->failure)
        return text_copy(answer->failure);
    struct buffer line = {0};
    if (!answer->is_rpc)
        buffer_printf(&line, "%s%s", answer_label(answer).text, answer->body.size ? " " : "");
    for (size_t i = 0; i < answer->body.size && i < DESCRIBED_BYTES; i++) {
        unsigned char next = answer->body.data[i];
        if (!iscntrl(next) && next != ' ')
            buffer_add(&line, &next, 1);
        else if (line.size && line.data[line.size - 1] != ' ' && i + 1 < answer->body.size)
            buffer_add(&line, " ", 1);
    }
    buffer_printf(&line, "%s", answer->body.size > DESCRIBED_BYTES ? "…" : "");
    return buffer_take(&line);
}
