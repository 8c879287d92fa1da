/* The checks behind impact.h, and what they share. */
#pragma once

#include "model/impact/relabeling.h"
#include "model/impact/summary.h"
#include "model/plan/planner.h"

/* A request for each namespace is made for at most this many. The rest are reported as unchecked. */
enum { MOST_NAMESPACES_ASKED = 25 };

enum gap { GAP_FORBIDDEN, GAP_FAILED, GAP_TOO_MANY, GAP_UNAVAILABLE, GAP_COUNT };

/* Reads lookups, and keeps track of those that have no answer. */
struct survey {
    const struct forest *live;
    struct lookups *lookups;
    GPtrArray *gaps[GAP_COUNT]; /* what went unchecked for each reason; NULL if nothing did */
    bool is_pending;
};

void survey_clear(struct survey *survey);
typedef struct survey survey;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(survey, survey_clear)

void survey_add_gap(struct survey *survey, enum gap gap, const char *what);
/* Returns whether the state is LOOKUP_READ. Otherwise `what` is unchecked, or still being read. */
bool survey_accepts(struct survey *survey, enum lookup_state state, const char *what);
/* Borrowed summaries, sorted by namespace and name. With `namespaces`, those of others may be left out. */
GPtrArray *survey_list(struct survey *survey, const struct summarized_kind *kind, const GPtrArray *namespaces);
/* A sentence for each reason up to `last`, or NULL if there is nothing to say. */
char *survey_gaps_text(const struct survey *survey, enum gap last);

struct impact {
    struct plan *plan;
    const struct forest *before, *after;
    struct relabeling *relabeling;
    GHashTable *deleted; /* names of namespaces, which lose all their contents even if they are created again */
    struct survey survey;
    GHashTable *counts; /* by code, the warnings so far */
};

/* Past a limit for each code, warnings are only counted. */
void impact_warn(struct impact *impact, const struct code *code, const char *subject, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
void impact_report_counted(struct impact *impact);
/* Whether the object that the summary describes is still there afterwards. */
bool impact_spares(const struct impact *impact, const struct summarized_kind *kind, const cJSON *summary);

/* Each is in a file of its own. */
void check_objects_in_use(struct impact *impact);
void check_selectors(struct impact *impact);
void check_pod_security(struct impact *impact);
void check_quotas_left(struct impact *impact);
void check_lockout(struct impact *impact);
