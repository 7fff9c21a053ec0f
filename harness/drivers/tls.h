/*
 * What idemrig needs of a TLS connection beyond what libcurl offers. It is the client, so it has
 * the keys, and can read a record that the server is only about to write.
 */
#ifndef IDEMRIG_DRIVERS_TLS_H
#define IDEMRIG_DRIVERS_TLS_H

#include "harness/base/text.h"

#include <openssl/evp.h>
#include <openssl/types.h>
#include <stdint.h>

enum { TLS_HEADER_SIZE = 5, TLS_NONCE_SIZE = 12 };

/* The kinds of record, by their numbers on the wire. */
enum tls_content { TLS_UNREADABLE, TLS_CHANGE_CIPHER = 20, TLS_ALERT, TLS_HANDSHAKE, TLS_DATA };

/* The keys of what the server sends. Zeroed, it can read only records that are not encrypted. */
struct tls_reader {
    unsigned char secret[EVP_MAX_MD_SIZE]; /* TLS 1.3 derives the keys from this */
    size_t secret_size;
    bool is_tls13;
    const EVP_CIPHER *cipher;
    unsigned char key[EVP_MAX_KEY_LENGTH];
    unsigned char nonce[TLS_NONCE_SIZE];
    uint64_t sequence; /* of the record that was last read */
};

/* Call it before the handshake. The reader must outlive the context's one connection. */
void tls_prepare(SSL_CTX *context, struct tls_reader *reader);

/* Call it once the handshake is done. */
void tls_learn_keys(struct tls_reader *reader, SSL *connection);

/* The kind and the whole size that a record's header states. Unreadable if it is no such header. */
enum tls_content tls_read_header(const unsigned char *bytes, size_t size, size_t *record_size);

/* Says what one whole record really holds, and if that is data, adds it to `data`. */
enum tls_content tls_read_record(struct tls_reader *reader, const unsigned char *record,
                                 size_t size, struct buffer *data);

/* Whether the two ends have agreed on this protocol by ALPN, such as "h2". */
bool tls_has_agreed(const SSL *connection, const char *protocol);

/* Sends bytes ahead of whatever libcurl sends next. */
bool tls_send(SSL *connection, int socket, const struct buffer *bytes);

#endif
