/*
 * A recipe, a NUL and a value: a real shell prints a value just where it prints a plain word. The
 * input never reaches the shell. It picks among harmless pieces, and characters that cannot name a
 * program or a file.
 */
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "tests/fuzz/fuzzers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_WORD "Q"
#define VALUE_CHARACTERS "x '\"\\$`(){}#;~\n\t="

enum { MOST_PIECES = 24, LONGEST_VALUE = 12 };
enum place { BARE, SINGLE, DOUBLE };

/* Parts of one word, each for a place. One with an `end` leads into another place until then. */
static const struct piece {
    char letter;
    enum place place;
    const char *text;
    enum place inside;
    const char *end;
} pieces[] = {
    {'v', BARE, "{{v}}", 0, NULL},
    {'v', SINGLE, "{{v}}", 0, NULL},
    {'v', DOUBLE, "{{v}}", 0, NULL},
    {'s', BARE, "'", SINGLE, "'"},
    {'d', BARE, "\"", DOUBLE, "\""},
    {'c', DOUBLE, "$(printf %s .", BARE, ".)"},
    {'k', DOUBLE, "$(case . in .) printf %s .", BARE, ".;; esac)"},
    {'p', DOUBLE, "$( (printf %s .", BARE, ".) )"},
    {'r', DOUBLE, "$( (:)# it's \"\nprintf %s .", BARE, ".)"},
    {'m', DOUBLE, "$(: # it's )\nprintf %s .", BARE, ".)"},
    {'b', BARE, "`printf '.'`", 0, NULL},
    {'b', DOUBLE, "`printf \".\"`", 0, NULL},
    {'a', BARE, "$((1+(2)))", 0, NULL},
    {'a', DOUBLE, "$((1<<2))", 0, NULL},
    {'e', BARE, "$e{{v}}", 0, NULL},
    {'e', DOUBLE, "$e{{v}}", 0, NULL},
    {'f', BARE, "${e:-'}'}", 0, NULL},
    {'f', DOUBLE, "${e:-'}", 0, NULL},
    {'$', BARE, "${{v}}", 0, NULL},
    {'$', DOUBLE, "${{v}}", 0, NULL},
    {'i', BARE, "$$", 0, NULL},
    {'i', DOUBLE, "$$", 0, NULL},
    {'q', BARE, "\\'", 0, NULL},
    {'q', SINGLE, "\"", 0, NULL},
    {'q', DOUBLE, "'", 0, NULL},
    {'l', BARE, "\\ ", 0, NULL},
    {'l', SINGLE, "\\", 0, NULL},
    {'l', DOUBLE, "\\\"", 0, NULL},
    {'h', BARE, "#", 0, NULL},
    {'h', DOUBLE, " #", 0, NULL},
    {'n', BARE, "\\\n", 0, NULL},
    {'n', SINGLE, "\n", 0, NULL},
    {'n', DOUBLE, "\n", 0, NULL},
    {'o', SINGLE, "$(", 0, NULL},
    {'o', DOUBLE, "\\$(", 0, NULL},
    {'z', DOUBLE, ")", 0, NULL},
};

/* Follows the recipe up to a full stop, which leaves the place. */
static void add_pieces(struct buffer *template, const char **recipe, enum place place)
{
    for (char letter; (letter = **recipe) && *(*recipe)++ != '.';) {
        for (const struct piece *piece = pieces; piece < pieces + COUNT_OF(pieces); piece++) {
            if (piece->letter != letter || piece->place != place)
                continue;
            buffer_printf(template, "%s", piece->text);
            if (piece->end) {
                add_pieces(template, recipe, piece->inside);
                buffer_printf(template, "%s", piece->end);
            }
        }
    }
}

/* NULL if the value is refused there. The caller frees. */
static char *fill(const char *template, const char *value)
{
    struct error error;
    json_t *values = json_pack("{ss}", "v", value);
    char *command = template_fill(template, values, LANDS_SHELL, &error);
    json_decref(values);
    return command;
}

/* Both commands run in one shell, so that $$ is the same. */
static void compare_outputs(const char *plain, const char *command, const char *value)
{
    char *script = text_format("PATH=/dev/null e=; set -f\n%s\nprintf '\\0'\n%s", plain, command);
    FILE *shell = must(popen(script, "r"));
    char printed[4096] = {0};
    /* libFuzzer's alarm can cut a read short. */
    for (size_t size = 0; !feof(shell) && size < sizeof printed - 2;)
        size += fread(printed + size, 1, sizeof printed - 2 - size, shell);
    REQUIRE(pclose(shell) == 0);
    struct buffer expected = {0};
    for (const char *at = printed; *at; at++) {
        bool is_word = *at == *PLAIN_WORD;
        buffer_add(&expected, is_word ? value : at, is_word ? strlen(value) : 1);
    }
    REQUIRE(text_is(buffer_text(&expected), printed + strlen(printed) + 1));
    buffer_release(&expected);
    free(script);
}

void fuzz_shell(const struct buffer *input)
{
    char value[LONGEST_VALUE + 1] = {0};
    size_t size = 0;
    for (const char *at = fuzz_second_text(input); *at && size < LONGEST_VALUE; at++)
        if (strchr(VALUE_CHARACTERS, *at))
            value[size++] = *at;

    char *recipe = must(strndup(buffer_text(input), MOST_PIECES));
    struct buffer template = {0};
    buffer_printf(&template, "printf '[%%s]' .");
    add_pieces(&template, &(const char *){recipe}, BARE);
    char *plain = fill(template.data, PLAIN_WORD);
    char *command = fill(template.data, value);
    REQUIRE(command || strchr(recipe, 'k'));
    if (plain && command)
        compare_outputs(plain, command, value);
    free(command);
    free(plain);
    buffer_release(&template);
    free(recipe);
}
