/* Record protection is as in RFC 8446, section 5, and for TLS 1.2 in RFC 5288 and RFC 7905. */
#include "harness/drivers/tls.h"

#include "harness/base/memory.h"

#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

enum {
    TAG_SIZE = 16,
    SALT_SIZE = 4, /* of a nonce, under TLS 1.2 with AES-GCM; the rest is in each record */
    SEQUENCE_SIZE = 8,
    MOST_UNSEEN_RECORDS = 256,
};

/* This is the only way in which OpenSSL hands out the secrets of TLS 1.3. */
static void take_secret(const SSL *connection, const char *line)
{
    struct tls_reader *reader = SSL_CTX_get_app_data(SSL_get_SSL_CTX(connection));
    if (text_starts(line, "SERVER_TRAFFIC_SECRET_0 "))
        OPENSSL_hexstr2buf_ex(reader->secret, sizeof reader->secret, &reader->secret_size,
                              strrchr(line, ' ') + 1, '\0');
}

void tls_prepare(SSL_CTX *context, struct tls_reader *reader)
{
    SSL_CTX_set_app_data(context, reader);
    SSL_CTX_set_keylog_callback(context, take_secret);
    /* Many servers end an answer of no stated length by just closing, which browsers accept. */
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF);
}

static OSSL_PARAM bytes_named(const char *name, const void *bytes, size_t size)
{
    return OSSL_PARAM_construct_octet_string(name, (void *)bytes, size);
}

static OSSL_PARAM digest_of(const SSL *connection)
{
    const EVP_MD *digest = SSL_CIPHER_get_handshake_digest(SSL_get_current_cipher(connection));
    return OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)EVP_MD_get0_name(digest),
                                            0);
}

static bool derive(const char *method, const OSSL_PARAM *inputs, unsigned char *output, size_t size)
{
    EVP_KDF *function = EVP_KDF_fetch(NULL, method, NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(function);
    bool is_derived = context && EVP_KDF_derive(context, output, size, inputs) > 0;
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(function);
    return is_derived;
}

static bool expand_secret(const struct tls_reader *reader, const SSL *connection, const char *label,
                          unsigned char *output, size_t size)
{
    static const char prefix[] = "tls13 ";
    int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
    OSSL_PARAM inputs[] = {digest_of(connection),
                           OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
                           bytes_named(OSSL_KDF_PARAM_KEY, reader->secret, reader->secret_size),
                           bytes_named(OSSL_KDF_PARAM_PREFIX, prefix, strlen(prefix)),
                           bytes_named(OSSL_KDF_PARAM_LABEL, label, strlen(label)),
                           OSSL_PARAM_END};
    return derive(OSSL_KDF_NAME_TLS1_3_KDF, inputs, output, size);
}

static bool has_nonce_in_records(const struct tls_reader *reader)
{
    return !reader->is_tls13 && EVP_CIPHER_get_mode(reader->cipher) == EVP_CIPH_GCM_MODE;
}

/* TLS 1.2 derives one block: the client's key, the server's, and then their nonces. */
static bool expand_master_key(struct tls_reader *reader, const SSL *connection, size_t key_size)
{
    static const char label[] = "key expansion";
    unsigned char master[SSL_MAX_MASTER_KEY_LENGTH];
    unsigned char randoms[2][SSL3_RANDOM_SIZE];
    unsigned char block[2 * (EVP_MAX_KEY_LENGTH + TLS_NONCE_SIZE)];
    size_t size = SSL_SESSION_get_master_key(SSL_get_session(connection), master, sizeof master);
    SSL_get_server_random(connection, randoms[0], SSL3_RANDOM_SIZE);
    SSL_get_client_random(connection, randoms[1], SSL3_RANDOM_SIZE);
    OSSL_PARAM inputs[] = {digest_of(connection), bytes_named(OSSL_KDF_PARAM_SECRET, master, size),
                           bytes_named(OSSL_KDF_PARAM_SEED, label, strlen(label)),
                           bytes_named(OSSL_KDF_PARAM_SEED, randoms, sizeof randoms),
                           OSSL_PARAM_END};
    if (!derive(OSSL_KDF_NAME_TLS1_PRF, inputs, block, sizeof block))
        return false;
    size_t nonce_size = has_nonce_in_records(reader) ? SALT_SIZE : TLS_NONCE_SIZE;
    memcpy(reader->key, block + key_size, key_size);
    memcpy(reader->nonce, block + 2 * key_size + nonce_size, nonce_size);
    return true;
}

void tls_learn_keys(struct tls_reader *reader, SSL *connection)
{
    const SSL_CIPHER *suite = SSL_get_current_cipher(connection);
    reader->is_tls13 = SSL_version(connection) == TLS1_3_VERSION;
    /* Other ciphers are allowed only where a record's header says enough: TLS 1.2 with HTTP/1.1. */
    if (!SSL_CIPHER_is_aead(suite))
        return;
    reader->cipher = EVP_get_cipherbynid(SSL_CIPHER_get_cipher_nid(suite));
    size_t key_size = reader->cipher ? (size_t)EVP_CIPHER_get_key_length(reader->cipher) : 0;
    bool has_keys =
        key_size &&
        (reader->is_tls13
             ? expand_secret(reader, connection, "key", reader->key, key_size) &&
                   expand_secret(reader, connection, "iv", reader->nonce, TLS_NONCE_SIZE)
             : expand_master_key(reader, connection, key_size));
    if (!has_keys)
        reader->cipher = NULL;
}

enum tls_content tls_read_header(const unsigned char *bytes, size_t size, size_t *record_size)
{
    if (size < TLS_HEADER_SIZE || bytes[0] < TLS_CHANGE_CIPHER || bytes[0] > TLS_DATA ||
        bytes[1] != SSL3_VERSION_MAJOR || bytes[2] > TLS1_2_VERSION_MINOR)
        return TLS_UNREADABLE;
    *record_size = TLS_HEADER_SIZE + (size_t)(bytes[3] << 8 | bytes[4]);
    return (enum tls_content)bytes[0];
}

/* A record's encrypted part, which its tag follows. */
struct sealed {
    const unsigned char *record;
    const unsigned char *start;
    int size;
};

/* False unless the record is the one with this sequence number. */
static bool unseal(const struct tls_reader *reader, struct sealed sealed, uint64_t sequence,
                   unsigned char *plain)
{
    unsigned char nonce[TLS_NONCE_SIZE];
    unsigned char covered[SEQUENCE_SIZE + TLS_HEADER_SIZE]; /* by the tag, as TLS 1.2 has it */
    memcpy(nonce, reader->nonce, sizeof nonce);
    for (size_t i = 0; i < SEQUENCE_SIZE; i++) {
        covered[i] = (unsigned char)(sequence >> (8 * (SEQUENCE_SIZE - 1 - i)));
        nonce[SALT_SIZE + i] ^=
            has_nonce_in_records(reader) ? sealed.record[TLS_HEADER_SIZE + i] : covered[i];
    }
    memcpy(covered + SEQUENCE_SIZE, sealed.record, TLS_HEADER_SIZE);
    covered[sizeof covered - 2] = (unsigned char)(sealed.size >> 8);
    covered[sizeof covered - 1] = (unsigned char)sealed.size;

    int size;
    EVP_CIPHER_CTX *context = must(EVP_CIPHER_CTX_new());
    bool is_open =
        EVP_DecryptInit_ex(context, reader->cipher, NULL, reader->key, nonce) &&
        EVP_DecryptUpdate(context, NULL, &size, reader->is_tls13 ? sealed.record : covered,
                          reader->is_tls13 ? TLS_HEADER_SIZE : sizeof covered) &&
        EVP_DecryptUpdate(context, plain, &size, sealed.start, sealed.size) &&
        EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE,
                            (void *)(sealed.start + sealed.size)) > 0 &&
        EVP_DecryptFinal_ex(context, plain + size, &size) > 0;
    EVP_CIPHER_CTX_free(context);
    return is_open;
}

/* Not every write is shown, and one that was held is shown twice, so the number is searched for. */
static bool unseal_next(struct tls_reader *reader, struct sealed sealed, unsigned char *plain)
{
    for (uint64_t unseen = 0; unseen <= MOST_UNSEEN_RECORDS; unseen++) {
        if (unseal(reader, sealed, reader->sequence + unseen, plain)) {
            reader->sequence += unseen;
            return true;
        }
    }
    return false;
}

enum tls_content tls_read_record(struct tls_reader *reader, const unsigned char *record,
                                 size_t size, struct buffer *data)
{
    enum tls_content content = (enum tls_content)record[0];
    if (content != TLS_DATA)
        return content;
    if (!reader->cipher)
        return TLS_UNREADABLE;
    size_t skipped = TLS_HEADER_SIZE + (has_nonce_in_records(reader) ? SEQUENCE_SIZE : 0);
    if (size < skipped + TAG_SIZE)
        return TLS_UNREADABLE;
    size_t length = size - skipped - TAG_SIZE;
    unsigned char *plain = allocate(length + 1);
    if (!unseal_next(reader, (struct sealed){record, record + skipped, (int)length}, plain)) {
        content = TLS_UNREADABLE;
    } else if (reader->is_tls13) {
        /* Its true kind comes last, but for any zeros that pad it. */
        while (length && !plain[length - 1])
            length--;
        content = length ? (enum tls_content)plain[--length] : TLS_UNREADABLE;
    }
    if (content == TLS_DATA)
        buffer_add(data, plain, length);
    free(plain);
    return content;
}

bool tls_has_agreed(const SSL *connection, const char *protocol)
{
    const unsigned char *name;
    unsigned size;
    SSL_get0_alpn_selected(connection, &name, &size);
    return size == strlen(protocol) && memcmp(name, protocol, size) == 0;
}

/* libcurl's own way to the socket works only inside its calls, so it is set aside meanwhile. */
bool tls_send(SSL *connection, int socket, const struct buffer *bytes)
{
    BIO *usual = SSL_get_wbio(connection);
    BIO_up_ref(usual);
    SSL_set0_wbio(connection, must(BIO_new_socket(socket, BIO_NOCLOSE)));
    bool is_sent = SSL_write(connection, bytes->data, (int)bytes->size) == (int)bytes->size;
    SSL_set0_wbio(connection, usual);
    return is_sent;
}
