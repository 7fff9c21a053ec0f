#include "mutants/language.h"

#include "harness/base/text.h"

#include <string.h>

static const struct {
    const char *name, *endings;
} languages[LANGUAGE_COUNT] = {
    [LANGUAGE_UNKNOWN] = {"unknown", ""},
    [LANGUAGE_C] = {"C", ".c"},
    [LANGUAGE_PYTHON] = {"Python", ".py"},
    [LANGUAGE_JAVASCRIPT] = {"JavaScript", ".js .mjs .cjs .jsx"},
    [LANGUAGE_TYPESCRIPT] = {"TypeScript", ".ts .mts .cts"},
    [LANGUAGE_TSX] = {"TSX", ".tsx"},
    [LANGUAGE_GO] = {"Go", ".go"},
    [LANGUAGE_JAVA] = {"Java", ".java"},
    [LANGUAGE_RUBY] = {"Ruby", ".rb .ru"},
    [LANGUAGE_PHP] = {"PHP", ".php"},
};

enum language language_of(const char *file_name)
{
    const char *ending = strrchr(file_name, '.');
    for (int language = LANGUAGE_C; ending && language < LANGUAGE_COUNT; language++)
        if (!strchr(ending, ' ') && text_has_word(languages[language].endings, ending))
            return language;
    return LANGUAGE_UNKNOWN;
}

const char *language_name(enum language language)
{
    return languages[language].name;
}

const char *language_endings(enum language language)
{
    return languages[language].endings;
}
