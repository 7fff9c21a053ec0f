# The parts of the engine that need no subject, judged by their unit tests: `make mutate-engine`.
mutate:
  sources:
    - ../../harness/trial/facts.c
    - ../../harness/discovery/learned.c
    - ../../harness/interpreter/preconditions.c
    - ../../harness/scheduling/scheduler.c
    - ../../harness/scheduling/order.c
    - ../../harness/interpreter/action.c
    - ../../harness/interpreter/expect.c
    - ../../harness/interpreter/script.c
    - ../../harness/interpreter/points.c
    - ../../harness/interpreter/trial_outcome.c
    - ../../harness/faults/path.c
    - ../../harness/faults/traces.c
  build: ./unit-tests.sh build engine
  tests: ./unit-tests.sh run engine
  also: [../../Makefile, ../../mk, ../../scripts, ../../harness, ../../fixtures/scenarios,
         ../../fixtures/profiles, ../../fixtures/schemas, ../support, ../unit]
