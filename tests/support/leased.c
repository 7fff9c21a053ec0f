#include "tests/support/leased.h"

#include "harness/drivers/exchange.h"
#include "harness/drivers/http_head.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct leased_server leased = {.folder = "/tmp/leased-api-XXXXXX"};
struct leased_answer leased_last;

static void forget_answer(void)
{
    json_decref(leased_last.headers);
    free(leased_last.body);
    json_decref(leased_last.json);
    memset(&leased_last, 0, sizeof leased_last);
}

CURL *leased_new_client(const char *path)
{
    char url[256];
    snprintf(url, sizeof url, "%s%s", leased.url, path);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_S);
    return curl;
}

long leased_call(const char *method, const char *path, const char **headers, const char *body)
{
    forget_answer();
    struct curl_slist *lines = NULL;
    for (; *headers; headers++)
        lines = curl_slist_append(lines, *headers);
    FILE *received = open_memstream(&leased_last.body, &leased_last.size);
    char *head = NULL;
    size_t head_size = 0;
    FILE *received_head = open_memstream(&head, &head_size);
    CURL *curl = leased_new_client(path);
    if (body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, received);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, received_head);
    CURLcode result = curl_easy_perform(curl);
    fclose(received);
    fclose(received_head);
    leased_last.headers = http_head_read(head);
    free(head);
    curl_slist_free_all(lines);
    assert_int_equal(result, CURLE_OK);

    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    leased_last.json = json_loadb(leased_last.body, leased_last.size, 0, NULL);
    return status;
}

long leased_insert(const char **headers, const char *body)
{
    return leased_call("POST", INSERT, headers, body);
}

const char *leased_header(const char *name)
{
    const char *value = answer_header(&(struct answer){.headers = leased_last.headers}, name);
    return value ? value : "";
}

void leased_assert_error(long status, long expected_status, const char *expected_code)
{
    const char *code = "";
    const char *message = "";
    const char *hint = "";
    assert_int_equal(status, expected_status);
    assert_int_equal(json_unpack(leased_last.json, "{s:{s:s, s:s, s:s}}", "error", "code", &code,
                                 "message", &message, "hint", &hint),
                     0);
    assert_string_equal(code, expected_code);
    assert_true(*message && *hint);
}

void leased_assert_blocks(const char *query, const char *expected)
{
    char path[128];
    snprintf(path, sizeof path, "/documents/notes/blocks%s", query);
    assert_int_equal(leased_call("GET", path, HEADERS(ADA), NULL), 200);
    char texts[256] = "";
    size_t i = 0;
    json_t *block = NULL;
    json_array_foreach (json_object_get(leased_last.json, "blocks"), i, block)
        snprintf(texts + strlen(texts), sizeof texts - strlen(texts), "%s ",
                 json_string_value(json_object_get(block, "text")));
    assert_string_equal(texts, expected);
}

static void become_server(int output)
{
    char file[64];
    snprintf(file, sizeof file, "%s/leased.db", leased.folder);
    const char *database = getenv("LEASED_DATABASE");
    setenv("DATABASE", database ? database : file, 1);
    setenv("ACCOUNTS", "fixtures/subjects/leased/accounts.json", 1);
    setenv("PORT", "0", 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    execl("build/leased", "leased", (char *)NULL);
    perror("build/leased");
    _exit(EXIT_FAILURE);
}

static int launch(void)
{
    int output[2];
    assert_int_equal(pipe(output), 0);
    leased.pid = fork();
    if (leased.pid == 0)
        become_server(output[1]);
    close(output[1]);

    FILE *announcement = fdopen(output[0], "r");
    int found = fscanf(announcement, "listening on %63s", leased.url);
    fclose(announcement);
    return found == 1 ? 0 : -1;
}

int leased_start(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(leased.folder));
    return launch();
}

void leased_restart(void)
{
    assert_int_equal(kill(leased.pid, SIGKILL), 0);
    waitpid(leased.pid, NULL, 0);
    assert_int_equal(launch(), 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

int leased_stop(void **state)
{
    (void)state;
    forget_answer();
    int status = -1;
    if (leased.pid > 0 && kill(leased.pid, SIGTERM) == 0)
        waitpid(leased.pid, &status, 0);
    return nftw(leased.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 && status == 0 ? 0 : -1;
}

int leased_empty_workspace(void **state)
{
    (void)state;
    return leased_call("DELETE", "/workspace", HEADERS(ADA), NULL) == 204 ? 0 : -1;
}
