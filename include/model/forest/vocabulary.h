/* HNC's vocabulary. */
#pragma once

#define HNC_GROUP "hnc.x-k8s.io"
#define HNC_VERSION "v1alpha2"
#define HNC_API HNC_GROUP "/" HNC_VERSION
#define RBAC_GROUP "rbac.authorization.k8s.io"

#define HIERARCHY_NAME "hierarchy"
#define HNC_CONFIG_NAME "config"
/* HNC keeps a ResourceQuota of this name in each namespace that a hierarchical quota limits. */
#define USAGE_QUOTA_NAME "hrq." HNC_GROUP

#define SUBNAMESPACE_OF HNC_GROUP "/subnamespace-of"
#define MANAGED_BY HNC_GROUP "/managed-by"
#define INCLUDED_NAMESPACE HNC_GROUP "/included-namespace"
#define INHERITED_FROM HNC_GROUP "/inherited-from"
#define EXCEPTION_PREFIX "propagate." HNC_GROUP "/"
#define TREE_LABEL_SUFFIX ".tree." HNC_GROUP "/depth"
#define NAME_LABEL "kubernetes.io/metadata.name"
#define OPENSHIFT_DESCRIPTION "openshift.io/description"

#define ACTIVITIES_HALTED "ActivitiesHalted"
#define ILLEGAL_PARENT "IllegalParent"
#define PARENT_MISSING "ParentMissing"
#define IN_CYCLE "InCycle"
#define ANCESTOR_HALTED "AncestorHaltActivities"
#define DELETING_CRD "DeletingCRD"

#define BAD_CONFIGURATION "BadConfiguration"
#define ANCHOR_MISSING "SubnamespaceAnchorMissing"
#define ILLEGAL_LABEL "IllegalManagedLabel"
#define ILLEGAL_ANNOTATION "IllegalManagedAnnotation"

#define EVENT_CANNOT_PROPAGATE "CannotPropagateObject" /* on a source */
#define EVENT_CANNOT_UPDATE "CannotUpdateObject"       /* on a copy */
#define EVENT_CANNOT_PARSE "CannotParseSelector"

#define STATE_OK "Ok"
#define STATE_MISSING "Missing"
#define STATE_CONFLICT "Conflict"
#define STATE_FORBIDDEN "Forbidden"

#define MODE_PROPAGATE "Propagate"
#define MODE_ALLOW "AllowPropagate"
#define MODE_IGNORE "Ignore"
#define MODE_REMOVE "Remove"

enum meta { META_LABEL, META_ANNOTATION, META_COUNT };

static inline const char *meta_noun(enum meta meta)
{
    return meta == META_LABEL ? "label" : "annotation";
}

static inline const char *meta_field(enum meta meta)
{
    return meta == META_LABEL ? "labels" : "annotations";
}
