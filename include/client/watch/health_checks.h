/* Turns what has been read of HNC's installation into the status of each of its components. */
#pragma once

#include "client/watch/webhook_probe.h"
#include "model/forest/components.h"

struct health_readings {
    struct informer *deployments;
    struct informer *webhooks, *mutating_webhooks, *endpoints; /* NULL until they are needed */
    struct webhook_probe probe;
    bool watch;
    bool has_seen_deployment;
};

/* Which objects the informers keep. */
bool is_hnc_deployment(const cJSON *deployment);
bool has_hnc_webhook(const cJSON *configuration);
bool belongs_to_service(const cJSON *endpoint_slice);

/* The namespace and name of the Service that HNC's webhooks call; NULL if they call a URL, or are not known. */
const cJSON *webhook_service(const struct health_readings *readings);
bool webhooks_are_installed(const struct health_readings *readings);
/* Adds to components that already have the Deployments. */
void components_add_checks(struct components *components, const struct health_readings *readings);
