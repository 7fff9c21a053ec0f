#include "tests/support/run.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "tests/support/offspring.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY "run/tmp"
#define OUTPUT "run/output.txt"
#define REPORT "run/report.json"

enum { MOST_ARGUMENTS = 32, OUTPUT_LIMIT = 16 << 20 };

static char repository[PATH_MAX];
static struct run latest;

const char *in_repository(const char *path)
{
    static char full[2 * PATH_MAX];
    snprintf(full, sizeof full, "%s/%s", repository, path);
    return full;
}

void run_choose_tests(void)
{
    cmocka_set_test_filter(getenv("TESTS"));
}

int run_enter(void **state)
{
    if (!getcwd(repository, sizeof repository))
        return -1;
    setenv("IDEMRIG", in_repository("build/idemrig"), false);
    setenv("REPOSITORY", repository, true);
    offspring_adopt();
    return typed_files_enter(state) || chmod(".", 0755);
}

static void require(bool done, const char *what)
{
    if (!done) {
        perror(what);
        _exit(126);
    }
}

/* As a container's default profile or a hardened host would. */
static void deny_ptrace(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    require(filter && !seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(ptrace), 0) &&
                !seccomp_load(filter),
            "denying ptrace");
}

static void give_up_root(void)
{
    const struct passwd *nobody = getpwnam("nobody");
    require(geteuid() != 0 || (nobody && !setgroups(0, NULL) && !setgid(nobody->pw_gid) &&
                               !setuid(nobody->pw_uid)),
            "becoming nobody");
}

/* Another user may not be able to reach the repository. */
static void copy_for_anybody(void)
{
    offspring_run("mkdir -p copy/build copy/fixtures/subjects && cp \"$IDEMRIG\" copy/idemrig && "
                  "cp \"$REPOSITORY/build/leased\" copy/build && "
                  "cp -R \"$REPOSITORY/fixtures/subjects/leased\" copy/fixtures/subjects && "
                  "chmod -R a+rX copy");
}

static const char *locate_target(const struct invocation *how)
{
    if (how->yaml)
        return "t.yaml";
    if (text_starts(how->target, "./"))
        return how->target;
    return how->unprivileged ? text_format("copy/%s", how->target) : in_repository(how->target);
}

static _Noreturn void become_idemrig(const struct invocation *how)
{
    const char *arguments[MOST_ARGUMENTS] = {how->unprivileged ? "copy/idemrig" : getenv("IDEMRIG"),
                                             how->command ? how->command : "check",
                                             locate_target(how),
                                             "--json",
                                             REPORT,
                                             "--seed",
                                             "4821"};
    size_t count = 7;
    if (how->only) {
        arguments[count++] = "--only";
        arguments[count++] = how->only;
    }
    if (how->skips_search) {
        arguments[count++] = "--skip";
        arguments[count++] = "explore,crowd";
    }
    for (char *rest = how->options ? text_copy(how->options) : NULL; rest;)
        arguments[count++] = strsep(&rest, " ");
    for (char *rest = how->env ? text_copy(how->env) : NULL; rest;)
        putenv(strsep(&rest, " "));
    setenv("TRAITS", how->traits ? how->traits : "", true);
    setenv("TMPDIR", must(realpath(TEMPORARY, NULL)), true);

    int output = open(OUTPUT, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    require(dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0, OUTPUT);
    signal(SIGINT, SIG_DFL); /* a shell's background job ignores it */
    if (how->unprivileged)
        give_up_root();
    if (how->without_ptrace)
        deny_ptrace();
    execv(arguments[0], (char **)arguments);
    require(false, arguments[0]);
    abort();
}

static void make_open_folder(const char *path)
{
    assert_int_equal(mkdir(path, 0777), 0);
    assert_int_equal(chmod(path, 0777), 0);
}

struct run *run_start(const struct invocation *invocation)
{
    free(latest.output);
    json_decref(latest.report);
    folder_remove("run");
    make_open_folder("run");
    make_open_folder(TEMPORARY);
    if (invocation->yaml)
        typed_file("t.yaml", invocation->yaml);
    if (invocation->unprivileged)
        copy_for_anybody();
    latest = (struct run){.pid = offspring_fork()};
    if (latest.pid == 0)
        become_idemrig(invocation);
    return &latest;
}

/* For tests/long/cause_table.py, which reads those of all programs together. */
static void keep_mutation_report(const json_t *report)
{
    static int count;
    const char *folder = getenv("MUTATION_REPORTS");
    if (!folder || !json_object_get(report, "files"))
        return;
    char *path = text_format("%s/%d-%d.json", folder, getpid(), ++count);
    assert_int_equal(json_dump_file(report, path, JSON_COMPACT), 0);
    free(path);
}

const struct run *run_finish(struct run *run)
{
    run->status = offspring_wait(run->pid);
    run->peak_mb = offspring_peak_mb();
    /* Killed outright, idemrig leaves its workers to clear up. Otherwise it is the last to go. */
    size_t strays = offspring_end_strays(run->status == -SIGKILL);

    struct buffer output = {0};
    struct error error;
    if (!file_read(OUTPUT, OUTPUT_LIMIT, &output, &error))
        fail_msg("%s", error.text);
    run->output = buffer_take(&output);
    run->report = json_load_file(REPORT, JSON_ALLOW_NUL, NULL);
    keep_mutation_report(run->report);
    if (strays)
        fail_msg("%zu processes were left running after:\n%s", strays, run->output);
    if (rmdir(TEMPORARY) != 0)
        fail_msg("files were left in $TMPDIR after:\n%s", run->output);
    return run;
}
