/* What has been read of HNC's own Deployments, webhooks and CRDs. model/hnc/health.h draws the conclusions. */
#pragma once

#include "model/forest/policy.h"

struct deployment {
    struct policy *policy;
    char *flag_error; /* why the manager would not start, or NULL */
    bool no_webhooks;
    enum certainty available;
    char *why_unavailable; /* in Kubernetes' words, or NULL */
    gint64 unavailable_since;
    char *file; /* or NULL */
    int line;
};

enum component {
    COMPONENT_CRDS,
    COMPONENT_MANAGER,
    COMPONENT_ENDPOINTS, /* of the webhook Service */
    COMPONENT_DRY_RUN,
    COMPONENT_WEBHOOKS, /* their configurations */
    COMPONENT_COUNT,
};

/* All zeros means that the check does not apply, or was not asked for. */
struct component_status {
    bool checked;
    char *why_unchecked; /* or NULL */
    char *outage;        /* what is wrong, or NULL */
    gint64 since;        /* when the outage began, in seconds since 1970; 0 if that is not known */
};

/* Shared by a forest and its previews. */
struct components {
    GPtrArray *deployments;
    struct component_status status[COMPONENT_COUNT];
};

struct components *components_new(void);
struct components *components_ref(struct components *components);
void components_unref(struct components *components);
AUTO_FREE(components, components_unref)
/* Moves the contents to a new one, so that all who share this one see it filled again. */
struct components *components_take(struct components *components);
bool components_equal(const struct components *a, const struct components *b);

/* `policy` is that of the Deployment. It replaces an earlier Deployment of the same name. */
void components_add_deployment(struct components *components, const cJSON *json, struct policy *policy,
                               const char *file, int line);
void components_add_deleted_crd(struct components *components, const char *name, bool is_gone);
void components_report(struct components *components, enum component component, gint64 since, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
/* An outage that `earlier` had keeps its start, and one that has begun since then starts `now`. */
void components_date_outages(struct components *components, const struct components *earlier, gint64 now);
/* Whether HNC is known to run, and every Deployment of it has --no-webhooks. */
bool components_run_without_webhooks(const struct components *components);
