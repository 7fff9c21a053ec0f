/* Reads a name word by word, so that `apiKey` is a credential's and `author` or `monkey` is not. */
#include "harness/input/credentials.h"

#include "harness/base/memory.h"

#include <ctype.h>
#include <string.h>

enum { MOST_WORDS = 12, LONGEST_WORD = 30 };

/* In lower case and with a space on each side, ready to be looked for in one of the lists. */
struct word {
    char text[LONGEST_WORD + 3];
};

struct words {
    struct word each[MOST_WORDS];
    size_t count;
    bool is_phrase; /* written with spaces, as in a sentence */
};

static const char password_words[] = " pass pwd pw pin passcode requirepass masterauth ";
static const char credential_words[] =
    " auth oauth authentication authorization authorisation bearer jwt sid sig signature hmac otp"
    " totp csrf xsrf salt pepper creds cookie cookies cvc cvv ";

/* These are also found inside a word, since names such as PGPASSWORD have no breaks. */
static const char *const password_stems[] = {"passw", "passphrase"};
static const char *const credential_stems[] = {
    "secret",    "credential", "apikey",     "accesskey", "authkey",
    "masterkey", "privatekey", "signingkey", "sessid",    "sessionid",
};

/* A name that ends in one of these is about a credential, or about something else altogether. */
static const char ordinary_endings[] =
    " id ids uuid file path dir folder sock socket url uri endpoint host port address type kind"
    " name user username email version mode method algorithm alg ttl timeout expiry expires at in"
    " age seconds ms time timestamp date count length size limit used enabled required header"
    " prefix scope scopes status state error exception failed provider region domain"
    " sha commit revision hash digest"
    " c py js mjs ts go rb rs java php db log json jsonl yaml lock ";

/* Headers of HTTP and of tracing, which a client sends whoever it is. */
static const char ordinary_beginnings[] =
    " accept content if prefer origin referer traceparent tracestate baggage ";

/* The words before `key` or `token` that make it something else, such as a page's token. */
static const char other_keys[] =
    " op operation request dedup dedupe deduplication unique cache primary foreign sort partition"
    " routing row object redis storage record event message job public publishable lock claim lease"
    " fence fencing owner page next continuation cursor sync card payment source max total other"
    " tx txn transaction retry correlation delivery order empty no duplicate same one ";

static bool is_in(const char *list, const struct word *word)
{
    return strstr(list, word->text) != NULL;
}

static bool has_stem(const struct word *word, const char *const *stems, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(word->text, stems[i]))
            return true;
    return false;
}

/* A capital starts a word in `apiKey`, and the last of several does in `APIKey`. */
static bool starts_word(const char *at, const char *end)
{
    return isupper((unsigned char)at[0]) &&
           (islower((unsigned char)at[-1]) || (at + 1 < end && islower((unsigned char)at[1])));
}

/* Of a name with too many words the last one is kept, since it says the most. */
static void split(const char *at, const char *end, struct words *words)
{
    words->count = 0;
    words->is_phrase = memchr(at, ' ', (size_t)(end - at)) != NULL;
    while (at < end) {
        if (!isalpha((unsigned char)*at)) {
            at++;
            continue;
        }
        words->count += words->count < MOST_WORDS;
        char *text = words->each[words->count - 1].text;
        size_t size = 0;
        text[size++] = ' ';
        do {
            if (size <= LONGEST_WORD)
                text[size++] = (char)tolower((unsigned char)*at);
            at++;
        } while (at < end && isalpha((unsigned char)*at) && !starts_word(at, end));
        memcpy(text + size, " ", sizeof " ");
    }
}

static bool is_pair(const struct words *words, const char *firsts, const char *seconds)
{
    return words->count >= 2 && is_in(firsts, &words->each[words->count - 2]) &&
           is_in(seconds, &words->each[words->count - 1]);
}

static bool names_idempotency_key(const struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (strstr(words->each[i].text, "idempoten"))
            return true;
    if (words->count == 1)
        return is_in(" requestid clienttoken ", &words->each[0]);
    return words->count == 2 &&
           (is_pair(words, " op idem ", " key ") || is_pair(words, " request ", " id ") ||
            is_pair(words, " client ", " token "));
}

static enum name_kind kind_of_word(const struct words *words, size_t index)
{
    const struct word *word = &words->each[index];
    const struct word *before = index ? word - 1 : NULL;
    bool is_last = index + 1 == words->count;
    if (is_in(password_words, word) || has_stem(word, password_stems, COUNT_OF(password_stems)))
        return NAME_PASSWORD;
    if (is_in(credential_words, word) ||
        has_stem(word, credential_stems, COUNT_OF(credential_stems)))
        return NAME_CREDENTIAL;
    /* In this field a bare `key` is an idempotency key. */
    bool is_key = before && is_in(" key keys ", word) &&
                  ((is_last && !words->is_phrase) ||
                   is_in(" api access private secret signing encryption ", before));
    if (is_key || strstr(word->text, "token "))
        return before && is_in(other_keys, before) ? NAME_ORDINARY : NAME_CREDENTIAL;
    return is_last && is_in(" session ", word) ? NAME_CREDENTIAL : NAME_UNKNOWN;
}

/* What shells, desktops and terminals export. Several of them hold a word such as `session`. */
static bool names_machine_variable(const char *name, size_t size, const struct words *words)
{
    if (!isupper((unsigned char)name[0]) || !isupper((unsigned char)name[size - 1]))
        return false;
    if (words->count == 1)
        return is_in(
            " path home pwd oldpwd shell logname hostname lang language term display editor"
            " pager tmpdir xauthority ",
            &words->each[0]);
    return is_in(" xdg dbus lc desktop gnome kde term iterm wt ", &words->each[0]);
}

enum name_kind name_kind_of(const char *name, size_t size)
{
    struct words words;
    split(name, name + size, &words);
    if (!words.count)
        return NAME_UNKNOWN;
    if (names_idempotency_key(&words))
        return NAME_IDEMPOTENCY_KEY;
    if (names_machine_variable(name, size, &words))
        return NAME_ORDINARY;
    if (is_pair(&words, " session ", " id "))
        return is_in(" checkout ", &words.each[0]) ? NAME_ORDINARY : NAME_CREDENTIAL;
    if (is_in(ordinary_endings, &words.each[words.count - 1]))
        return NAME_ORDINARY;
    enum name_kind kind = is_in(ordinary_beginnings, &words.each[0]) ? NAME_ORDINARY : NAME_UNKNOWN;
    for (size_t i = 0; i < words.count; i++) {
        enum name_kind own = kind_of_word(&words, i);
        kind = own > kind ? own : kind;
    }
    return kind;
}

bool name_is_credential(const char *name)
{
    return name_kind_of(name, strlen(name)) >= NAME_CREDENTIAL;
}

bool variable_is_ordinary(const char *name, const char *value)
{
    struct words words;
    split(name, name + strlen(name), &words);
    return !words.count || names_machine_variable(name, strlen(name), &words) ||
           strcmp(name, "USER") == 0 || value_is_ordinary(value, strlen(value));
}
