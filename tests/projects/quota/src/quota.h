/* A small library to mutate. Its tests leave gaps on purpose. */
#ifndef QUOTA_H
#define QUOTA_H

#include <stdbool.h>

struct quota {
    int left;
};

bool quota_take(struct quota *quota, int wanted);
int quota_percent_left(const struct quota *quota);
int quota_open_flags(void);
const char *quota_statement(void);
void quota_refund(struct quota *quota, int amount);

#endif
