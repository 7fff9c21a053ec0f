#include "harness/world/certificates.h"

#include "harness/base/json.h"
#include "harness/supervisor/guard.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <sys/stat.h>
#include <time.h>

/* A file with more is a bundle of public authorities, of which a few expire each year. */
enum { LONGEST_CHAIN = 8, LARGEST_FILE = 64 << 10 };

static int64_t expiry_ms(const X509 *certificate)
{
    struct tm date;
    return ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &date) ? timegm(&date) * 1000 : 0;
}

/* The first expiry in the file that is still to come in real time, or 0. */
static int64_t first_expiry_in(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > LARGEST_FILE)
        return 0;
    BIO *file = BIO_new_file(path, "r");
    int64_t first_ms = 0;
    int count = 0;
    for (X509 *next; file && (next = PEM_read_bio_X509_AUX(file, NULL, NULL, "")); count++) {
        int64_t ms = expiry_ms(next);
        if (ms > time(NULL) * 1000 && (!first_ms || ms < first_ms))
            first_ms = ms;
        X509_free(next);
    }
    BIO_free(file);
    ERR_clear_error(); /* the end of the file is one, which libcurl would take for its own */
    return count <= LONGEST_CHAIN ? first_ms : 0;
}

/* Another program than the server if there is one, and NULL if the file is the server's own. */
static const char *choose_reader(const struct world *world, json_t *readers)
{
    const char *server = world->config.server.name;
    const char *name;
    json_t *unused;
    json_object_foreach (readers, name, unused)
        if (!text_is(name, server))
            return name;
    return member_is(world->server, "scheme", "https") ? NULL : server;
}

struct expiry world_first_expiry(const struct world *world)
{
    struct expiry first = {0};
    const char *path;
    json_t *readers;
    json_object_foreach ((json_t *)guard_list_certificate_files(loop_supervisor(world->loop)), path,
                         readers) {
        const char *reader = choose_reader(world, readers);
        int64_t ms = reader ? first_expiry_in(path) : 0;
        if (ms && (!first.file || ms < first.at_ms))
            first = (struct expiry){path, reader, ms};
    }
    return first;
}
