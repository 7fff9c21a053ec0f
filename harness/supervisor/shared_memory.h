/* Reads the memory that a process tree shares with files or other processes, and may write to. */
#ifndef IDEMRIG_SUPERVISOR_SHARED_MEMORY_H
#define IDEMRIG_SUPERVISOR_SHARED_MEMORY_H

#include "harness/supervisor/supervisor.h"

enum { SHARED_PAGE_SIZE = 4096 };

/* One page of a mapped file or of anonymous shared memory. Valid only during the visit. */
struct shared_page {
    const char *name;  /* the file's path, or "anonymous shared memory" */
    uint64_t inode;    /* tells apart those that have one name */
    uint64_t offset;   /* within the file, so it is the same for every process */
    const void *bytes; /* SHARED_PAGE_SIZE of them */
};

typedef void shared_page_visitor(void *context, const struct shared_page *page);

/*
 * Shows the visitor each page that may hold data. The holes of a sparse file are passed over
 * unread, and so is whatever follows the first 256 MiB of data in one mapping.
 */
void process_tree_visit_shared_memory(const struct process_tree *tree, shared_page_visitor *visit,
                                      void *context);

#endif
