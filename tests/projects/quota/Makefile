CFLAGS = -std=c11 -Wall -Wextra -Werror -O2 -Isrc -DMOST_PER_TAKE=10

build/tests: build/quota.o tests/quota_test.c
	$(CC) $(CFLAGS) -o $@ $^ -lcmocka

build/quota.o: src/quota.c src/quota.h
	mkdir -p build
	$(CC) $(CFLAGS) -c -o $@ $<
