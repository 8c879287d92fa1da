#include "client/api/lookup_reader.h"

#include "client/api/reader.h"

struct lookup_reader {
    struct lookups *lookups;
    struct reader *reader; /* NULL for files */
    void (*done)(void *data);
    void *data;
};

static void take(const struct reading *reading, const cJSON *item, void *data G_GNUC_UNUSED)
{
    lookup_add(reading->context, item);
}

static void end(const struct reading *reading, enum read_end how, const char *why, void *data)
{
    const struct lookup_reader *reader = data;
    enum lookup_state failure = how == READ_FORBIDDEN ? LOOKUP_FORBIDDEN : LOOKUP_FAILED;
    lookups_finish(reader->lookups, reading->context, how == READ_WHOLLY ? LOOKUP_READ : failure, why);
}

static void idle(void *data)
{
    const struct lookup_reader *reader = data;
    reader->done(reader->data);
}

struct lookup_reader *lookup_reader_new(struct source *source, struct lookups *lookups, void (*done)(void *data),
                                        void *data)
{
    struct lookup_reader *reader = g_new(struct lookup_reader, 1);
    *reader = (struct lookup_reader){ lookups, source->http ? reader_new(source, idle, reader) : NULL, done, data };
    return reader;
}

void lookup_reader_free(struct lookup_reader *reader)
{
    if (reader)
        reader_free(reader->reader);
    g_free(reader);
}

void lookup_reader_start(struct lookup_reader *reader)
{
    for (struct lookup *lookup; (lookup = lookups_take(reader->lookups));) {
        const struct query *query = &lookup->query;
        if (reader->reader)
            reader_add(reader->reader,
                       (struct reading){ query->resource, query->namespace, query->name,
                                         query->metadata_only ? READ_METADATA : READ_OBJECTS, .with_copies = true,
                                         .take = take, .end = end, .context = lookup });
        else
            lookups_finish(reader->lookups, lookup, LOOKUP_UNAVAILABLE, NULL);
    }
}
