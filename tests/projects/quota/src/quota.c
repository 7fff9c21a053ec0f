#include "quota.h"

#include <fcntl.h>

#ifndef MOST_PER_TAKE
#define MOST_PER_TAKE 100
#endif

#define OWNER "owner = ?1"
#define EITHER(one, other) ((one) || (other))

static const char take_statement[] = "UPDATE quotas SET left = left - ?2 WHERE " OWNER;

bool quota_take(struct quota *quota, int wanted)
{
    if (EITHER(wanted > MOST_PER_TAKE, wanted > quota->left))
        goto refused;
    quota->left -= wanted;
    return true;
refused:
    return false;
}

int quota_percent_left(const struct quota *quota)
{
    static const int scale = 100 / (10 + 10);
    return quota ? quota->left * scale : 0;
}

int quota_open_flags(void)
{
    return O_CREAT | O_EXCL;
}

const char *quota_statement(void)
{
    return take_statement;
}

void quota_refund(struct quota *quota, int amount)
{
    quota->left += amount;
}
