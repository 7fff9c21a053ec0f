#include "harness/process/transcript.h"

#include "harness/base/memory.h"
#include "harness/process/pipe_reader.h"

#include <stdlib.h>
#include <string.h>

enum { PASSAGE_BYTES = 16384 };

void transcript_start(struct transcript *transcript)
{
    transcript_stop(transcript);
    transcript->is_recording = true;
}

void transcript_stop(struct transcript *transcript)
{
    list_foreach (struct passage, passage, &transcript->passages)
        buffer_release(&passage->text);
    list_release(&transcript->passages, free);
    transcript->page = 0;
    transcript->is_recording = false;
}

void transcript_turn_page(struct transcript *transcript)
{
    list_foreach (struct pipe_reader, pipe, &transcript->pipes)
        pipe_reader_drain(pipe);
    transcript->page++;
}

static struct passage *find_latest(const struct transcript *transcript, struct speaker speaker)
{
    for (size_t i = transcript->passages.count; i--;) {
        struct passage *passage = transcript->passages.items[i];
        if (passage->speaker.process == speaker.process)
            return passage;
    }
    return NULL;
}

static void extend(struct passage *passage, const char *data, size_t size)
{
    size_t room = PASSAGE_BYTES - passage->text.size;
    size_t kept = size < room ? size : room;
    buffer_add(&passage->text, data, kept);
    for (const char *at = data + kept; (at = memchr(at, '\n', (size_t)(data + size - at))); at++)
        passage->lines_lost++;
}

void transcript_add(struct transcript *transcript, struct speaker speaker, bool is_mid_line,
                    const char *data, size_t size)
{
    if (!transcript->is_recording)
        return;
    struct passage *passage = find_latest(transcript, speaker);
    /* A line is kept whole or not at all, since a secret is often known by the name before it. */
    if (is_mid_line) {
        const char *line_feed = memchr(data, '\n', size);
        size_t rest = line_feed ? (size_t)(line_feed - data) + 1 : size;
        if (passage)
            extend(passage, data, rest);
        data += rest;
        size -= rest;
    }
    if (!size)
        return;
    if (!passage || passage->page != transcript->page) {
        passage = allocate(sizeof *passage);
        *passage = (struct passage){.speaker = speaker, .page = transcript->page};
        list_append(&transcript->passages, passage);
    }
    extend(passage, data, size);
}

void transcript_release(struct transcript *transcript)
{
    transcript_stop(transcript);
    list_release(&transcript->pipes, NULL);
}
