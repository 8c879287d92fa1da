/* What the files of the uninstall share, and what its backup needs. */
#pragma once

#include "model/changes/uninstall_scan.h"
#include "model/plan/plan.h"

#define UNINSTALL_TITLE "Uninstall HNC"

/* The sections of plan->report that are read by name. A section has a "title" and "items", and each item a "text". */
#define REPORT_UNCHECKED "unchecked"
#define REPORT_BACKUP "backup"
#define REPORT_STEPS "steps"
#define REPORT_CHECKS "checks"
#define REPORT_LEFTOVERS "leftovers"

/* uninstall_checks.c */

/* Refuses an uninstall that could lose something or could not be finished. */
void uninstall_check(struct plan *plan, struct scan *scan);
/* The namespaces, labels, copies, ResourceQuotas and RoleBindings that must outlast it. */
cJSON *uninstall_baseline(struct scan *scan);
/* A sentence on what is no longer as in that baseline, or NULL. */
char *uninstall_loss(const cJSON *baseline, struct scan *scan);

/* uninstall_report.c */

/* Makes plan->report, and warns of what depends on HNC. */
void uninstall_report(struct plan *plan, struct scan *scan);
/* Adds to the report's commands the flags that chose the cluster, so that none is pasted into another. Either may be
 * NULL. */
void report_add_cluster_flags(cJSON *report, char **flags);
/* As struct query, what the backup must have. The names are borrowed from the plan. */
GArray *uninstall_queries_to_save(const struct plan *plan);
/* Adds an item to a section of it, and returns the item. */
cJSON *report_add(struct plan *plan, const char *section, const char *format, ...) G_GNUC_PRINTF(3, 4);
