/* Lines that a user can paste into a target file and adapt. */
#ifndef IDEMRIG_TRIAL_ADVICE_H
#define IDEMRIG_TRIAL_ADVICE_H

/* By the name of a setting; NULL if there are none. */
const char *advice_for(const char *setting);

struct advice {
    char text[512];
};

/* The same, with the status that the server gave and the field at issue, where the lines name one.
 */
struct advice advice_with(const char *setting, int status, const char *field);

#endif
