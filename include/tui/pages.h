/* What forester has to say about a namespace, a forest or a plan. Each function adds to a page. */
#pragma once

#include "client/run.h"
#include "tui/page.h"
#include "tui/rows.h"

void page_overview(struct page *page, const struct ns *ns);
void page_labels(struct page *page, const struct ns *ns);
/* Links are "RESOURCE/NAMESPACE/NAME" of the object. */
void page_objects(struct page *page, const struct ns *ns);
/* Links are "NAMESPACE/BINDING SUBJECT". */
void page_access(struct page *page, const struct ns *ns);
/* Links are "NAMESPACE/NAME/RESOURCE" of the limit. */
void page_quota(struct page *page, const struct ns *ns);
char *namespace_yaml(const struct ns *ns);

/* Links are those of problem_key. */
void page_problems(struct page *page, const GPtrArray *problems, const struct source *source);
char *problem_key(const struct problem *problem);
/* Links are the resources' ids. */
void page_modes(struct page *page, const struct forest *forest);
/* Says that a resource could not be read, if so, and returns whether it did. */
bool page_gap_of(struct page *page, const struct forest *forest, const struct resource *resource);
/* What was assumed or could not be read, if anything. */
void page_caveats(struct page *page, const struct forest *forest);

guint plan_namespaces_changed(const struct plan *plan);
void page_findings(struct page *page, const struct plan *plan);
/* Whether the rules and the server accept it. */
void page_verdict(struct page *page, const struct run *run);
/* The steps of a change that takes several, and which of them the server has not checked yet. */
void page_steps(struct page *page, const struct run *run);
/* The effects in groups, at most `most` lines for each kind. */
void page_summary(struct page *page, const struct plan *plan, guint most);
void page_effects(struct page *page, const GPtrArray *effects);
void page_requests(struct page *page, const struct plan *plan);
/* What was written, what was not, and which effects are real. */
void page_outcome(struct page *page, const struct run *run);
/* The manifests to commit instead. */
char *plan_yaml(const struct plan *plan, const struct forest *forest);
/* The command that makes a fix, quoted for a shell; NULL for a kind of change that fixes no problem, and for an
 * exception, since only a person can tell what was meant. */
char *change_command(const struct change *change, const struct source *source);

/* How each severity stands out. */
const char *severity_glyph(enum severity severity);
enum role severity_role(enum severity severity);
/* "full", "sub", "external" or "unmanaged". */
const char *ns_kind_word(const struct ns *ns);

struct badge {
    enum role role;
    char text[96];
};

enum { MOST_BADGES = 4 };

/* What the tree says after a namespace's name. Returns how many. */
int row_badges(const struct row *row, struct badge badges[MOST_BADGES]);
