/* Finds what the objects of each kind refer to. Each function adds to a list in the form that summary.h describes. */
#pragma once

#include "model/base/base.h"

/* For Deployments, StatefulSets and DaemonSets. */
void find_workload_uses(cJSON *uses, const cJSON *workload);
void find_job_uses(cJSON *uses, const cJSON *job);
void find_cron_job_uses(cJSON *uses, const cJSON *cron_job);
void find_pod_uses(cJSON *uses, const cJSON *pod);
void find_service_account_uses(cJSON *uses, const cJSON *account);
void find_ingress_uses(cJSON *uses, const cJSON *ingress);

void find_network_selectors(cJSON *selects, const cJSON *policy);
void find_webhook_selectors(cJSON *selects, const cJSON *configuration);
/* For admission policies and their bindings. */
void find_admission_policy_selectors(cJSON *selects, const cJSON *object);
