/* Tests whether the API server can reach HNC's webhook, with a dry run of an empty patch. */
#pragma once

#include "client/source/source.h"
#include "client/watch/informer.h"

struct webhook_probe {
    struct informer_set *informer_set;
    struct source *source;
    bool has_result;
    char *why_untested;            /* or NULL */
    char *failure;                 /* in the server's words, or NULL */
    guint failures;                /* in a row */
    gint64 sent_at, failing_since; /* seconds since 1970 */
    guint64 changes;               /* grows when the result changes */

    enum permission permission;
    struct http_call *call;
    guint timer;
};

/* Unless a test is under way. The informer set's `changed` is called when the result changes. */
void webhook_probe_send(struct webhook_probe *probe);
/* Stops it, and forgets the result. */
void webhook_probe_reset(struct webhook_probe *probe);
