/* Keeps a forest's objects of one resource in step with a server: lists them, then watches, and resumes. */
#pragma once

#include "client/http/http.h"
#include "model/forest/forest.h"

enum feed_state {
    FEED_LOADING, /* no answer yet */
    FEED_CURRENT,
    FEED_STALE,   /* it failed or lost its place, and is trying again */
    FEED_FAILING, /* the server keeps answering with an error */
    FEED_FORBIDDEN,
    FEED_ABSENT, /* the server has no such resource or object */
};

/* What the feeds of one cluster share. */
struct feed_hub {
    struct http *http;
    struct forest *forest;
    gint64 heard_at, progress_at; /* monotonic times of the last bytes, and of the last bytes of a list */
    bool consistent;              /* no list may come from a server's cache */
    /* Called when a feed's state changes, perhaps from inside a transfer: it may only schedule work. */
    void (*changed)(void *data);
    void *data;
    GSList *out_of_sight; /* feeds whose objects are yet to be forgotten */
};

struct feed_spec {
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    const char *name;      /* to get one object instead, which cannot be watched */
    bool watch;
    bool on_demand; /* unless it watches, it reads only when told to, and does not try again by itself */
    bool essential; /* its absence is looked into every few seconds */
    bool unstored;  /* its objects are only inspected */
    void (*inspect)(const cJSON *item, void *data); /* like `changed`, it may only schedule work */
    void *data;
};

struct feed {
    struct feed_hub *hub;
    struct feed_spec spec;
    enum feed_state state;
    bool has_loaded;
    GError *error;        /* of the last try, or NULL */
    bool server_answered; /* that error is the server's, not the network's */
    int status;           /* that it came with */
    guint failures;       /* in a row, and of that status */
    gint64 read_at;       /* when the last list was asked for */

    struct http_call *call;
    bool watching; /* the call is a watch */
    guint timer;   /* for the next try, or for a watch to be answered and to catch up */
    struct splitter *splitter;
    GHashTable *listed; /* the objects seen by the list under way; NULL if it found none in the forest */
    char *version, *continuation;
    bool may_lag;      /* it was filled from a cache, or has since been away, perhaps to come back to another server */
    bool wants_latest; /* until a list has been read past every cache */
    bool has_place;    /* a watch can resume from the version */
    gint64 opened_at;
    GError *stream_error;
};

struct feed *feed_new(struct feed_hub *hub, struct feed_spec spec);
void feed_free(struct feed *feed);
/* Tries now instead of later, unless a request is under way. */
void feed_hurry(struct feed *feed);
/* Lists again, past every cache, unless it cannot be read at all. */
void feed_read_latest(struct feed *feed);
void feed_set_watch(struct feed *feed, bool watch);
bool feed_is_listing(const struct feed *feed);

/* feed_store.c */
void feed_store(struct feed *feed, const cJSON *item, bool deleted);
/* Its objects that are not stored between these two calls are removed from the forest. */
void feed_begin_list(struct feed *feed);
void feed_end_list(struct feed *feed);
/* Removes them all. */
void feed_forget(struct feed *feed);
/* Does so for the feeds that can no longer be read. The hub's owner calls it in the turn in which it says why, as
 * objects that went any earlier would look deleted. */
void feed_hub_forget_unseen(struct feed_hub *hub);
