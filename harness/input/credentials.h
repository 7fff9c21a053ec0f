/*
 * What counts as a credential. Masking, `init` and the request without a credential (`tenant:
 * none`) all ask here, so that they agree. docs/secrets.md gives the same rules to users.
 */
#ifndef IDEMRIG_INPUT_CREDENTIALS_H
#define IDEMRIG_INPUT_CREDENTIALS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

/* What takes the place of a credential that has no name of its own. */
#define CREDENTIAL_MASK "[masked]"

/* What the name of a header, member, parameter, option or variable says about its value. */
enum name_kind {
    NAME_UNKNOWN,         /* X-Shop */
    NAME_ORDINARY,        /* Accept, order_id, TOKEN_FILE, HOME */
    NAME_IDEMPOTENCY_KEY, /* Idempotency-Key, ClientToken */
    NAME_CREDENTIAL,      /* Authorization, client_secret, apiKey */
    NAME_PASSWORD,        /* a credential that a person chose, so it may be any short word */
};

enum name_kind name_kind_of(const char *name, size_t size);

/* Whether the name is of the kind NAME_CREDENTIAL or NAME_PASSWORD. */
bool name_is_credential(const char *name);

/* Whether the value is long and mixed enough to have been generated, as a token is. */
bool value_is_opaque(const char *value, size_t size);

/* Whether the value is no secret under any name: a path, a small number, `true` and the like. */
bool value_is_ordinary(const char *value, size_t size);

/* Whether a variable describes the machine, as HOME and XDG_SESSION_ID do, or holds a path. */
bool variable_is_ordinary(const char *name, const char *value);

/* Whether a variable's name is a credential's, or says nothing while its value looks random. */
bool variable_is_secret(const char *name, const char *value);

/* A credential within some text. Each pointer is into that text. */
struct credential {
    const char *start;
    const char *end;
    const char *name; /* what it was given as, such as `api_key` or a URL's scheme; may be empty */
    size_t name_size;
    bool is_password;
};

/*
 * Finds the first credential that shows itself by its shape or its surroundings: the password of a
 * URL, the value after a credential's name, or a well-known kind of token. Placeholders and masks
 * are passed over. The text may hold NULs, and must have one at `end`. Finding all the credentials
 * of a text, each from the end of the last, takes time in proportion to its size.
 */
bool credential_find(const char *text, const char *end, struct credential *found);

/* The size of the scheme and its space in a value such as `Bearer TOKEN`; 0 if it has none. */
size_t credential_scheme_size(const char *value);

/* Whether this is an Authorization header, or a proxy's, with the scheme Basic. */
bool header_takes_basic(const char *name, const char *value);

enum field_place { FIELD_HEADER, FIELD_QUERY, FIELD_BODY };

enum credential_sign {
    SIGN_NONE,
    SIGN_LIKELY,  /* it is kept out of the file or looks generated, but its name says nothing */
    SIGN_CERTAIN, /* its name, its shape or the name of its placeholder says so */
};

/* Whether a field of a request holds a credential. `template` is its value in the target file. */
enum credential_sign credential_sign_of(enum field_place place, const char *name,
                                        const char *template);

/* The same for a header that has one value or a list of them, of which the surest counts. */
enum credential_sign credential_sign_of_header(const char *name, const json_t *value);

#endif
