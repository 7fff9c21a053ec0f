/* One segment whose addresses equal its file offsets, so that the file is its own image. */
PHDRS {
    image PT_LOAD FLAGS(5) FILEHDR PHDRS;
    dynamic PT_DYNAMIC FLAGS(4);
}

SECTIONS {
    HIDDEN(clock_page = . - 4096);
    . = SIZEOF_HEADERS;
    .hash : { *(.hash) } :image
    .gnu.hash : { *(.gnu.hash) }
    .dynsym : { *(.dynsym) }
    .dynstr : { *(.dynstr) }
    .gnu.version : { *(.gnu.version) }
    .gnu.version_d : { *(.gnu.version_d) }
    .dynamic : { *(.dynamic) } :image :dynamic
    .text : { *(.rodata*) *(.text*) } :image
    /DISCARD/ : { *(.note*) *(.comment) *(.eh_frame*) }
}
