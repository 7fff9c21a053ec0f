/* Puts gcov's counters on pages of their own, for counters.c to map a file over. */
SECTIONS
{
    .idemrig_counters (NOLOAD) : ALIGN(CONSTANT(MAXPAGESIZE))
    {
        HIDDEN(idemrig_counters_start = .);
        *(.bss.__gcov0.*)
        . = ALIGN(CONSTANT(MAXPAGESIZE));
        HIDDEN(idemrig_counters_end = .);
    }
}
INSERT BEFORE .bss;
