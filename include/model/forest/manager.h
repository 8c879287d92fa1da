/* Finds HNC's manager in a Deployment, and reads its flags as the kubelet and Go would. */
#pragma once

#include "model/forest/policy.h"

/* NULL unless the Deployment runs HNC's manager. */
struct policy *policy_from_deployment(const cJSON *deployment);

/* All flags of the manager, each as --name=value. NULL unless the Deployment runs it. */
GPtrArray *manager_flags(const cJSON *deployment);
/* `name` is without the dashes. */
bool manager_has_switch(const GPtrArray *flags, const char *name);
/* Why the manager would exit as soon as it starts, or NULL. */
char *manager_flags_error(const GPtrArray *flags);
/* Whether a name or an image, which may be NULL, looks like one of HNC's. */
bool mentions_hnc(const char *text);
