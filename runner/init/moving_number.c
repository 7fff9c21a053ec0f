#include "runner/init/moving_number.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "runner/openapi/nouns.h"

#include <math.h>
#include <stdlib.h>

/* Two readings with nothing between them, and then one after each of three writes. */
enum { IDLE_READINGS = 2, READINGS = 5, DEEPEST = 4 };

#define TOLERANCE 1e-9

/* How far each write moved the number at the pointer, or 0 unless they all did so alike. */
static double step_at(json_t *const bodies[], const char *pointer)
{
    double step = 0;
    for (size_t i = 1; i < READINGS; i++) {
        const json_t *earlier = json_at(bodies[i - 1], pointer);
        const json_t *later = json_at(bodies[i], pointer);
        double moved = json_number_value(later) - json_number_value(earlier);
        if (!json_is_number(earlier) || !json_is_number(later) ||
            (i != IDLE_READINGS && fabs(moved - step) > TOLERANCE))
            return 0;
        step = i == IDLE_READINGS ? moved : step;
    }
    return step;
}

/* Lists are not looked into, since their items change places. The caller frees. */
static char *find_pointer(json_t *const bodies[], const char *pointer, int depth)
{
    if (step_at(bodies, pointer) != 0)
        return text_copy(pointer);
    const char *name;
    json_t *unused;
    json_object_foreach (json_at(bodies[0], pointer), name, unused) {
        char *below = pointer_join(pointer, name);
        /* A version also moves when a write only sets what was set already, which does no harm. */
        bool is_about_changes =
            name_ends_in(name, "at time timestamp ms updated modified version revision rev etag");
        char *found =
            depth < DEEPEST && !is_about_changes ? find_pointer(bodies, below, depth + 1) : NULL;
        free(below);
        if (found)
            return found;
    }
    return NULL;
}

json_t *moving_number_find(struct parents *parents, const struct candidate *candidate,
                           struct read_back *read)
{
    struct api_client *client = parents->client;
    json_t *bodies[READINGS] = {0};
    for (size_t i = 0; i < READINGS; i++) {
        if (i >= IDLE_READINGS && !client_send_anew(client, candidate, parents->values, NULL))
            break;
        struct sandbox_answer answer = read_back_ask(parents, read);
        bodies[i] = sandbox_answer_is_ok(&answer) ? json_incref(answer.body) : NULL;
        sandbox_answer_release(&answer);
        if (!json_is_object(bodies[i]) && !json_is_number(bodies[i]))
            break;
    }
    char *pointer = find_pointer(bodies, "", 0);
    json_t *effect = pointer ? read_back_render(client, read) : NULL;
    if (pointer) {
        double step = round(step_at(bodies, pointer) / TOLERANCE) * TOLERANCE;
        json_object_set_new(effect, "number", json_string(pointer));
        json_object_set_new(effect, "each",
                            fabs(step - round(step)) < TOLERANCE && fabs(step) < 1e15
                                ? json_integer(llround(step))
                                : json_real(step));
    }
    free(pointer);
    for (size_t i = 0; i < READINGS; i++)
        json_decref(bodies[i]);
    return effect;
}
