#include "runner/openapi/nouns.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_WORD = 32 };

static bool drop_ending(struct noun *noun, const char *ending, const char *replacement)
{
    size_t size = strlen(noun->text);
    if (size <= strlen(ending) || !text_is(noun->text + size - strlen(ending), ending))
        return false;
    memcpy(noun->text + size - strlen(ending), replacement, strlen(replacement) + 1);
    return true;
}

static struct noun noun_of(const char *text, size_t size)
{
    struct noun noun = {""};
    for (size_t i = 0, kept = 0; i < size && kept + 1 < sizeof noun.text; i++)
        if (isalpha((unsigned char)text[i]))
            noun.text[kept++] = (char)tolower((unsigned char)text[i]);
    static const char *const endings[][2] = {{"ies", "y"},   {"sses", "ss"}, {"ches", "ch"},
                                             {"shes", "sh"}, {"xes", "x"},   {"ss", "ss"},
                                             {"s", ""}};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (drop_ending(&noun, endings[i][0], endings[i][1]))
            break;
    return noun;
}

struct noun noun_of_route(const char *route)
{
    struct noun noun = {""};
    for (const char *at = route; *at; at += strcspn(at, "/")) {
        at++;
        if (*at != '{')
            noun = noun_of(at, strcspn(at, "/"));
    }
    return noun;
}

struct noun noun_of_member(const char *name)
{
    size_t ending = name_ends_in(name, "id")     ? 2
                    : name_ends_in(name, "ids")  ? 3
                    : name_ends_in(name, "uuid") ? 4
                                                 : 0;
    return noun_of(name, strlen(name) - ending);
}

bool nouns_match(struct noun one, struct noun other)
{
    return *one.text && text_is(one.text, other.text);
}

bool names_match(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += strspn(one, "_-$[]. ");
        other += strspn(other, "_-$[]. ");
        if (!*one || tolower((unsigned char)*one) != tolower((unsigned char)*other))
            return !*one && !*other;
    }
}

bool name_ends_in(const char *name, const char *words)
{
    const char *end = name + strlen(name);
    const char *start = end;
    while (start > name && isalnum((unsigned char)start[-1]) && end - start < LONGEST_WORD &&
           !(isupper((unsigned char)*start) && islower((unsigned char)start[-1])))
        start--;
    char word[LONGEST_WORD + 1] = {0};
    for (size_t i = 0; start + i < end; i++)
        word[i] = (char)tolower((unsigned char)start[i]);
    return *word && text_has_word(words, word);
}

bool name_holds_free_text(const char *name)
{
    static const char *const signs[] = {"text",      "note",     "description", "title",
                                        "memo",      "name",     "comment",     "message",
                                        "reference", "metadata", "reason",      "label"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strcasestr(name, signs[i]))
            return true;
    return false;
}
