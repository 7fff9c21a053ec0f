#include "runner/openapi/pattern.h"

#include "harness/base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST = 1024, DEEPEST = 32 };

struct generator {
    const char *at;
    size_t lacking; /* characters to add by repeating parts more often than they must be */
    bool has_failed;
};

/*
 * The characters to take from a class, the most ordinary first. 0 is late: few ids start with it.
 */
static const char preferred[] = "aA1bcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSTUVWXYZ234567890"
                                "-_.+/:@ !#$%&'()*,;<=>?[]^`|~\"\\{}";

static void add_alternatives(struct generator *generator, struct buffer *out, int depth);

/* One member of a class: a character, or else a class such as \d, by its letter. */
struct member {
    int character;
    char class;
};

static struct member take_member(struct generator *generator)
{
    unsigned char first = (unsigned char)*generator->at++;
    if (first != '\\' || !*generator->at)
        return (struct member){.character = first};
    char letter = *generator->at++;
    if ((letter == 'p' || letter == 'P') && *generator->at == '{') {
        bool is_number = generator->at[1] == 'N';
        generator->at += strcspn(generator->at, "}");
        generator->at += *generator->at != '\0';
        return (struct member){.class = is_number == (letter == 'p') ? 'd' : 'w'};
    }
    if (strchr("dDwWsS", letter))
        return (struct member){.class = letter};
    size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : 0;
    if (!digits || strspn(generator->at, "0123456789abcdefABCDEF") < digits)
        return (struct member){.character = strchr("nrt", letter) ? '\t' : (unsigned char)letter};
    char code[5] = {0};
    memcpy(code, generator->at, digits);
    generator->at += digits;
    return (struct member){.character = (int)strtol(code, NULL, 16)};
}

static bool class_holds(char class, int character)
{
    int kind = tolower(class);
    bool holds = kind == 'd'   ? isdigit(character)
                 : kind == 'w' ? isalnum(character) || character == '_'
                               : isspace(character);
    return holds == (kind == class);
}

/* Marks those of `preferred` that lie from `low` to `high`. */
static void mark_members(bool marks[], struct member low, struct member high)
{
    for (size_t i = 0; preferred[i]; i++)
        marks[i] |= low.class ? class_holds(low.class, preferred[i])
                              : preferred[i] >= low.character && preferred[i] <= high.character;
}

static void add_marked(struct generator *generator, struct buffer *out, const bool marks[],
                       bool is_negated)
{
    size_t i = 0;
    while (preferred[i] && marks[i] == is_negated)
        i++;
    generator->has_failed |= !preferred[i];
    buffer_add(out, &preferred[i], 1);
}

static void add_class(struct generator *generator, struct buffer *out)
{
    bool marks[sizeof preferred] = {0};
    bool is_negated = *generator->at == '^';
    generator->at += is_negated;
    while (*generator->at && *generator->at != ']') {
        struct member low = take_member(generator);
        bool is_range =
            !low.class && *generator->at == '-' && generator->at[1] && generator->at[1] != ']';
        generator->at += is_range;
        mark_members(marks, low, is_range ? take_member(generator) : low);
    }
    generator->has_failed |= !*generator->at;
    generator->at += *generator->at != '\0';
    add_marked(generator, out, marks, is_negated);
}

static void add_group(struct generator *generator, struct buffer *out, int depth)
{
    const char *at = generator->at;
    bool looks_around = text_starts(at, "?=") || text_starts(at, "?!") || text_starts(at, "?<=") ||
                        text_starts(at, "?<!");
    if (looks_around)
        generator->at += at[1] == '<' ? 3 : 2;
    else if (*at == '?') /* (?:, a name or flags */
        generator->at += strcspn(at, ":>)") + (strpbrk(at, ":>)") && *strpbrk(at, ":>)") != ')');
    struct buffer unused = {0};
    size_t lacking = generator->lacking;
    add_alternatives(generator, looks_around ? &unused : out, depth + 1);
    generator->lacking = looks_around ? lacking : generator->lacking;
    buffer_release(&unused);
    generator->has_failed |= *generator->at != ')';
    generator->at += *generator->at != '\0';
}

static void add_atom(struct generator *generator, struct buffer *out, int depth)
{
    const char *start = generator->at;
    if (*start == '\\' && start[1] && strchr("bBAZz", start[1])) {
        generator->at += 2;
    } else if (*start == '\\') {
        bool marks[sizeof preferred] = {0};
        struct member member = take_member(generator);
        mark_members(marks, member, member);
        add_marked(generator, out, marks, false);
    } else if (generator->at++, *start == '[') {
        add_class(generator, out);
    } else if (*start == '(') {
        add_group(generator, out, depth);
    } else if (*start == '.') {
        buffer_add(out, preferred, 1);
    } else if (*start != '^' && *start != '$') {
        while (((unsigned char)*generator->at & 0xC0) == 0x80)
            generator->at++;
        buffer_add(out, start, (size_t)(generator->at - start));
    }
}

static void take_quantifier(struct generator *generator, size_t *least, size_t *most)
{
    const char *at = generator->at;
    *least = *most = 1;
    if (*at == '{' && isdigit((unsigned char)at[1])) {
        char *end;
        *least = *most = strtoul(at + 1, &end, 10);
        if (*end == ',')
            *most = *++end == '}' ? SIZE_MAX : strtoul(end, &end, 10);
        generator->at = end + (*end == '}');
    } else if (*at && strchr("*+?", *at)) {
        *least = *at == '+';
        *most = *at == '?' ? 1 : SIZE_MAX;
        generator->at++;
    }
    generator->at += generator->at != at && *generator->at == '?';
}

static void add_sequence(struct generator *generator, struct buffer *out, int depth)
{
    while (*generator->at && !strchr("|)", *generator->at) && !generator->has_failed) {
        struct buffer atom = {0};
        size_t lacking = generator->lacking;
        size_t least, most;
        add_atom(generator, &atom, depth);
        take_quantifier(generator, &least, &most);
        if (!least) /* what a group has grown by counts only once it is used */
            generator->lacking = lacking;
        for (size_t i = 0; atom.size && i < most && (i < least || generator->lacking); i++) {
            buffer_add(out, atom.data, atom.size);
            if (i >= least)
                generator->lacking -=
                    atom.size < generator->lacking ? atom.size : generator->lacking;
            if ((generator->has_failed |= out->size > LONGEST))
                break;
        }
        buffer_release(&atom);
    }
}

static void add_alternatives(struct generator *generator, struct buffer *out, int depth)
{
    generator->has_failed |= depth > DEEPEST;
    add_sequence(generator, out, depth);
    size_t lacking = generator->lacking;
    while (*generator->at == '|' && !generator->has_failed) {
        struct buffer unused = {0};
        generator->at++;
        add_sequence(generator, &unused, depth);
        buffer_release(&unused);
    }
    generator->lacking = lacking;
}

static bool generate(const char *pattern, size_t lacking, struct buffer *out)
{
    struct generator generator = {pattern, lacking, .has_failed = strlen(pattern) > 4 * LONGEST};
    add_alternatives(&generator, out, 0);
    return !generator.has_failed && !*generator.at;
}

char *pattern_sample(const char *pattern, size_t least_length)
{
    struct buffer text = {0};
    bool ok = generate(pattern, 0, &text);
    if (ok && text.size < least_length) {
        size_t lacking = least_length - text.size;
        buffer_release(&text);
        ok = generate(pattern, lacking, &text);
    }
    if (ok)
        return buffer_take(&text);
    buffer_release(&text);
    return NULL;
}
