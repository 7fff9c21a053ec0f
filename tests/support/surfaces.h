/* Targets for tests/subjects/surfaces.py, and what is asked of each surface. */
#ifndef IDEMRIG_TESTS_SURFACES_H
#define IDEMRIG_TESTS_SURFACES_H

#include "tests/support/notes.h"
#include "tests/support/offspring.h"

#include <stdlib.h>

/* It lacks `write` and `effects`. The secret is "test-only". */
#define SURFACE_SERVER                                                         \
    NOTES_PROMISES                                                             \
    "server:\n"                                                                \
    "  run: /usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/surfaces.py\"\n" \
    "  env: {PORT: '{{port}}', DIR: '{{dir}}', SECRET: whsec_dGVzdC1vbmx5}\n"

#define KILL_AND_HOLD "kill-anywhere,stale-writer-completed"

/* With the trait `surface` the target passes; with a fault as well, a kill and a hold show it. */
static inline void assert_surface_is_checked(const char *yaml, const char *surface)
{
    const struct run *run =
        RUN(.yaml = yaml, .traits = surface, .only = "replay,reuse,key-*," KILL_AND_HOLD);
    assert_clean(run, "replay reuse key-distinct key-invalid kill-anywhere stale-writer-completed");
    assert_landed(run, "kill-anywhere stale-writer-completed");

    /* WritesApart checks no token either. */
    char *faulty = text_format("WritesApart,%s", surface);
    run = RUN(.yaml = yaml, .traits = faulty, .only = "replay," KILL_AND_HOLD);
    assert_verdict(run, "pass", "replay");
    assert_caught(run, "kill-anywhere", "at-most-once");
    assert_caught(run, "stale-writer-completed", "at-most-once");
    free(faulty);
}

/* What means something in a URL, to a shell or to idemrig. The test puts a quote before it. */
#define ODD_ENDING "/../a b+c%2F?d=e&f#g;$(false)`false`\"\\*{{marker}}"

/* The server gets such a key byte for byte, and its retry is replayed. */
static inline void assert_key_stays_literal(const char *yaml, const char *surface)
{
    typed_file("odd-key.yaml", "title: t\nwhy: w\nfix: f\nsteps:\n"
                               "  - {send: A, key: &key {ending: '''" ODD_ENDING "'}}\n"
                               "  - {send: B, key: *key, expect: replay, rule: same-answer}\n");
    char *target = text_format("%s\nscenarios: odd-key.yaml\nmay_change: keys", yaml);
    char *traits = text_format("ListsKeys,%s", surface);
    typed_file("keys", "");
    assert_clean(RUN(.yaml = target, .traits = traits, .only = "odd-key"), "odd-key");
    typed_file("ending", "'" ODD_ENDING);
    offspring_run("test \"$(grep --count --fixed-strings --file ending keys)\" = 2");
    free(traits);
    free(target);
}

#endif
