#include "harness/trial/counters.h"

#include "harness/base/json.h"
#include "harness/trial/effects.h"
#include "harness/trial/jobs.h"
#include "harness/trial/session.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_digit_at(const struct buffer *data, const char *at)
{
    return at >= data->data && isdigit((unsigned char)*at);
}

/* A number must stand whole, though it may be padded with zeros after its point. */
static double count_marker(const struct buffer *data, const char *marker)
{
    size_t length = strlen(marker);
    bool is_number = !isalpha((unsigned char)marker[0]);
    const char *end = buffer_text(data) + data->size;
    double count = 0;
    for (const char *at = buffer_text(data); (at = memmem(at, end - at, marker, length));
         at += length) {
        const char *after = at + length + (strchr(marker, '.') ? strspn(at + length, "0") : 0);
        count += !is_number || (!is_digit_at(data, at - 1) && !is_digit_at(data, after));
    }
    return count;
}

static bool measure(struct trial *trial, struct counter *counter, const struct buffer *data)
{
    if (counter->marker) {
        counter->fresh = count_marker(data, counter->marker);
        return true;
    }
    char *end = NULL;
    counter->fresh = strtod(buffer_text(data), &end) /
                     json_number_value(json_object_get(counter->effect, "each"));
    return end[strspn(end, " \t\r\n")] == '\0' ||
           trial_give_up(trial, CODE_EFFECTS_UNSEEN, NULL,
                         "`%s` gave \"%.60s\", which is not a number", counter->name,
                         buffer_text(data));
}

bool counters_share_reading(const struct counter *one, const struct counter *other)
{
    return one->effect == other->effect && one->context.tenant == other->context.tenant &&
           json_equal(one->context.values, other->context.values);
}

static bool is_first_of_reading(const struct trial *trial, const struct counter *counter)
{
    list_foreach (struct counter, other, &trial->counters)
        if (counters_share_reading(counter, other))
            return other == counter;
    return false;
}

bool counters_read(struct trial *trial)
{
    const struct injector *injector = &trial->executor->injector;
    if (injector->outage || injector->has_lag || !session_refresh(trial) || !jobs_settle(trial) ||
        !session_refresh(trial))
        return false;
    bool read = true;
    list_foreach (struct counter, counter, &trial->counters) {
        if (!read || !is_first_of_reading(trial, counter))
            continue;
        struct buffer data = {0};
        read = effects_fetch(trial, counter->effect, counter->context, &data);
        list_foreach (struct counter, sharer, &trial->counters)
            read =
                read && (!counters_share_reading(counter, sharer) || measure(trial, sharer, &data));
        buffer_release(&data);
    }
    return read;
}
