/* What follows from the links between namespaces: kinds, ancestry, halting, anchors and cascading deletion. */
#pragma once

#include "model/forest/forest.h"

/* "full" or "sub". */
const char *ns_kind(const struct ns *ns);
const char *ns_parent_name(const struct ns *ns);
/* In a partial forest, a namespace that may exist although it cannot be read. */
bool ns_is_out_of_sight(const struct ns *ns);

/* The condition that HNC has written, or NULL. */
const struct condition *ns_condition(const struct ns *ns, const char *type);
/* Why it is halted for a reason of its own, whether or not HNC has said so yet; or NULL. */
const char *ns_own_halt(const struct ns *ns);
/* The next namespace up that labels and objects come from. Walking it always ends, even in a cycle. */
const struct ns *ns_inherits_from(const struct ns *ns);
/* The namespace, this one or an ancestor, whose own condition halts it; or NULL. */
const struct ns *ns_halted_by(const struct ns *ns);
/* The topmost namespace whose allowCascadingDeletion applies to this one, or NULL. */
const struct ns *ns_cascade_source(const struct ns *ns);

/* From the top down to the namespace itself, missing and unmanaged parents included, each once. */
GPtrArray *ns_ancestry(const struct ns *ns);
bool ns_is_within(const struct ns *ns, const struct ns *ancestor);
/* The namespace and its descendants, parents first, each once. */
GPtrArray *ns_subtree(const struct ns *ns);
guint ns_subtree_size(const struct ns *ns);
/* Whether a halted namespace that is moved under this one would resume propagation. */
bool ns_can_adopt(const struct ns *ns);
/* "a → b → a", for a member of a cycle. */
char *ns_cycle_text(const struct ns *ns);

/* A subnamespace's anchor, or NULL. */
const struct object *ns_anchor(const struct ns *ns);
/* The state that an anchor has as things stand; NULL when HNC ignores it. */
const char *anchor_state(const struct forest *forest, const struct object *anchor);
/* The state that HNC has written, or failing that the one above. */
const char *anchor_shown_state(const struct forest *forest, const struct object *anchor);
/* Deleting an anchor deletes its namespace if either state is Ok. */
bool anchor_holds_namespace(const struct forest *forest, const struct object *anchor);

struct outline_row {
    const struct ns *ns;
    int depth;
};

/* Every namespace exactly once, as struct outline_row, parents first and siblings by name. With `roots`, only those
 * subtrees. A namespace that is halted by its parent, and one member of each cycle, start a tree of their own. */
GArray *forest_outline(const struct forest *forest, const char *const *roots);
/* The namespace above it in the outline, or NULL. */
const struct ns *ns_outline_parent(const struct ns *ns);
