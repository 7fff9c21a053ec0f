#include "harness/judge/evidence.h"

#include "harness/base/json.h"

static const char *const names[FACETS] = {
    [FACET_SYMPTOM] = "symptom", [FACET_ABOUT] = "about", [FACET_CALL] = "call",
    [FACET_WANTED] = "wanted",   [FACET_GOT] = "got",     [FACET_BY] = "by",
    [FACET_OWN] = "own",         [FACET_RIVAL] = "rival", [FACET_EARLIER] = "earlier",
    [FACET_DIFFERS] = "differs", [FACET_AFTER] = "after", [FACET_AT] = "at",
    [FACET_CLOCK] = "clock",
};

const char *facet_name(enum facet facet)
{
    return names[facet];
}

void words_add(json_t *object, const char *name, const char *word)
{
    if (!word || json_has_text(json_object_get(object, name), word))
        return;
    if (!json_object_get(object, name))
        json_object_set_new(object, name, json_array());
    json_array_append_new(json_object_get(object, name), json_from_text(word));
}

void evidence_add(json_t *evidence, enum facet facet, const char *word)
{
    words_add(evidence, names[facet], word);
}

void evidence_clear(json_t *evidence, enum facet facet)
{
    json_object_del(evidence, names[facet]);
}
