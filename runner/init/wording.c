#include "runner/init/wording.h"

#include "harness/base/json.h"
#include "harness/judge/meaning.h"

#include <stdlib.h>
#include <string.h>

/* The first two are those of the default profile. */
enum { USUAL_IN_FLIGHT = 409, USUAL_REUSED = 422, UNAVAILABLE = 503 };
enum { SHORTEST_PHRASE = 4, LONGEST_PHRASE = 60 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"

json_t *wording_probe(const json_t *draft)
{
    json_t *probe = json_deep_copy(draft);
    json_put_at(probe, "/answers/in_flight", json_array());
    json_put_at(probe, "/answers/reused", json_array());
    /* With these stated, no time goes into finding them. */
    json_object_update_new(probe, json_pack("{ssss}", "lease", "1s", "retention", "1h"));
    return probe;
}

void wording_add_success(json_t *draft, int status)
{
    if (!json_at(draft, "/answers/success"))
        json_put_at(draft, "/answers/success", json_pack("{s[s]}", "status", "2xx"));
    json_array_append_new(json_at(draft, "/answers/success/status"), json_integer(status));
}

json_t *wording_scenarios(void)
{
    return json_pack("[sss]", "replay", "reuse", "in-flight");
}

static int status_of(const json_t *answer)
{
    return (int)member_integer(answer, "status");
}

static const char *body_of(const json_t *answer)
{
    return member_text_or(answer, "body", "");
}

/* {POINTER: VALUE} for a member named `code` whose value `other` does not hold; or NULL. */
static json_t *find_code(json_t *value, const char *pointer, const char *other)
{
    const char *code = member_text(value, "code");
    if (code && *code && !code[strspn(code, LETTERS ".")] && !strstr(other, code))
        return json_pack("{s+s}", pointer, "/code", code);
    json_t *found = NULL;
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member) {
        char *below = pointer_join(pointer, name);
        found = found ? found : find_code(member, below, other);
        free(below);
    }
    return found;
}

/* 0 for a word with a digit in it, which may be part of a key, an id or a time. */
static size_t lasting_word_size(const char *text)
{
    size_t size = strspn(text, LETTERS);
    return size == strspn(text, LETTERS "0123456789") && size <= LONGEST_PHRASE ? size : 0;
}

static size_t phrase_size(const char *text)
{
    size_t size = lasting_word_size(text);
    for (size_t next; size && text[size] == ' ' && (next = lasting_word_size(text + size + 1)) &&
                      size + next < LONGEST_PHRASE;)
        size += 1 + next;
    return size;
}

/* The longest run of words that `other` lacks and that is no member's name or mask; or NULL. */
static json_t *find_phrase(const char *body, const char *other)
{
    const char *best = NULL;
    size_t longest = SHORTEST_PHRASE - 1;
    for (const char *at = body; *at;) {
        size_t size = phrase_size(at);
        if (size > longest && !text_starts(at + size, "\":") && at[size] != ']' &&
            !memmem(other, strlen(other), at, size)) {
            best = at;
            longest = size;
        }
        size = size ? size : strspn(at, LETTERS "0123456789");
        at += size ? size : 1;
    }
    return best ? json_stringn(best, longest) : NULL;
}

/* Adds a condition that the answer meets and `other`, which may be NULL, does not. */
static bool tell_apart(json_t *matcher, const json_t *answer, const json_t *other)
{
    json_auto_t *body = json_loads(body_of(answer), 0, NULL);
    bool waits = json_at(answer, "/headers/retry-after") && !json_at(other, "/headers/retry-after");
    return json_object_set_new(matcher, "equals", find_code(body, "", body_of(other))) == 0 ||
           json_object_set_new(matcher, "matches", find_phrase(body_of(answer), body_of(other))) ==
               0 ||
           (waits && json_object_set_new(matcher, "header", json_string("Retry-After")) == 0);
}

/* Whichever of two other answers has the same status, or NULL. */
static const json_t *find_rival(const json_t *answer, const json_t *one, const json_t *other)
{
    return status_of(one) == status_of(answer)     ? one
           : status_of(other) == status_of(answer) ? other
                                                   : NULL;
}

/* A 500 is a crash, and a 400 or a 503 means "in flight" only where its body says so. */
static json_t *match_in_flight(const json_t *answer, const json_t *reuse, const json_t *replay)
{
    int status = status_of(answer);
    if (status / 100 != 4 && status != UNAVAILABLE)
        return NULL;
    bool speaks_for_itself =
        status == USUAL_IN_FLIGHT || status == 423 || status == 425 || status == 429;
    const json_t *rival = find_rival(answer, reuse, replay);
    json_auto_t *matcher = json_pack("{si}", "status", status);
    bool is_clear = (speaks_for_itself && !rival) || tell_apart(matcher, answer, rival) ||
                    (speaks_for_itself && status != status_of(replay));
    return is_clear ? json_incref(matcher) : NULL;
}

/* `in_flight` is tried first, so if that asks for this status alone, nothing is left of it. */
static json_t *match_reused(const json_t *answer, const json_t *duplicate, const json_t *in_flight,
                            const json_t *replay)
{
    int status = status_of(answer);
    bool is_hidden = status_of(in_flight) == status && json_object_size(in_flight) == 1;
    if (status / 100 != 4 || status == 408 || status == 429 || is_hidden)
        return NULL;
    const json_t *rival = find_rival(answer, duplicate, replay);
    json_auto_t *matcher = json_pack("{si}", "status", status);
    bool is_clear = (status == USUAL_REUSED && !rival) || tell_apart(matcher, answer, rival) ||
                    status != status_of(replay);
    return is_clear ? json_incref(matcher) : NULL;
}

/* The odd replay if only its status is odd, else NULL. An error with no body replays nothing. */
static const json_t *find_replay(const struct facts *facts)
{
    const json_t *replay = json_object_get(facts->wordings, "replay");
    int class = status_of(replay) / 100;
    bool is_replay =
        facts->odd_replay.keeps_body && (class == 2 || (class == 4 && *body_of(replay)));
    return is_replay ? replay : NULL;
}

/*
 * Leaves the profile's class if it is right, and turns it off if its status means something else.
 */
static void set_class(json_t *answers, const char *class, json_t *matcher, int usual, bool is_taken)
{
    if (!matcher && is_taken)
        json_object_set_new(answers, class, json_array());
    else if (matcher && (status_of(matcher) != usual || json_object_size(matcher) > 1))
        json_object_set(answers, class, matcher);
}

void wording_propose(json_t *draft, const struct facts *facts)
{
    const json_t *duplicate = json_object_get(facts->wordings, "in_flight");
    const json_t *reuse = json_object_get(facts->wordings, "reused");
    const json_t *replay = find_replay(facts);
    json_auto_t *in_flight = match_in_flight(duplicate, reuse, replay);
    json_auto_t *reused = match_reused(reuse, duplicate, in_flight, replay);
    json_auto_t *answers = json_object();
    set_class(answers, "in_flight", in_flight, USUAL_IN_FLIGHT,
              status_of(reused) == USUAL_IN_FLIGHT || status_of(replay) == USUAL_IN_FLIGHT);
    set_class(answers, "reused", reused, USUAL_REUSED,
              status_of(in_flight) == USUAL_REUSED || status_of(replay) == USUAL_REUSED);
    if (replay)
        json_object_set_new(draft, "ignore", json_pack("[s]", "status"));
    json_object_update(answers, json_object_get(draft, "answers"));
    if (json_object_size(answers))
        json_object_set(draft, "answers", answers);
    if (status_of(replay) / 100 == 4)
        wording_add_success(draft, status_of(replay));
}

json_t *wording_race_scenarios(const json_t *draft)
{
    bool is_narrow = json_object_size(json_at(draft, "/answers/in_flight")) > 1;
    return is_narrow ? json_pack("[ss]", "claim-race", "burst") : NULL;
}

void wording_add_lost_race(json_t *draft, const json_t *wordings, const json_t *race_wordings)
{
    json_t *usual = json_at(draft, "/answers/in_flight");
    const json_t *loser = json_object_get(race_wordings, "in_flight");
    json_auto_t *matcher = json_pack("{si}", "status", status_of(loser));
    const json_t *rival =
        find_rival(loser, json_object_get(wordings, "reused"), json_object_get(wordings, "replay"));
    if (status_of(loser) == status_of(usual) && tell_apart(matcher, loser, rival))
        json_put_at(draft, "/answers/in_flight", json_pack("[OO]", usual, matcher));
}

static bool means(const json_t *settings, const json_t *wording, enum meaning meaning)
{
    struct answer answer = {.status = status_of(wording),
                            .headers = json_object_get(wording, "headers")};
    buffer_printf(&answer.body, "%s", body_of(wording));
    bool does = answer_meaning(settings, &answer) == meaning;
    buffer_release(&answer.body);
    return does;
}

bool wording_fits(const json_t *settings, const json_t *wordings)
{
    const json_t *duplicate = json_object_get(wordings, "in_flight");
    const json_t *replay = json_object_get(wordings, "replay");
    return means(settings, json_object_get(wordings, "reused"), MEANS_REUSED) &&
           (!duplicate || means(settings, duplicate, MEANS_IN_FLIGHT)) &&
           (!replay || means(settings, replay, MEANS_SUCCESS));
}
