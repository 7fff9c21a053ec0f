#include "harness/explorer/extent.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"

#include <stdlib.h>

static const char *const search_names[SEARCHES] = {"levels", "levels_at_every_step"};

static struct tally_of_level add_up(const struct extent *extent, int from, int to)
{
    struct tally_of_level sum = {0};
    for (int level = from; level < to; level++) {
        sum.followed += extent->levels[level].followed;
        sum.unfollowed += extent->levels[level].unfollowed;
    }
    return sum;
}

struct tally_of_level explored_total(const struct explored *explored)
{
    struct tally_of_level reduced = add_up(&explored->extents[SEARCH_REDUCED], 0, LEVELS);
    struct tally_of_level more = add_up(&explored->extents[SEARCH_EXHAUSTIVE], 0, LEVELS);
    return (struct tally_of_level){reduced.followed + more.followed,
                                   reduced.unfollowed + more.unfollowed};
}

static void add_bound(struct buffer *text, int faults, bool has_switch)
{
    if (!faults)
        buffer_printf(text, "no fault%s", has_switch ? " and up to one switch" : "");
    else
        buffer_printf(text, "up to %d fault%s%s", faults, faults == 1 ? "" : "s",
                      has_switch ? " and a switch" : "");
}

static void describe_done(struct buffer *text, const struct extent *extent)
{
    struct tally_of_level done = add_up(extent, 0, extent->levels_done);
    long long all = done.followed + done.unfollowed;
    int faults = (extent->levels_done - 1) / LEVELS_PER_FAULT;
    int within = extent->levels_done - faults * LEVELS_PER_FAULT;
    if (done.unfollowed)
        buffer_printf(text, "%lld of the", (long long)done.followed);
    buffer_printf(text, "%s %lld schedule%s with ", done.unfollowed ? "" : "all", all,
                  all == 1 ? "" : "s");
    add_bound(text, faults, within > 1);
    if (faults == 1 && within <= 2) {
        buffer_printf(text, " (but no kill or restart)");
    } else if (faults && within < LEVELS_PER_FAULT) {
        buffer_printf(text, " (with a kill or restart, ");
        add_bound(text, within > 2 ? faults : faults - 1, within <= 2);
        buffer_printf(text, ")");
    }
}

static void describe_extent(struct buffer *text, const struct extent *extent)
{
    long long beyond = add_up(extent, extent->levels_done, LEVELS).followed;
    if (extent->levels_done)
        describe_done(text, extent);
    if (beyond || !extent->levels_done)
        buffer_printf(text, extent->levels_done ? ", and %lld more" : "%lld schedules", beyond);
}

char *explored_describe(const struct explored *explored)
{
    struct buffer text = {0};
    describe_extent(&text, &explored->extents[SEARCH_REDUCED]);
    if (explored->extents[SEARCH_EXHAUSTIVE].levels_done) {
        buffer_printf(&text, "; at every step, ");
        describe_extent(&text, &explored->extents[SEARCH_EXHAUSTIVE]);
    }
    if (explored_total(explored).unfollowed)
        buffer_printf(&text, "; %lld could not be followed",
                      (long long)explored_total(explored).unfollowed);
    return buffer_take(&text);
}

static json_t *extent_to_json(const struct extent *extent)
{
    int count = LEVELS;
    while (count > extent->levels_done && !extent->levels[count - 1].followed &&
           !extent->levels[count - 1].unfollowed)
        count--;
    json_t *levels = json_array();
    for (int level = 0; level < count; level++)
        json_array_append_new(levels,
                              json_pack("{sisbsbsIsIsb}", "faults", level / LEVELS_PER_FAULT,
                                        "boots", level & 2, "switch", level & 1, "followed",
                                        (json_int_t)extent->levels[level].followed, "unfollowed",
                                        (json_int_t)extent->levels[level].unfollowed, "done",
                                        level < extent->levels_done));
    return levels;
}

void explored_put(const struct explored *explored, json_t *result)
{
    struct tally_of_level total = explored_total(explored);
    char *words = explored_describe(explored);
    json_t *object =
        json_pack("{sssIsIsb}", "summary", words, "followed", (json_int_t)total.followed,
                  "unfollowed", (json_int_t)total.unfollowed, "cut_short", explored->was_cut_short);
    for (int search = 0; search < SEARCHES; search++)
        json_object_set_new(object, search_names[search],
                            extent_to_json(&explored->extents[search]));
    json_object_update_new(
        result, json_pack("{sosI}", "explored", object, "trials", (json_int_t)total.followed));
    if (verdict_of(result) == VERDICT_PASS)
        json_object_set_new(result, "reason", json_string(words));
    free(words);
}

static void add_shard(struct extent *extent, const json_t *levels)
{
    int done = 0;
    for (size_t i = 0; i < json_array_size(levels) && i < LEVELS; i++) {
        const json_t *level = json_array_get(levels, i);
        extent->levels[i].followed += member_integer(level, "followed");
        extent->levels[i].unfollowed += member_integer(level, "unfollowed");
        done += member_flag(level, "done");
    }
    if (done < extent->levels_done)
        extent->levels_done = done;
}

struct explored explored_merge(const json_t *shards)
{
    struct explored whole = {{{.levels_done = LEVELS}, {.levels_done = LEVELS}}, false};
    size_t i;
    const json_t *shard;
    json_array_foreach (shards, i, shard) {
        whole.was_cut_short |= member_flag(shard, "cut_short");
        for (int search = 0; search < SEARCHES; search++)
            add_shard(&whole.extents[search], json_object_get(shard, search_names[search]));
    }
    return whole;
}
