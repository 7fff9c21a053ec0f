# The parts of the engine that need no subject, judged by their unit tests: `make mutate-engine`.
mutate:
  sources:
    - ../../harness/engine/facts.c
    - ../../harness/engine/learned.c
    - ../../harness/engine/preconditions.c
    - ../../harness/engine/scheduler.c
    - ../../harness/engine/points.c
    - ../../harness/engine/trial_outcome.c
    - ../../harness/faults/path.c
  build: ./unit-tests.sh build engine
  tests: ./unit-tests.sh run engine
  also: [../../Makefile, ../../mk, ../../scripts, ../../harness, ../../fixtures/scenarios,
         ../../fixtures/profiles, ../../fixtures/schemas, ../support, ../unit]
