/* Generated mutants of one source, for tests that run in a scratch folder (typed_files.h). */
#ifndef IDEMRIG_TESTS_SAMPLES_H
#define IDEMRIG_TESTS_SAMPLES_H

#include "mutants/generate.h"

struct sample {
    struct generation generation;
    struct list mutants;
    struct error error;
};

/* As typed_files_enter, noting first where the repository is. */
int samples_enter(void **state);

/* `path` within the repository, as an absolute one. The caller frees. */
char *samples_locate(const char *path);

/* The text of tests/samples/NAME.txt. The caller frees. */
char *samples_read(const char *name);

/* Skips the test if ast-grep could not be fetched. */
void samples_need_finder(void);

/* Finds the mutants of the file `name`. Release the sample on failure too. */
bool sample_generate(struct sample *sample, const char *name);

/* Writes the file first. Fails the test if it has no mutants. */
void sample_generate_from(struct sample *sample, const char *name, const char *text);
void sample_release(struct sample *sample);

#endif
