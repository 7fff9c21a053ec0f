#include "harness/world/mappings.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/supervisor/shared_memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORDS_PER_PAGE = SHARED_PAGE_SIZE / sizeof(uint64_t),
    MOST_COPIES = 2048,   /* pages whose contents are kept, in one area */
    MOST_DEPOSITS = 1024, /* by one write in one area */
    LARGEST_SMALL_NUMBER = 4096,
    NO_WRITE = -1,
};

/* Most pages never change, so only a summary of each is kept until a write changes it. */
struct page {
    uint64_t offset;
    uint64_t digest;
    uint8_t is_used[WORDS_PER_PAGE / 8]; /* a bit for each word that is not blank */
    uint64_t *words;                     /* its latest contents, or NULL */
};

/* An 8-byte word that a write put in a blank place. It may be part of a stored key. */
struct deposit {
    int write;
    const struct page *page;
    size_t index;
    uint64_t value;
};

/* One mapped file, or one piece of anonymous memory. */
struct area {
    char *name;
    uint64_t inode;
    struct list pages; /* by offset; none that has always been zero */
    struct list deposits;
    int copies;
    int recent_deposits; /* by the latest write */
};

struct write {
    char *key;
    char *marker;
};

struct mappings {
    struct list areas;
    struct list writes;
    int present_write; /* the write whose changes are being noted, or NO_WRITE */
};

struct mappings *mappings_new(void)
{
    return allocate(sizeof(struct mappings));
}

static void page_free(void *item)
{
    struct page *page = item;
    free(page->words);
    free(page);
}

static void area_free(void *item)
{
    struct area *area = item;
    list_release(&area->pages, page_free);
    list_release(&area->deposits, free);
    free(area->name);
    free(area);
}

static void write_free(void *item)
{
    struct write *write = item;
    free(write->key);
    free(write->marker);
    free(write);
}

void mappings_free(struct mappings *mappings)
{
    if (!mappings)
        return;
    list_release(&mappings->areas, area_free);
    list_release(&mappings->writes, write_free);
    free(mappings);
}

static struct area *area_of(struct mappings *mappings, const struct shared_page *seen)
{
    list_foreach (struct area, area, &mappings->areas)
        if (area->inode == seen->inode && text_is(area->name, seen->name))
            return area;
    struct area *area = allocate(sizeof *area);
    *area = (struct area){.name = text_copy(seen->name), .inode = seen->inode};
    list_append(&mappings->areas, area);
    return area;
}

/* NULL if the page is not known and `may_add` is false. */
static struct page *page_at(struct area *area, uint64_t offset, bool may_add)
{
    struct list *pages = &area->pages;
    size_t low = 0;
    for (size_t high = pages->count; low < high;) {
        size_t middle = (low + high) / 2;
        struct page *page = pages->items[middle];
        if (page->offset == offset)
            return page;
        if (page->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (!may_add)
        return NULL;
    struct page *page = allocate(sizeof *page);
    page->offset = offset;
    list_append(pages, page);
    memmove(&pages->items[low + 1], &pages->items[low], (pages->count - 1 - low) * sizeof(void *));
    pages->items[low] = page;
    return page;
}

/* A page of zeros gives 0. */
static uint64_t digest_of(const uint64_t *words)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < WORDS_PER_PAGE; i++) {
        digest = (digest ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
        digest ^= digest >> 29;
    }
    return digest;
}

/* Free space is one byte repeated: usually zero, but some tables are filled with 0xff or spaces. */
static bool is_blank(uint64_t word)
{
    return word == (word & 0xff) * UINT64_C(0x0101010101010101);
}

/*
 * Whether 32 bits look like part of a hash or of text, in which most bytes are not zero. A count, a
 * process id, a whole number stored as a double, and two 16-bit positions in an index do not.
 */
static bool is_dense(uint32_t bits)
{
    int filled_bytes = 0;
    for (uint32_t rest = bits; rest; rest >>= 8)
        filled_bytes += (rest & 0xff) != 0;
    bool is_two_small_numbers =
        bits >> 16 <= LARGEST_SMALL_NUMBER && (bits & 0xffff) <= LARGEST_SMALL_NUMBER;
    return bits >> 24 && filled_bytes >= 3 && !is_two_small_numbers;
}

static void note_deposit(struct area *area, struct deposit deposit)
{
    if (area->recent_deposits == MOST_DEPOSITS ||
        !(is_dense((uint32_t)deposit.value) || is_dense(deposit.value >> 32)))
        return;
    area->recent_deposits++;
    list_append(&area->deposits, memcpy(allocate(sizeof deposit), &deposit, sizeof deposit));
}

static void note_page(void *context, const struct shared_page *seen)
{
    struct mappings *mappings = context;
    int write = mappings->present_write;
    uint64_t words[WORDS_PER_PAGE];
    memcpy(words, seen->bytes, sizeof words);
    uint64_t digest = digest_of(words);
    struct area *area = area_of(mappings, seen);
    struct page *page = page_at(area, seen->offset, digest != 0);
    if (!page || page->digest == digest)
        return;
    page->digest = digest;
    if (write != NO_WRITE && !page->words && area->copies < MOST_COPIES) {
        page->words = allocate(sizeof words);
        area->copies++;
    }
    if (page->words)
        memcpy(page->words, words, sizeof words);
    for (size_t i = 0; i < WORDS_PER_PAGE; i++) {
        uint8_t bit = 1 << i % 8;
        if (is_blank(words[i]))
            continue;
        if (write != NO_WRITE && page->words && !(page->is_used[i / 8] & bit))
            note_deposit(area, (struct deposit){write, page, i, words[i]});
        page->is_used[i / 8] |= bit;
    }
}

static void note_changes(struct mappings *mappings, const struct process_tree *tree, int write)
{
    mappings->present_write = write;
    list_foreach (struct area, area, &mappings->areas)
        area->recent_deposits = 0;
    if (tree)
        process_tree_visit_shared_memory(tree, note_page, mappings);
}

void mappings_note_before(struct mappings *mappings, const struct process_tree *tree)
{
    note_changes(mappings, tree, NO_WRITE);
}

void mappings_note_after(struct mappings *mappings, const struct process_tree *tree,
                         const char *key, const char *marker)
{
    note_changes(mappings, tree, (int)mappings->writes.count);
    struct write *write = allocate(sizeof *write);
    *write = (struct write){key ? text_copy(key) : NULL, marker ? text_copy(marker) : NULL};
    list_append(&mappings->writes, write);
}

static bool area_holds(const struct area *area, const char *text)
{
    if (!text || !*text)
        return false;
    /* Joined, so that text is found where it runs from one page into the next. */
    struct buffer changed = {0};
    list_foreach (struct page, page, &area->pages)
        if (page->words)
            buffer_add(&changed, page->words, SHARED_PAGE_SIZE);
    bool holds = memmem(buffer_text(&changed), changed.size, text, strlen(text)) != NULL;
    buffer_release(&changed);
    return holds;
}

/* The area that holds the last write's key or marker, provided that each write's is in some. */
static const struct area *find_by_text(const struct list *areas, const struct list *writes)
{
    const struct area *holder = NULL;
    list_foreach (struct write, write, writes) {
        holder = NULL;
        list_foreach (struct area, area, areas)
            if (!holder && (area_holds(area, write->key) || area_holds(area, write->marker)))
                holder = area;
        if (!holder)
            return NULL;
    }
    return holder;
}

/* Two readings of a clock are near each other, as are two addresses. Two hashes are not. */
static bool are_near(uint64_t one, uint64_t other)
{
    uint64_t distance = one > other ? one - other : other - one;
    return distance <= one >> 12 && distance <= UINT64_C(1) << 40;
}

/*
 * Whether a deposit looks like a stored record: it has not changed since, and is not near a value
 * that another write left. An exact copy by a later write is allowed, because a copy-on-write tree
 * makes those.
 */
static bool is_record(const struct area *area, const struct deposit *deposit)
{
    if (deposit->page->words[deposit->index] != deposit->value)
        return false;
    list_foreach (struct deposit, other, &area->deposits) {
        bool is_copy = other->write > deposit->write && other->value == deposit->value;
        if (other->write != deposit->write && !is_copy && are_near(other->value, deposit->value))
            return false;
    }
    return true;
}

static bool has_record_of_each(const struct area *area, size_t writes)
{
    size_t recorded = 0; /* deposits are in the order of their writes */
    list_foreach (struct deposit, deposit, &area->deposits)
        recorded += (size_t)deposit->write == recorded && is_record(area, deposit);
    return recorded == writes;
}

static bool is_among(const char *path, const struct list *paths)
{
    list_foreach (char, other, paths)
        if (text_is(path, other))
            return true;
    return false;
}

const char *mappings_find_store(const struct mappings *mappings, const struct list *written_files)
{
    if (mappings->writes.count < 2)
        return NULL;
    struct list suspects = {0};
    list_foreach (struct area, area, &mappings->areas)
        if (!is_among(area->name, written_files))
            list_append(&suspects, area);
    const struct area *store = find_by_text(&suspects, &mappings->writes);
    list_foreach (struct area, area, &suspects)
        if (!store && has_record_of_each(area, mappings->writes.count))
            store = area;
    list_release(&suspects, NULL);
    return store ? store->name : NULL;
}
