/* The languages in which mutants can be generated. */
#ifndef IDEMRIG_MUTANTS_LANGUAGE_H
#define IDEMRIG_MUTANTS_LANGUAGE_H

enum language {
    LANGUAGE_UNKNOWN,
    LANGUAGE_C,
    LANGUAGE_PYTHON,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_TYPESCRIPT,
    LANGUAGE_TSX,
    LANGUAGE_GO,
    LANGUAGE_JAVA,
    LANGUAGE_RUBY,
    LANGUAGE_PHP,
    LANGUAGE_COUNT
};

/* Judged by the end of the file's name. LANGUAGE_UNKNOWN if such a file cannot be mutated. */
enum language language_of(const char *file_name);

/* Such as "Python". ast-grep knows the language by this name too. */
const char *language_name(enum language language);

/* The endings of its files, with spaces between them, the usual one first: ".js .mjs". */
const char *language_endings(enum language language);

#endif
