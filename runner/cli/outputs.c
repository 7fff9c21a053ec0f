#include "runner/cli/outputs.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "reports/check_page.h"
#include "reports/json_file.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/mutation_page.h"
#include "reports/sarif.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* `prefix` is the start of a path. Leaves errno set on failure. */
static bool can_create(const char *prefix)
{
    char *probe = text_format("%s.XXXXXX", prefix);
    int file = mkstemp(probe);
    if (file >= 0) {
        unlink(probe);
        close(file);
    }
    free(probe);
    return file >= 0;
}

bool outputs_check_writable(const char *path, struct error *error)
{
    struct stat status;
    bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (is_special && S_ISDIR(status.st_mode))
        return error_set(error, "idemrig: cannot write %s: it is a folder", path);
    if (!is_special && lstat(path, &status) == 0 && S_ISLNK(status.st_mode))
        return error_set(error, "idemrig: cannot write %s: that would replace a link", path);
    bool writable = is_special ? access(path, W_OK) == 0 : can_create(path);
    return writable || error_set(error, "idemrig: cannot write %s: %s", path, strerror(errno));
}

static bool check_reports(const struct options *options, struct error *error)
{
    const struct {
        const char *option;
        const char *path;
    } reports[] = {{"--json", options->json},
                   {"--junit", options->junit},
                   {"--sarif", options->sarif},
                   {"--markdown", options->markdown},
                   {"--html", options->html}};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *path = reports[i].path;
        if (!path)
            continue;
        const char *extension = strrchr(path, '.');
        if (text_is(extension, ".yaml") || text_is(extension, ".yml"))
            return error_set(error, "idemrig: %s takes the file to write, and would replace %s",
                             reports[i].option, path);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (text_is(reports[earlier].path, path))
                return error_set(error, "idemrig: %s and %s would both write %s",
                                 reports[earlier].option, reports[i].option, path);
        if (!outputs_check_writable(path, error))
            return false;
    }
    return true;
}

/* Its absolute path, for the caller to free. `what` is to be kept there. */
static char *make_folder(const char *path, const char *what, struct error *error)
{
    char *folder = text_format("%s/", path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, 0777); /* the probe below tells whether it mattered */
        *slash = '/';
    }
    char *absolute = can_create(folder) ? realpath(folder, NULL) : NULL;
    if (!absolute)
        error_set(error, "idemrig: cannot keep %s in %s: %s", what, path, strerror(errno));
    free(folder);
    return absolute;
}

bool outputs_prepare(const struct options *options, char **logs, struct error *error)
{
    /* The logs come first, since the report may be meant to lie among them. */
    *logs = options->logs ? make_folder(options->logs, "logs", error) : NULL;
    if (options->logs && !*logs)
        return false;
    char *saved = options->save ? make_folder(options->save, "scenarios", error) : NULL;
    bool is_ready = (saved || !options->save) && check_reports(options, error);
    free(saved);
    return is_ready;
}

void outputs_remove_reports(const struct options *options)
{
    const char *paths[] = {options->json, options->junit, options->sarif, options->markdown,
                           options->html};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && lstat(paths[i], &status) == 0 && S_ISREG(status.st_mode))
            unlink(paths[i]);
}

bool outputs_save(const char *path, char *(*writer)(const json_t *), const json_t *subject,
                  struct error *error)
{
    if (!path)
        return true;
    char *text = writer(subject);
    bool saved = file_replace(path, text, strlen(text), error);
    free(text);
    return saved;
}

bool outputs_save_check(const struct options *options, const json_t *result, struct error *error)
{
    bool saved = !options->json || json_file_write(options->json, result, error);
    saved &= outputs_save(options->junit, junit_report, result, error);
    saved &= outputs_save(options->sarif, sarif_report, result, error);
    saved &= outputs_save(options->markdown, markdown_report, result, error);
    return outputs_save(options->html, check_page, result, error) && saved;
}

bool outputs_save_mutation(const struct options *options, const json_t *report, struct error *error)
{
    bool saved = !options->json || json_file_write(options->json, report, error);
    return outputs_save(options->html, mutation_page, report, error) && saved;
}
