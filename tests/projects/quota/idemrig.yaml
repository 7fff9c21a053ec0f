mutate:
  build: make
  sources: [src/*.c]
  tests: build/tests
