#include "client/apply/owners.h"

static const char *uid_of_owner(const struct run *run, const cJSON *reference, const char *namespace)
{
    const char *name = json_text(reference, "name");
    const char *kind = json_text(reference, "kind");
    if (same(kind, NAMESPACES.kind)) { /* HNC creates a subnamespace, so no write returns it */
        const struct ns *ns = forest_namespace(run->source->forest, name);
        return ns ? ns->self->uid : NULL;
    }
    for (guint i = run->position; i-- > 0;) {
        const struct write *write = run->plan->writes->pdata[i];
        const struct object *target = write->target;

        if (same(target->name, name) && write->patch && run->attempts[i].uid && same(target->resource->kind, kind) &&
            same(target->namespace, namespace) &&
            g_str_has_prefix(json_text(reference, "apiVersion"), target->resource->group))
            return run->attempts[i].uid;
    }
    return NULL;
}

void run_fill_in_owners(const struct run *run, const struct write *write)
{
    cJSON *references = write->is_untracked ? json_get(json_get(write->patch, "metadata"), "ownerReferences") : NULL;
    for (cJSON *reference = references ? references->child : NULL, *next; reference; reference = next) {
        next = reference->next;
        if (json_get(reference, "uid"))
            continue;
        const char *uid = uid_of_owner(run, reference, write->target->namespace);
        if (uid)
            json_add_text(reference, "uid", uid);
        else
            cJSON_Delete(cJSON_DetachItemViaPointer(references, reference));
    }
}
