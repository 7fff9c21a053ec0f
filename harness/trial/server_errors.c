#include "harness/trial/server_errors.h"

#include "harness/judge/hints.h"
#include "harness/world/call.h"

#include <stdlib.h>

/* It has then printed all that it will: many servers log an error only after they have answered. */
static struct program *settled_instance(const struct trial *trial, int process)
{
    if (!process || world_has_no_server(trial->executor->world))
        return NULL;
    world_settle(trial->executor->world);
    list_foreach (struct program, instance, &trial->executor->world->instances)
        if (instance->tree && instance->tree->leader == process)
            return instance;
    return NULL;
}

static void add_log(const struct trial *trial, int process, struct error *reason)
{
    struct program *instance = settled_instance(trial, process);
    if (!instance)
        return;
    struct buffer text = {0};
    buffer_printf(&text, "%s\nThe end of the server's log:", reason->text);
    log_quote(&instance->log, &text);
    error_set(reason, "%s", text.data);
    buffer_release(&text);
}

void trial_add_log_to_reason(const struct trial *trial, int process, const struct answer *answer,
                             struct error *reason)
{
    if (answer->status >= 500)
        add_log(trial, process, reason);
}

char *trial_quote_log_of_error(const struct trial *trial, const struct attempt *attempt)
{
    struct program *instance =
        attempt->meaning == MEANS_ERROR ? settled_instance(trial, attempt->instance) : NULL;
    if (!instance)
        return NULL;
    struct buffer text = {0};
    log_quote(&instance->log, &text);
    /* An error that was stored and replayed has nothing to do with what was printed before it. */
    char *quoted = instance->log.size > attempt->logged ? text_copy(text.data + 1) : NULL;
    buffer_release(&text);
    return quoted;
}

bool trial_give_up_on_answer(struct trial *trial, const struct attempt *attempt, const char *format,
                             ...)
{
    const struct answer *answer = &attempt->exchange->answer;
    struct error reason;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason.text, sizeof reason.text, format, arguments);
    va_end(arguments);
    if (answer->status >= 500 || attempt->meaning == MEANS_ERROR ||
        attempt->meaning == MEANS_NOTHING)
        add_log(trial, attempt->instance, &reason);
    /* Most hints are on how `write` is set up, which is right once `control` has passed. */
    bool may_be_wrong =
        text_is(attempt->operation->route, "write") && !trial->executor->facts.weights;
    bool has_hints = may_be_wrong || attempt->meaning == MEANS_RETRYABLE;
    char *hint = has_hints ? hint_for_failed_write(trial->executor->settings, answer) : NULL;
    trial_give_up(trial, CODE_UNEXPECTED_ANSWER, hint, "%s", reason.text);
    free(hint);
    return false;
}
