CFLAGS = -std=c11 -O1 -Wall -Wextra

.PHONY: all lint

all: build/orders

build/orders: orders.c
	mkdir -p build
	$(CC) $(CFLAGS) -o $@ $< -lnats

lint:
	clang-format --dry-run --Werror orders.c
	clang-tidy --quiet orders.c -- -std=c11
