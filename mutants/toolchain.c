#include "mutants/toolchain.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/tool.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMMAND = 4 << 20 };

#define EMBED(name, file)                                                                \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"mutants/instrument/" file "\"\n" \
            ".byte 0\n.popsection");                                                     \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT: a declarator */

EMBED(compiler_script, "compiler.sh");
EMBED(harvest_script, "harvest.sh");
EMBED(counters_source, "counters.c");
EMBED(counters_layout, "counters.lds");
EMBED(switch_source, "switch.c");
EMBED(fork_server_source, "fork_server.c");

static const struct {
    const char *name, *text;
} files[] = {
    {"compiler.sh", compiler_script}, {"harvest.sh", harvest_script},
    {"switch.c", switch_source},      {"counters.lds", counters_layout},
    {"counters.c", counters_source},  {"fork_server.c", fork_server_source},
};

static const char set_up[] = "set -e; mkdir bin commands; chmod +x compiler.sh harvest.sh\n"
                             "for name in cc gcc c++ g++; do ln -s ../compiler.sh bin/$name; done\n"
                             "echo *.c | xargs -n 1 -P 0 gcc -D_GNU_SOURCE -fPIC -c";

bool toolchain_install(const char *tools, struct error *error)
{
    bool written = true;
    for (size_t i = 0; written && i < COUNT_OF(files); i++) {
        char *path = text_format("%s/%s", tools, files[i].name);
        written = file_replace(path, files[i].text, strlen(files[i].text), error);
        free(path);
    }
    return written && tool_run(tools, (const char *[]){"sh", "-c", set_up, NULL}, NULL, error);
}

void toolchain_enter(const char *tools, bool with_coverage)
{
    const char *real = getenv("PATH");
    setenv("IDEMRIG_REAL_PATH", real ? real : "/usr/bin:/bin", 1);
    char *path = text_format("%s/bin:%s", tools, getenv("IDEMRIG_REAL_PATH"));
    setenv("PATH", path, 1);
    setenv("IDEMRIG_BUILD", with_coverage ? "covered" : "switched", 1);
    free(path);
}

json_int_t toolchain_memory_mb(const struct target *target, json_int_t usual)
{
    const json_t *setting = json_at(target->settings, "/mutate/memory_mb");
    return setting ? json_integer_value(setting) : usual;
}

void toolchain_set_limits(const struct target *target, const char *crash_mark)
{
    char *megabytes = text_format("%lld", toolchain_memory_mb(target, USUAL_MEMORY_MB));
    setenv("IDEMRIG_MEMORY_MB", megabytes, 1);
    setenv("IDEMRIG_CRASH_MARK", crash_mark, 1);
    free(megabytes);
}

/* A recorded command is its folder and then its arguments, each ending in a NUL. */
static const char *next_word(const struct buffer *command, const char *word)
{
    word += strlen(word) + 1;
    return word < command->data + command->size ? word : NULL;
}

/* 2 if the command compiles `source`, 1 if it compiles another C file, or else 0. */
static int relevance(const struct buffer *command, const char *source)
{
    int best = 0;
    for (const char *word = command->data; best < 2 && (word = next_word(command, word));) {
        char real[PATH_MAX];
        char *path = text_format("%s/%s", *word == '/' ? "" : command->data, word);
        if (text_is(strrchr(word, '.'), ".c"))
            best = realpath(path, real) && text_is(real, source) ? 2 : 1;
        free(path);
    }
    return best;
}

static void add_flags(const struct buffer *command, struct list *flags)
{
    static const char *const kept[] = {"-I",       "-D",      "-U",         "-include", "-isystem",
                                       "-imacros", "-iquote", "-idirafter", "-std=",    "-pthread"};
    list_append(flags, text_format("-working-directory=%s", command->data));
    bool is_value = false;
    for (const char *word = command->data; (word = next_word(command, word));) {
        bool keep = is_value;
        is_value = false;
        for (size_t i = 0; !keep && i < COUNT_OF(kept); i++) {
            keep = text_starts(word, kept[i]);
            is_value = text_is(word, kept[i]) && !text_is(word, "-pthread");
        }
        if (keep)
            list_append(flags, text_copy(word));
    }
}

bool toolchain_flags(const char *tools, const char *source, struct list *flags)
{
    char *pattern = text_format("%s/commands/*", tools);
    glob_t recorded = {0};
    glob(pattern, 0, NULL, &recorded);
    struct buffer best = {0};
    int best_relevance = 0;
    for (size_t i = 0; i < recorded.gl_pathc; i++) {
        struct buffer command = {0};
        struct error ignored;
        if (file_read(recorded.gl_pathv[i], LONGEST_COMMAND, &command, &ignored) && command.size &&
            relevance(&command, source) > best_relevance) {
            best_relevance = relevance(&command, source);
            buffer_release(&best);
            buffer_add(&best, command.data, command.size);
        }
        buffer_release(&command);
    }
    if (best_relevance)
        add_flags(&best, flags);
    buffer_release(&best);
    globfree(&recorded);
    free(pattern);
    return best_relevance > 0;
}
