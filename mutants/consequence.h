/* What a generated mutant would let happen, from fixtures/operators/consequences.yaml. */
#ifndef IDEMRIG_MUTANTS_CONSEQUENCE_H
#define IDEMRIG_MUTANTS_CONSEQUENCE_H

/* A sentence, borrowed, or NULL. `term` is the text that is changed, which lies in `statement`. */
const char *consequence_of(const char *operator_name, const char *term, const char *statement);

#endif
