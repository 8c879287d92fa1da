#include "client/api/lookup_reader.h"

#include "client/api/reader.h"

struct lookup_reader {
    struct lookups *lookups;
    struct source *source;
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
    struct lookup *lookup = reading->context;
    if (how == READ_WHOLLY) {
        lookup->warnings = g_strdup(why);
        lookups_finish(reader->lookups, lookup, LOOKUP_READ, NULL);
    } else {
        lookups_finish(reader->lookups, lookup, how == READ_FORBIDDEN ? LOOKUP_FORBIDDEN : LOOKUP_FAILED, why);
    }
}

static void idle(void *data)
{
    const struct lookup_reader *reader = data;
    if (reader->done)
        reader->done(reader->data);
}

struct lookup_reader *lookup_reader_new(struct source *source, struct lookups *lookups, void (*done)(void *data),
                                        void *data)
{
    struct lookup_reader *reader = g_new(struct lookup_reader, 1);
    *reader =
        (struct lookup_reader){ lookups, source, source->http ? reader_new(source, idle, reader) : NULL, done, data };
    return reader;
}

void lookup_reader_free(struct lookup_reader *reader)
{
    if (reader)
        reader_free(reader->reader);
    g_free(reader);
}

static enum read_depth depth_of(const struct query *query)
{
    if (query->metadata_only)
        return READ_METADATA;
    if (query->name && !query->body)
        return READ_EXACTLY;
    return query->reduce && !query->body ? READ_STREAMED : READ_OBJECTS;
}

void lookup_reader_start(struct lookup_reader *reader)
{
    const struct source *source = reader->source;
    for (struct lookup *lookup; (lookup = lookups_take(reader->lookups));) {
        const struct query *query = &lookup->query;
        if (!reader->reader)
            lookups_finish_from_files(reader->lookups, lookup, source->forest, source->summaries);
        else if (query->body && source->read_only)
            lookups_finish(reader->lookups, lookup, LOOKUP_UNAVAILABLE, NULL);
        else
            reader_add(reader->reader,
                       (struct reading){ query->resource, query->namespace, query->name, depth_of(query),
                                         .with_copies = true, .take = take, .end = end, .context = lookup,
                                         .label_selector = query->label_selector,
                                         .may_be_unserved = query->may_be_unserved, .body = query->body });
    }
}

void lookups_read_now(struct source *source, struct lookups *lookups)
{
    struct lookup_reader *reader = lookup_reader_new(source, lookups, NULL, NULL);
    lookup_reader_start(reader);
    while (lookups_are_pending(lookups))
        g_main_context_iteration(NULL, true);
    lookup_reader_free(reader);
}
