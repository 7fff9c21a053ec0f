/* A command-line client of one JetStream stream, on the official C library. */
#include <inttypes.h>
#include <nats/nats.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

#define STREAM "ORDERS"
#define SUBJECT "orders.new"

#define SECOND INT64_C(1000000000)
#define DUPLICATE_WINDOW (600 * SECOND)
#define WAIT_MS INT64_C(3600000) /* the caller decides when to give up */

/* No error says whether a message was stored, so each one means "try again with the same id". */
static void require(natsStatus status)
{
    if (status == NATS_OK)
        return;
    fprintf(stderr, "%s\n", nats_GetLastError(NULL));
    exit(EX_TEMPFAIL);
}

static jsCtx *connect_to(const char *address)
{
    natsOptions *options = NULL;
    require(natsOptions_Create(&options));
    require(natsOptions_SetURL(options, address));
    require(natsOptions_SetTimeout(options, WAIT_MS));
    require(natsOptions_SetAllowReconnect(options, false));
    require(natsOptions_SetSendAsap(options, true));

    natsConnection *connection = NULL;
    jsCtx *jetstream = NULL;
    require(natsConnection_Connect(&connection, options));
    require(natsConnection_JetStream(&jetstream, connection, &(jsOptions){.Wait = WAIT_MS}));
    return jetstream;
}

static void create(jsCtx *jetstream)
{
    jsStreamConfig config;
    require(jsStreamConfig_Init(&config));
    config.Name = STREAM;
    config.Subjects = (const char *[]){SUBJECT};
    config.SubjectsLen = 1;
    config.Storage = js_FileStorage;
    config.Duplicates = DUPLICATE_WINDOW;
    require(js_AddStream(NULL, jetstream, &config, NULL, NULL));
}

static void publish(jsCtx *jetstream, const char *id, const char *text)
{
    if (!*id) {
        fputs("the id is empty, and so would stop no duplicate\n", stderr);
        exit(EX_DATAERR);
    }
    jsPubOptions options;
    require(jsPubOptions_Init(&options));
    options.MsgId = id; /* sent as the header Nats-Msg-Id */

    jsPubAck *ack = NULL;
    require(js_Publish(&ack, jetstream, SUBJECT, text, (int)strlen(text), &options, NULL));
    printf("{\"seq\": %" PRIu64 ", \"duplicate\": %s}\n", ack->Sequence,
           ack->Duplicate ? "true" : "false");
    jsPubAck_Destroy(ack);
}

static void list(jsCtx *jetstream)
{
    jsStreamInfo *info = NULL;
    require(js_GetStreamInfo(&info, jetstream, STREAM, NULL, NULL));
    for (uint64_t sequence = 1; sequence <= info->State.LastSeq; sequence++) {
        natsMsg *message = NULL;
        natsStatus status = js_GetMsg(&message, jetstream, STREAM, sequence, NULL, NULL);
        if (status == NATS_NOT_FOUND)
            continue;
        require(status);
        printf("%.*s\n", natsMsg_GetDataLength(message), natsMsg_GetData(message));
        natsMsg_Destroy(message);
    }
    jsStreamInfo_Destroy(info);
}

int main(int count, char **words)
{
    if (count == 3 && strcmp(words[2], "create") == 0) {
        create(connect_to(words[1]));
    } else if (count == 5 && strcmp(words[2], "publish") == 0) {
        publish(connect_to(words[1]), words[3], words[4]);
    } else if (count == 4 && strcmp(words[2], "delete") == 0) {
        uint64_t sequence = strtoull(words[3], NULL, 10);
        require(js_DeleteMsg(connect_to(words[1]), STREAM, sequence, NULL, NULL));
    } else if (count == 3 && strcmp(words[2], "list") == 0) {
        list(connect_to(words[1]));
    } else {
        fputs("usage: orders HOST:PORT create | publish ID TEXT | delete SEQ | list\n", stderr);
        return EX_USAGE;
    }
    return 0;
}
