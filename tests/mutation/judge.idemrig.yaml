# idemrig's own rules, judged by their unit tests: `make mutate-judge`.
mutate:
  sources: [../../harness/judge/*.c]
  build: ./unit-tests.sh build judge
  tests: ./unit-tests.sh run judge
  also: [../../Makefile, ../../mk, ../../scripts, ../../harness, ../../fixtures/scenarios,
         ../../fixtures/profiles, ../../fixtures/schemas, ../support, ../unit]
