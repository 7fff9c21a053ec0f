#include "harness/input/answers.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <ctype.h>
#include <stdio.h>

enum { FIRST_STATUS = 100, STATUS_END = 600, MOST_MATCHERS = 4 * 16 };

/* In the order in which an answer is tried against them. */
static const char *const classes[] = {"in_flight", "reused", "retryable", "success"};

/* How a matcher names a status: each is more precise than the one before. */
enum mention { UNMENTIONED, BY_DEFAULT, BY_CLASS, EXACTLY };

struct matcher {
    const char *class;
    struct node node; /* has no value for the default success */
    size_t layer;
    unsigned char statuses[STATUS_END]; /* enum mention */
    json_t *conditions;                 /* all but the status */
};

static void mention(struct matcher *matcher, int low, int high, enum mention how)
{
    for (int status = low; status <= high; status++)
        if (matcher->statuses[status] < how)
            matcher->statuses[status] = how;
}

static void read_matcher(struct matcher *matcher)
{
    struct node statuses = node_member(matcher->node, "status");
    if (!statuses.value)
        mention(matcher, FIRST_STATUS, STATUS_END - 1, BY_DEFAULT);
    for (size_t i = 0; i < node_count(statuses); i++) {
        char *text = json_to_text(node_item(statuses, i).value);
        int number = (int)strtol(text, NULL, 10);
        if (isdigit((unsigned char)text[1]))
            mention(matcher, number, number, EXACTLY);
        else
            mention(matcher, number * 100, number * 100 + 99, BY_CLASS);
        free(text);
    }
    matcher->conditions = json_deep_copy(matcher->node.value);
    json_object_del(matcher->conditions, "status");
}

/* Returns how many it put in `matchers`. */
static size_t read_class(const struct node layers[], size_t count, const char *class,
                         struct matcher matchers[])
{
    for (size_t layer = 0; layer < count; layer++) {
        struct node list = node_member(node_member(layers[layer], "answers"), class);
        for (size_t i = 0; i < node_count(list); i++) {
            matchers[i] =
                (struct matcher){.class = class, .node = node_item(list, i), .layer = layer};
            read_matcher(&matchers[i]);
        }
        if (list.value)
            return node_count(list);
    }
    if (!text_is(class, "success"))
        return 0;
    matchers[0] = (struct matcher){.class = class, .layer = count, .conditions = json_object()};
    mention(&matchers[0], 200, 299, BY_CLASS);
    return 1;
}

static void reject_pair(const struct matcher *first, const struct matcher *second, int status)
{
    const struct matcher *own = first->layer < second->layer ? first : second;
    const struct matcher *other = own == first ? second : first;
    char *place = other->node.value
                      ? text_format("%s, line %zu", document_name(other->node.document),
                                    document_line(other->node.document, other->node.pointer))
                      : text_copy("2xx by default");
    char which[32] = "";
    if (first->statuses[status] != BY_DEFAULT)
        snprintf(which, sizeof which, " with status %d", status);
    node_reject(own->node,
                "an answer%s would mean both %s (here) and %s (%s)\n"
                "Tell them apart by `status`, `exit`, `matches` or `equals`%s%s%s",
                which, own->class, other->class, place,
                own->layer == other->layer ? "" : ", setting answers.",
                own->layer == other->layer ? "" : other->class,
                own->layer == other->layer ? "" : " in this file too; [] turns a class off");
    free(place);
}

/* With equal conditions the more precise status wins, so `first` gives up those it would steal. */
static void separate_statuses(struct matcher *first, const struct matcher *second)
{
    for (int status = FIRST_STATUS; status < STATUS_END; status++) {
        unsigned char *mine = &first->statuses[status];
        unsigned char theirs = second->statuses[status];
        if (*mine == UNMENTIONED || theirs == UNMENTIONED)
            continue;
        if (*mine == theirs) {
            reject_pair(first, second, status);
            return;
        }
        if (*mine < theirs)
            *mine = UNMENTIONED;
    }
}

/* `first` asks for a status alone and is tried first: is anything left for `second`? */
static void check_reachable(const struct matcher *first, const struct matcher *second)
{
    int hidden = 0;
    for (int status = STATUS_END - 1; status >= FIRST_STATUS; status--) {
        if (second->statuses[status] && !first->statuses[status])
            return;
        hidden = second->statuses[status] ? status : hidden;
    }
    reject_pair(first, second, hidden);
}

static json_t *matcher_json(const struct matcher *matcher)
{
    json_t *ranges = json_array();
    for (int low = FIRST_STATUS; low < STATUS_END; low++) {
        int end = low;
        while (end < STATUS_END && matcher->statuses[end])
            end++;
        if (end > low && end - low < STATUS_END - FIRST_STATUS)
            json_array_append_new(ranges, json_pack("[ii]", low, end - 1));
        low = end;
    }
    if (json_array_size(ranges) > 0)
        json_object_set(matcher->conditions, "status", ranges);
    json_decref(ranges);
    return matcher->conditions;
}

json_t *answers_read(const struct node layers[], size_t count)
{
    struct matcher *matchers = allocate(MOST_MATCHERS * sizeof *matchers);
    size_t total = 0;
    json_t *answers = json_object();
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        total += read_class(layers, count, classes[i], matchers + total);
        json_object_set_new(answers, classes[i], json_array());
    }

    for (struct matcher *first = matchers; first < matchers + total; first++) {
        for (const struct matcher *second = first + 1; second < matchers + total; second++) {
            if (first->class == second->class)
                continue;
            if (json_equal(first->conditions, second->conditions))
                separate_statuses(first, second);
            else if (json_object_size(first->conditions) == 0)
                check_reachable(first, second);
        }
        json_array_append_new(json_object_get(answers, first->class), matcher_json(first));
    }
    free(matchers);
    return answers;
}
