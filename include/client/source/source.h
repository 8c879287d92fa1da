/* Where a forest comes from and where its writes go: a live cluster, or files. */
#pragma once

#include "client/http/http.h"
#include "client/source/file_options.h"
#include "model/hnc/write.h"

enum api_status {
    API_ACCEPTED,
    API_REFUSED,
    API_CONFLICT, /* the object is no longer the version that the guard names */
    API_BUSY,     /* not acted on; worth asking again soon */
    API_FAILED,   /* not acted on, and not refused either */
    API_LOST,     /* it may or may not have been acted on */
};

struct api_result {
    enum api_status status;
    const char *message;         /* the reason in the server's words; for an accepted write, its warnings or NULL */
    bool by_webhook;             /* HNC's; another one's refusal keeps its name in the message */
    int retry_after;             /* the seconds that a busy server asks for, or 0 */
    const struct object *object; /* of a read: what is there, or NULL */
    const cJSON *json;           /* from a cluster: the object that was read or written */
};

typedef void (*api_callback)(const struct api_result *result, void *data);

enum permission { PERMISSION_UNKNOWN, PERMISSION_ASKING, PERMISSION_GRANTED, PERMISSION_DENIED };

struct source;

/* Each may be NULL but for send, cancel and free. One request at a time is under way for the same `data`. */
struct source_ops {
    void (*send)(struct source *source, const struct write *write, const struct object *current, bool dry_run,
                 api_callback done, void *data);
    void (*read_back)(struct source *source, const struct object *target, api_callback done, void *data);
    void (*cancel)(struct source *source, void *data);
    void (*discover)(struct source *source);
    void (*want)(struct source *source, const struct resource *resource);
    void (*refresh)(struct source *source, const char *namespace, bool with_subtree);
    void (*read_consistently)(struct source *source);
    void (*focus)(struct source *source, const GPtrArray *namespaces);
    enum permission (*can_i)(struct source *source, const char *verb, const struct resource *resource,
                             const char *namespace, const char *name);
    bool (*awaits_login)(const struct source *source);
    gint64 (*progress_at)(const struct source *source);
    void (*free)(struct source *source);
};

/* The fields change as the main loop runs. */
struct source {
    const struct source_ops *ops;
    struct http *http; /* NULL for files */
    struct forest *forest;
    char *name;         /* the context, or the files */
    char *user;         /* NULL for files */
    GStrv chosen_by;    /* the flags that choose this source again; or NULL */
    char *header_color; /* as the config file spells it; or NULL */
    bool is_cluster, is_demo, read_only;
    bool has_tree;       /* the namespaces and their links have been read once */
    bool is_current;     /* all that is wanted has been read, and is being followed */
    gint64 stale_since;  /* wall-clock microseconds; 0 unless the forest has stopped following the cluster */
    GError *error;       /* why it is stale or does not load, or NULL */
    bool error_persists; /* waiting a few seconds is unlikely to fix it */
    bool needs_root;     /* the user may list nothing cluster-wide, and has named no subtree that can be read */
    bool webhook_down;   /* the last write could not reach HNC's webhook */
    guint64 revision;    /* grows whenever any of these changes */

    GHashTable *recorded_parents; /* the cache of client/apply/recorded_parents.c, or NULL */
    guint64 recorded_in;
    GPtrArray *summaries; /* of files: what their workloads and policies refer to (model/impact/summary.h); else NULL */
};

struct source_options {
    struct kube_flags kube;
    GStrv files;
    struct file_options file;
    bool demo;
    bool read_only;
    GStrv policy;         /* HNC's flags, to stand in for its Deployment; or NULL */
    GStrv roots;          /* the subtrees to read if not all can be; by default the context's namespace */
    bool with_home;       /* read that one as well */
    bool tree_only, once; /* no propagated objects; no watches */
    const struct resource *const *besides; /* with tree_only, those to read all the same, ending at NULL; or NULL */
    bool consistent;                       /* no list may come from a server's cache */
    bool checks_health;                    /* look at HNC's webhooks too, with a dry run unless read_only */
    bool hnc_is_optional;                  /* HNC's CRDs may be missing or disappear, as during an uninstall */
    struct plugin_terminal terminal;
};

void source_free(struct source *source);
AUTO_FREE(source, source_free)

/* Asks again which resources there are, as a CRD may have been installed meanwhile. */
void source_discover(struct source *source);
/* Starts to read a resource, unless it is read already. is_current says when that is done. */
void source_want(struct source *source, const struct resource *resource);
/* Reads a namespace again, if it is polled rather than watched. */
void source_refresh(struct source *source, const char *namespace, bool with_subtree);
/* Reads again whatever may have come from a server's stale cache. is_current says when that is done. */
void source_read_consistently(struct source *source);
/* Names the namespaces on screen, which get the watches when there are not enough for all. */
void source_focus(struct source *source, const GPtrArray *namespaces);
/* What RBAC says, as a hint; ask again while the answer is PERMISSION_ASKING. */
enum permission source_can_i(struct source *source, const char *verb, const struct resource *resource,
                             const char *namespace);
/* Likewise for one object, since a Role may name the objects that it covers. A creation is never judged by name. */
enum permission source_can_i_named(struct source *source, const char *verb, const struct resource *resource,
                                   const char *namespace, const char *name);
/* Whether a credential plugin is running, which may be waiting for a person. */
bool source_awaits_login(const struct source *source);
/* The monotonic time at which part of a list last arrived, or 0. */
gint64 source_progress_at(const struct source *source);
