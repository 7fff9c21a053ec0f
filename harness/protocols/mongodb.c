/* MongoDB's OP_MSG: a command as a BSON document, and perhaps sequences of documents for it. */
#include "harness/protocols/protocol.h"

enum { OP_QUERY = 2004, OP_MSG = 2013, HEADER_SIZE = 16, LONGEST_MESSAGE = 48000000 };
enum { CHECKSUM_PRESENT = 1, SECTION_BODY = 0, SECTION_SEQUENCE = 1, DEEPEST = 6 };
enum { BSON_STRING = 2, BSON_DOCUMENT = 3, BSON_ARRAY = 4, BSON_BOOLEAN = 8 };

/* What drivers add to every command. */
static const char plumbing[] = "lsid txnNumber autocommit ordered $db $clusterTime $readPreference "
                               "apiVersion apiStrict apiDeprecationErrors recoveryToken comment";

/* The booleans that say how a command works, and the commands whose first value is a collection. */
static const char options[] = "upsert new remove multi startTransaction";
static const char on_collections[] = "insert update delete find findAndModify aggregate count "
                                     "distinct create createIndexes drop";

struct element {
    int type;
    struct bytes name;
    struct bytes value; /* without its length */
};

/* Gives the message's code, and leaves `sent` as its body. 0 if it is not a request. */
static uint64_t take_header(struct bytes *sent)
{
    uint64_t length = bytes_take_little(sent, 4);
    bytes_take(sent, 4); /* its id */
    uint64_t responds_to = bytes_take_little(sent, 4);
    uint64_t code = bytes_take_little(sent, 4);
    if (length <= HEADER_SIZE || length > LONGEST_MESSAGE || responds_to)
        return 0;
    *sent = bytes_take(sent, length - HEADER_SIZE);
    return code;
}

static enum opening opens(struct bytes first)
{
    uint64_t code = take_header(&first);
    return code == OP_MSG || code == OP_QUERY ? OPENS_SO : OPENS_OTHERWISE;
}

/* What follows a length that counts its own four bytes. */
static struct bytes take_sized(struct bytes *bytes)
{
    uint64_t size = bytes_take_little(bytes, 4);
    return bytes_take(bytes, size >= 4 ? size - 4 : SIZE_MAX);
}

static bool take_element(struct bytes *document, struct element *element)
{
    element->type = (int)bytes_take_little(document, 1);
    if (!element->type)
        return false;
    element->name = bytes_take_until(document, '\0');
    size_t size = 0;
    switch (element->type) {
    case BSON_DOCUMENT:
    case BSON_ARRAY:
    case 0x0f: /* code with a scope */
        element->value = take_sized(document);
        return !element->name.is_cut;
    case BSON_STRING:
    case 0x0d: /* code */
    case 0x0e: /* a symbol */
        size = bytes_take_little(document, 4);
        break;
    case 0x05: /* binary data, after its subtype */
        size = bytes_take_little(document, 4) + 1;
        break;
    case 0x0b: /* a regular expression and its options */
        bytes_take_until(document, '\0');
        bytes_take_until(document, '\0');
        break;
    case BSON_BOOLEAN:
        size = 1;
        break;
    case 0x10: /* a small integer */
        size = 4;
        break;
    case 0x01: /* a double, a date, a timestamp and a large integer */
    case 0x09:
    case 0x11:
    case 0x12:
        size = 8;
        break;
    case 0x07: /* an object id */
        size = 12;
        break;
    case 0x13: /* a decimal */
        size = 16;
        break;
    case 0x06: /* undefined, null, and the greatest and least keys */
    case 0x0a:
    case 0x7f:
    case 0xff:
        break;
    default:
        return false;
    }
    element->value = bytes_take(document, size);
    return !element->name.is_cut;
}

/* A field may be named after an id, and is then a value itself. */
static void add_name(struct buffer *text, struct bytes name)
{
    if (bytes_are_name(name, "_$.-"))
        buffer_add(text, name.data, name.size);
    else
        buffer_printf(text, MASK);
}

static void add_value(struct buffer *text, struct element element, int depth, bool has_options);

/* Only the fields of a command, or of one of its `updates`, are options. Any others are data. */
static void add_field(struct buffer *text, struct element field, int depth, bool has_options)
{
    add_name(text, field.name);
    buffer_printf(text, ": ");
    if (has_options && field.type == BSON_BOOLEAN && bytes_are_among(field.name, options))
        buffer_printf(text, "%s", bytes_take_little(&field.value, 1) ? "true" : "false");
    else
        add_value(text, field, depth, !depth && bytes_are_among(field.name, "updates"));
}

static void add_value(struct buffer *text, struct element element, int depth, bool has_options)
{
    bool is_array = element.type == BSON_ARRAY;
    if ((!is_array && element.type != BSON_DOCUMENT) || depth >= DEEPEST) {
        buffer_printf(text, MASK);
        return;
    }
    buffer_printf(text, is_array ? "[" : "{");
    struct element part;
    for (int i = 0; text->size < LONGEST_STATEMENT && take_element(&element.value, &part); i++) {
        buffer_printf(text, "%s", i ? ", " : "");
        if (is_array)
            add_value(text, part, depth + 1, has_options);
        else
            add_field(text, part, depth + 1, has_options);
    }
    bool is_whole = !element.value.is_cut && text->size < LONGEST_STATEMENT;
    buffer_printf(text, "%s%s", is_whole ? "" : ELLIPSIS, is_array ? "]" : "}");
}

/* Such as "find claims filter: {_id: ?}". */
static void add_command(struct buffer *text, struct bytes body)
{
    struct element field;
    if (!take_element(&body, &field) || !bytes_are_name(field.name, ""))
        return;
    add_name(text, field.name);
    if (field.type == BSON_STRING && bytes_are_among(field.name, on_collections)) {
        buffer_printf(text, " ");
        add_name(text, bytes_take_until(&field.value, '\0'));
    }
    while (text->size < LONGEST_STATEMENT && take_element(&body, &field)) {
        if (bytes_are_among(field.name, plumbing))
            continue;
        buffer_printf(text, " ");
        add_field(text, field, 0, true);
    }
}

/* As if the command had it as an array. */
static void add_sequence(struct buffer *text, struct bytes sequence)
{
    struct bytes name = bytes_take_until(&sequence, '\0');
    buffer_printf(text, " ");
    add_name(text, name);
    buffer_printf(text, ": [");
    for (int i = 0; sequence.size && text->size < LONGEST_STATEMENT; i++) {
        buffer_printf(text, "%s", i ? ", " : "");
        add_value(text, (struct element){BSON_DOCUMENT, name, take_sized(&sequence)}, 1,
                  bytes_are_among(name, "updates"));
    }
    buffer_printf(text, "]");
}

static void read_send(const struct conversation *conversation, struct bytes sent,
                      struct statement *statement)
{
    (void)conversation;
    if (take_header(&sent) != OP_MSG)
        return;
    if (bytes_take_little(&sent, 4) & CHECKSUM_PRESENT && !sent.is_cut && sent.size >= 4)
        sent.size -= 4;
    struct buffer sequences = {0};
    while (sent.size && sequences.size < LONGEST_STATEMENT) {
        uint64_t kind = bytes_take_little(&sent, 1);
        if (kind == SECTION_SEQUENCE)
            add_sequence(&sequences, take_sized(&sent));
        else if (kind == SECTION_BODY && !statement->text.size)
            add_command(&statement->text, take_sized(&sent));
        else
            break;
    }
    if (statement->text.size)
        buffer_add(&statement->text, buffer_text(&sequences), sequences.size);
    buffer_release(&sequences);
}

const struct protocol mongodb_protocol = {"mongodb", opens, NULL, read_send};
