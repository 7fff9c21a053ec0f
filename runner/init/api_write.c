#include "runner/init/api_write.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/input/template.h"
#include "runner/init/acceptance.h"
#include "runner/init/moving_number.h"
#include "runner/openapi/marker_places.h"
#include "runner/openapi/render.h"

#include <stdlib.h>
#include <string.h>

/*
 * A marker that two bodies and two places do not bring to light is looked for only near its route.
 */
enum { MOST_ACCEPTED_SAMPLES = 2, MOST_WIDE_SEARCHES = 2 };

/* A candidate with its marker in place, and where that is read back. It owns its JSON. */
struct marked {
    struct candidate candidate;
    json_t *marker_kind; /* NULL for text */
    json_t *effect;      /* NULL if there is not even a guess */
};

/* The search for one write. */
struct search {
    struct api_client *client;
    struct parents parents;
    struct list reads; /* of struct read_back */
    size_t places_tried;
    struct marked found;
    enum sighting best;   /* of any marker so far */
    const char *shown_by; /* the path of the GET that gave it */
    bool has_sent_marker;
    bool is_deferred;     /* it is answered with 202 */
    struct error refusal; /* of the first marker that the server did not take; or empty */
};

static struct key_place first_key_place(const struct api *api,
                                        const struct api_operation *operation)
{
    struct api_request request;
    struct key_place place = {0};
    if (api_request_init(&request, api, operation))
        place = key_places_find(request.samples.items[0], NULL).each[0];
    api_request_release(&request);
    return place;
}

bool api_operation_may_write(const struct api *api, const struct api_operation *operation)
{
    if (text_has_word("PUT DELETE", operation->method))
        return first_key_place(api, operation).is_declared;
    return text_has_word("POST PATCH", operation->method);
}

const char *api_operation_key_header(const struct api *api, const struct api_operation *operation)
{
    struct key_place place = first_key_place(api, operation);
    return place.is_declared ? text_intern(key_place_header(&place)) : NULL;
}

static void marked_release(struct marked *marked)
{
    json_decref(marked->candidate.parts);
    json_decref(marked->marker_kind);
    json_decref(marked->effect);
    *marked = (struct marked){0};
}

/* `place` may be NULL. */
static struct marked marked_new(const struct candidate *candidate, const struct marker_place *place)
{
    struct marked marked = {*candidate, place ? json_incref(place->kind) : NULL, NULL};
    marked.candidate.parts = json_deep_copy(candidate->parts);
    if (place)
        json_put_at(marked.candidate.parts, place->slot->pointer, json_deep_copy(place->template));
    return marked;
}

static struct marker_places places_in(const struct candidate *candidate)
{
    json_auto_t *parts = json_deep_copy(candidate->parts);
    key_place_fill(&candidate->key, parts, "{{key}}");
    return marker_places_find(candidate->sample, parts);
}

static json_t *new_marker(struct search *search, const struct marked *marked)
{
    return marker_roll(&search->client->rng, marked->marker_kind);
}

static bool send_marker(struct search *search, const struct marked *marked, json_t *marker)
{
    struct error said;
    json_object_set(search->parents.values, "marker", marker);
    client_begin_operation(search->client, search->parents.values);
    int status = client_send(search->client, &marked->candidate, search->parents.values, &said);
    search->is_deferred |= status == 202;
    if (status / 100 != 2 && !*search->refusal.text)
        search->refusal = said;
    return status / 100 == 2;
}

/* The same marker goes out twice under different keys, to show that a duplicate could be seen. */
static bool try_place(struct search *search, struct marked *marked, const char *member)
{
    json_auto_t *never = new_marker(search, marked);
    json_auto_t *once = new_marker(search, marked);
    json_auto_t *twice = new_marker(search, marked);
    if (!send_marker(search, marked, once) || !send_marker(search, marked, twice) ||
        !send_marker(search, marked, twice))
        return false;
    search->has_sent_marker = true;
    bool is_wide = search->places_tried++ < MOST_WIDE_SEARCHES;
    struct evidence evidence = {never, once, twice, member};
    list_foreach (struct read_back, read, &search->reads) {
        if (marked->effect || !(is_wide || read->is_related))
            break;
        enum sighting seen = read_back_look(&search->parents, read, &evidence, &marked->effect);
        search->shown_by = seen > search->best ? read->request.operation->path : search->shown_by;
        search->best = seen > search->best ? seen : search->best;
    }
    return marked->effect != NULL;
}

static bool try_markers(struct search *search, const struct candidate *candidate)
{
    struct marker_places places = places_in(candidate);
    for (size_t i = 0; i < places.count && !search->found.effect; i++) {
        search->found = marked_new(candidate, &places.each[i]);
        if (!try_place(search, &search->found, places.each[i].slot->name))
            marked_release(&search->found);
    }
    marker_places_release(&places);
    return search->found.effect != NULL;
}

static bool try_numbers_with(struct search *search, const struct candidate *candidate,
                             const struct marker_place *place)
{
    search->found = marked_new(candidate, place);
    json_object_set_new(search->parents.values, "marker", new_marker(search, &search->found));
    list_foreach (struct read_back, read, &search->reads)
        if (read->is_related && !search->found.effect)
            search->found.effect =
                moving_number_find(&search->parents, &search->found.candidate, read);
    if (!search->found.effect)
        marked_release(&search->found);
    return search->found.effect != NULL;
}

/* A marker of text still makes two requests differ. A number might be what moves the balance. */
static bool try_numbers(struct search *search, const struct candidate *candidate)
{
    struct marker_places places = places_in(candidate);
    const struct marker_place *text = NULL;
    for (size_t i = 0; i < places.count && !text; i++)
        text = places.each[i].kind ? NULL : &places.each[i];
    bool is_found = (text && try_numbers_with(search, candidate, text)) ||
                    try_numbers_with(search, candidate, NULL);
    marker_places_release(&places);
    return is_found;
}

static void list_reads(struct search *search, const struct api_operation *operation)
{
    read_backs_release(&search->reads);
    read_backs_list(&search->parents, operation, &search->reads);
}

/* For a write that is to be finished by hand: the likeliest place, and the likeliest GET. */
static void guess(struct search *search, const struct candidate *candidate)
{
    struct marker_places places = places_in(candidate);
    search->found = marked_new(candidate, places.count ? &places.each[0] : NULL);
    marker_places_release(&places);
    list_reads(search, candidate->request->operation);
    const struct read_back *first = search->reads.count ? search->reads.items[0] : NULL;
    search->found.effect =
        first && first->is_related ? read_back_render(search->client, first) : NULL;
}

/* How much the effect shows of the present marker, or its number, as text. The caller frees. */
static char *reading_of(struct search *search)
{
    const json_t *effect = search->found.effect;
    const json_t *marker = json_object_get(search->parents.values, "marker");
    if (!member_text(effect, "number"))
        return text_format("%ld", read_back_count(&search->parents, effect, marker));
    json_auto_t *values = client_values(search->client, search->parents.values);
    return sandbox_read(search->client->sandbox, effect, values);
}

static bool is_key_heeded(struct search *search, const struct key_place *place)
{
    struct candidate candidate = search->found.candidate;
    json_t *values = search->parents.values;
    candidate.key = *place;
    json_object_set_new(values, "marker", new_marker(search, &search->found));
    if (!client_send_anew(search->client, &candidate, values, NULL))
        return false;
    char *before = reading_of(search);
    /* Only the key stays the same, or a unique member might be what stops the second write. */
    json_object_set_new(values, "op.uuid", rng_uuid(&search->client->rng));
    client_send(search->client, &candidate, values, NULL);
    char *after = reading_of(search);
    bool is_heeded = text_is(before, after);
    free(before);
    free(after);
    return is_heeded;
}

/*
 * If the server heeds none of the places, the first that it accepts stays, and a check will fail.
 */
static bool choose_key_place(struct search *search)
{
    struct candidate *candidate = &search->found.candidate;
    struct key_places places = key_places_find(candidate->sample, search->client->usual_key_header);
    for (size_t i = 0; i < places.count; i++) {
        if (is_key_heeded(search, &places.each[i])) {
            candidate->key = places.each[i];
            return true;
        }
    }
    return false;
}

static json_t *render_write(const struct search *search, const struct candidate *candidate,
                            json_t **key)
{
    json_auto_t *parts = json_deep_copy(candidate->parts);
    *key = key_place_setting(&candidate->key, candidate->request->body_kind, parts);
    return render_request(candidate->request, parts, search->client->base);
}

/* The write's `refused`, as a new object: the body less a required member. NULL if it is taken. */
static json_t *find_refused(struct search *search)
{
    struct candidate broken = search->found.candidate;
    const struct slot *left_out = NULL;
    list_foreach (const struct slot, slot, &broken.sample->slots)
        if (slot->is_required && text_starts(slot->pointer, "/body/") &&
            !text_is(slot->pointer, broken.key.pointer) &&
            (!left_out || template_uses(json_at(broken.parts, left_out->pointer), "marker")))
            left_out = slot;
    enum body_kind kind = broken.request->body_kind;
    if (!left_out || (kind != BODY_JSON && kind != BODY_FORM))
        return NULL;
    json_auto_t *parts = broken.parts = json_deep_copy(broken.parts);
    json_remove_at(parts, left_out->pointer);
    client_begin_operation(search->client, search->parents.values);
    int status = client_send(search->client, &broken, search->parents.values, NULL);
    json_auto_t *key = NULL;
    json_auto_t *call = render_write(search, &broken, &key);
    const char *body = kind == BODY_JSON ? "json" : "form";
    return status == 400 || status == 422 ? json_pack("{sO}", body, json_object_get(call, body))
                                          : NULL;
}

static json_t *settings_of(struct search *search, json_t *refused)
{
    json_t *key = NULL;
    json_t *write = render_write(search, &search->found.candidate, &key);
    json_object_set_new(write, "key", key);
    json_object_set(write, "marker", search->found.marker_kind);
    json_object_set(write, "effects", search->found.effect);
    json_object_set_new(write, "refused", refused);
    json_t *before = parents_calls_for(&search->parents, write);
    json_t *settings = json_pack("{sO*}", "before", json_array_size(before) ? before : NULL);
    json_object_update_new(settings, write);
    json_decref(before);
    return settings;
}

static void explain_unseen(const struct search *search, struct api_write *write)
{
    struct error why;
    if (search->best == SIGHTING_LATEST)
        error_set(&why, "each write replaces the last in GET %s", search->shown_by);
    else if (search->best == SIGHTING_MERGED)
        error_set(&why, "the same write under a new key adds nothing to GET %s", search->shown_by);
    else if (search->has_sent_marker && search->is_deferred)
        error_set(&why, "it is answered with 202, and no GET shows its marker yet: give it "
                        "`effects` and the target `settle`");
    else if (search->has_sent_marker)
        error_set(&why, "it succeeds, but no GET shows its marker: give it `effects`");
    else if (*search->refusal.text)
        error_set(&why, "it succeeds, but not with a marker that is sent twice: %s",
                  search->refusal.text);
    else
        error_set(&why, "it succeeds, but has no member that takes a marker, and moves no number");
    api_write_set_state(
        write, search->best == SIGHTING_LATEST ? WRITE_OVERWRITES : WRITE_UNFINISHED, why.text);
}

/* The first variable among the parts that is not exported, or NULL. */
static const char *unset_variable(const struct api_client *client, const json_t *parts)
{
    const char *name;
    json_t *unused;
    json_object_foreach (client->security.variables, name, unused) {
        char *placeholder = text_format("env.%s", name);
        bool is_used = template_uses(parts, placeholder);
        free(placeholder);
        if (is_used && !getenv(name))
            return name;
    }
    return NULL;
}

static void explain_refusal(const struct search *search, const struct acceptance *acceptance,
                            struct api_write *write)
{
    struct error why = acceptance->why;
    bool wants_credential = acceptance->status == 401 || acceptance->status == 403;
    const char *unset = unset_variable(search->client, acceptance->candidate.parts);
    if (wants_credential && unset)
        error_set(&why, "%s is not exported, and %s", unset, why.text);
    else if (!wants_credential && *search->parents.lack.text && !acceptance->was_taken_once)
        error_set(&why, "%s. %s", why.text, search->parents.lack.text);
    api_write_set_state(write, WRITE_UNFINISHED, why.text);
}

static void try_request(struct search *search, const struct api_request *request,
                        struct api_write *write)
{
    struct acceptance acceptance = {&search->parents, request, .next_sample = 0};
    struct marked first = {0};
    for (int taken = 0; taken < MOST_ACCEPTED_SAMPLES && acceptance_next(&acceptance); taken++) {
        if (!taken)
            first = marked_new(&acceptance.candidate, NULL);
        list_reads(search, request->operation);
        if (search->client->sandbox && try_markers(search, &acceptance.candidate))
            break;
    }
    bool is_accepted = first.candidate.parts != NULL;
    json_t *refused = NULL;
    if (search->found.effect ||
        (is_accepted && search->client->sandbox && try_numbers(search, &first.candidate))) {
        write->heeds_key = choose_key_place(search);
        refused = find_refused(search);
        api_write_set_state(write, WRITE_WORKS, NULL);
    } else {
        guess(search, is_accepted ? &first.candidate : &acceptance.candidate);
        if (!is_accepted)
            explain_refusal(search, &acceptance, write);
        else if (search->client->sandbox)
            explain_unseen(search, write);
    }
    write->declares_key = search->found.candidate.key.is_declared;
    write->settings = settings_of(search, refused);
    if (write->state == WRITE_UNTRIED && !template_uses(write->settings, "marker"))
        api_write_set_state(write, WRITE_UNFINISHED, "it has no member that takes a marker");
    else if (write->state == WRITE_UNTRIED && !search->found.effect)
        api_write_set_state(write, WRITE_UNFINISHED, "no GET is near it: give it `effects`");
    marked_release(&first);
    acceptance_release(&acceptance);
}

void api_write_draft(struct api_write *write, struct api_client *client)
{
    json_decref(write->settings);
    write->settings = NULL;
    write->declares_key = write->heeds_key = false;
    api_write_set_state(write, WRITE_UNTRIED, NULL);
    struct search search = {.client = client};
    parents_init(&search.parents, client);
    struct api_request request;
    if (api_request_init(&request, client->api, write->operation)) {
        try_request(&search, &request, write);
    } else {
        struct error why;
        api_request_explain(&request, client->api, &why);
        api_write_set_state(write, WRITE_UNFINISHED, why.text);
    }
    marked_release(&search.found);
    read_backs_release(&search.reads);
    parents_release(&search.parents);
    api_request_release(&request);
}

void api_write_set_state(struct api_write *write, enum write_state state, const char *reason)
{
    free(write->reason);
    write->state = state;
    write->reason = reason ? text_format("%.*s", (int)strcspn(reason, "\n"), reason) : NULL;
}

bool api_write_is_in_target(const struct api_write *write)
{
    return write->state < WRITE_UNFINISHED;
}

void api_write_free(void *pointer)
{
    struct api_write *write = pointer;
    json_decref(write->settings);
    free(write->reason);
    free(write);
}
