#include "harness/explorer/moves.h"

#include "harness/base/json.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    enum verb verb;
    const char *value; /* NULL for the attempt's name */
} lines[MOVE_END] = {
    [MOVE_SEND] = {VERB_SEND, NULL},
    [MOVE_SEND_OTHER] = {VERB_SEND, NULL},
    [MOVE_RELEASE] = {VERB_RELEASE, NULL},
    [MOVE_FAIL] = {VERB_FAIL_STEP, NULL},
    [MOVE_LOSE] = {VERB_LOSE_REPLY, NULL},
    [MOVE_KILL] = {VERB_CRASH, NULL},
    [MOVE_HANG_UP] = {VERB_HANG_UP, NULL},
    [MOVE_PASS_LEASE] = {VERB_CLOCK, "past-lease"},
    [MOVE_PASS_RETENTION] = {VERB_CLOCK, "past-retention"},
    [MOVE_RESTART] = {VERB_RESTART, "all"},
};

static enum deviation_kind deviation_made_by(const struct move *move)
{
    switch (move->kind) {
    case MOVE_SEND_OTHER:
        return DEVIATION_OTHER_REQUEST;
    case MOVE_FAIL:
        return text_is(move[-1].until.name, THE_ANSWER) ? DEVIATION_BREAK : DEVIATION_FAIL;
    case MOVE_LOSE:
        return DEVIATION_LOSE;
    case MOVE_KILL:
        return DEVIATION_KILL;
    case MOVE_HANG_UP:
        return DEVIATION_HANG_UP;
    case MOVE_PASS_RETENTION:
        return DEVIATION_EXPIRY;
    case MOVE_RESTART:
        return DEVIATION_RESTART;
    default:
        return DEVIATION_KINDS;
    }
}

size_t moves_list_deviations(const struct moves *moves, enum deviation_kind kinds[2 * MOST_MOVES])
{
    size_t count = 0;
    for (const struct move *move = moves->each, *end = move + moves->count; move < end; move++) {
        if (deviation_made_by(move) != DEVIATION_KINDS)
            kinds[count++] = deviation_made_by(move);
        bool is_last = move + 1 == end;
        bool is_struck = !is_last && move_has_attempt(move[1]) && move[1].attempt == move->attempt;
        if (move->until.name && !is_struck)
            kinds[count++] =
                !is_last && move[1].kind == MOVE_PASS_LEASE ? DEVIATION_FREEZE : DEVIATION_SWITCH;
    }
    return count;
}

json_t *move_to_line(struct move move)
{
    const char name[] = {(char)('A' + move.attempt), '\0'};
    const char *value = lines[move.kind].value;
    json_t *line = json_pack("{ss}", verb_name(lines[move.kind].verb), value ? value : name);
    if (move.kind == MOVE_SEND_OTHER)
        json_object_set_new(line, "request", json_string("other"));
    if (move_is_turn(move))
        json_object_set_new(line, "until", json_string(move.until.name ? move.until.name : "end"));
    if (move.until.nth > 1)
        json_object_set_new(line, "nth", json_integer(move.until.nth));
    if (move.until.after_writes)
        json_object_set_new(line, "after_writes", json_integer(move.until.after_writes));
    return line;
}

json_t *moves_to_case(const struct moves *moves)
{
    json_t *steps = json_array();
    int names[MOST_ATTEMPTS] = {0};
    int sent = 0;
    for (size_t i = 0; i < moves->count; i++) {
        struct move move = moves->each[i];
        if (move.kind <= MOVE_SEND_OTHER)
            names[move.attempt] = sent++;
        move.attempt = names[move.attempt];
        json_array_append_new(steps, move_to_line(move));
    }
    return json_pack("{so}", "steps", steps);
}

/* A JSON value is also a YAML one, so any text can be written that way. */
static void add_value(struct buffer *text, const json_t *value)
{
    const char *word = json_string_value(value);
    bool is_plain = word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz-")];
    bool is_name = word && strlen(word) == 1 && !strchr("YN", *word);
    char *quoted = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    buffer_printf(text, "%s", is_plain || is_name ? word : quoted);
    free(quoted);
}

static void add_setting(struct buffer *text, const char *name, const char *sentence)
{
    json_t *value = json_from_text(sentence);
    buffer_printf(text, "%s: ", name);
    add_value(text, value);
    buffer_printf(text, "\n");
    json_decref(value);
}

char *moves_to_file(const struct moves *moves, const char *title, const char *why)
{
    struct buffer text = {0};
    buffer_printf(&text, "# Found by `idemrig explore`. The safety rules judge it.\n");
    add_setting(&text, "title", title);
    add_setting(&text, "why", why);
    add_setting(&text, "fix",
                "make each change to a key one atomic step that restates what the request believes "
                "about the key");
    buffer_printf(&text, "after: replay\nsteps:\n");
    json_t *block = moves_to_case(moves);
    size_t i;
    json_t *line, *value;
    json_array_foreach (json_object_get(block, "steps"), i, line) {
        const char *before = "  - {", *option;
        json_object_foreach (line, option, value) {
            buffer_printf(&text, "%s%s: ", before, option);
            add_value(&text, value);
            before = ", ";
        }
        buffer_printf(&text, "}\n");
    }
    json_decref(block);
    return buffer_take(&text);
}
