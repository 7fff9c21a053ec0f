/* Lines that a user can paste into a target file and adapt. */
#ifndef IDEMRIG_TRIAL_ADVICE_H
#define IDEMRIG_TRIAL_ADVICE_H

/* By the name of a setting; NULL if there are none. */
const char *advice_for(const char *setting);

#endif
