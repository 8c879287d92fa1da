/* Keeps a forest's objects of one resource in step with a server: lists them, then watches, and resumes. */
#pragma once

#include "client/http/http.h"
#include "model/forest/forest.h"

enum informer_state {
    INFORMER_LOADING, /* no answer yet */
    INFORMER_CURRENT,
    INFORMER_STALE,   /* it failed or lost its place, and is trying again */
    INFORMER_FAILING, /* the server keeps answering with an error */
    INFORMER_FORBIDDEN,
    INFORMER_ABSENT, /* the server has no such resource or object */
};

/* What the informers of one cluster share. */
struct informer_set {
    struct http *http;
    struct forest *forest;
    gint64 heard_at, progress_at; /* monotonic times of the last bytes, and of the last bytes of a list */
    bool consistent;              /* no list may come from a server's cache */
    /* Called when an informer's state changes, perhaps from inside a transfer: it may only schedule work. */
    void (*changed)(void *data);
    void *data;
    GSList *out_of_sight; /* informers whose objects are yet to be forgotten */
};

struct informer_spec {
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    const char *name;      /* to get one object instead, which cannot be watched */
    bool watch;
    bool on_demand; /* unless it watches, it reads only when told to, and does not try again by itself */
    bool essential; /* its absence is looked into every few seconds */
    bool unstored;  /* its objects stay out of the forest */
    bool (*keeps)(const cJSON *item);               /* if set, which objects to keep whole, in `kept` */
    void (*inspect)(const cJSON *item, void *data); /* like `changed`, it may only schedule work */
    void *data;
};

struct informer {
    struct informer_set *informer_set;
    struct informer_spec spec;
    enum informer_state state;
    bool has_loaded;
    GError *error;        /* of the last try, or NULL */
    bool server_answered; /* that error is the server's, not the network's */
    int status;           /* that it came with */
    guint failures;       /* in a row, and of that status */
    gint64 read_at;       /* when the last list was asked for */

    GTree *kept;     /* cJSON, by name; may be NULL */
    guint64 changes; /* grows when `kept` or the state changes */

    struct http_call *call;
    bool watching; /* the call is a watch */
    guint timer;   /* for the next try, or for a watch to be answered and to catch up */
    struct splitter *splitter;
    GHashTable *listed;  /* the objects seen by the list under way; NULL if it found none in the forest */
    GTree *kept_by_list; /* replaces `kept` when the list ends */
    char *resource_version, *continuation;
    bool may_lag;      /* it was filled from a cache, or has since been away, perhaps to come back to another server */
    bool wants_latest; /* until a list has been read past every cache */
    bool has_place;    /* a watch can resume from the version */
    gint64 opened_at;
    GError *stream_error;
};

struct informer *informer_new(struct informer_set *informer_set, struct informer_spec spec);
void informer_free(struct informer *informer);
/* Tries now instead of later, unless a request is under way. */
void informer_hurry(struct informer *informer);
/* Lists again, past every cache, unless it cannot be read at all. */
void informer_read_latest(struct informer *informer);
void informer_set_watch(struct informer *informer, bool watch);
bool informer_is_listing(const struct informer *informer);
/* Whether it has been read, or is known to be unreadable. Accepts NULL. */
bool informer_has_answered(const struct informer *informer);

/* informer_store.c */
void informer_store(struct informer *informer, const cJSON *item, bool deleted);
/* Its objects that are not stored between these two calls are removed from the forest. */
void informer_begin_list(struct informer *informer);
void informer_end_list(struct informer *informer);
/* Removes them all. */
void informer_forget(struct informer *informer);
/* Does so for the informers that can no longer be read. Call it just before reporting them as unreadable, or their
 * objects would look deleted. */
void informer_set_forget_unseen(struct informer_set *informer_set);
