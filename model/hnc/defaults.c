#include "model/hnc/defaults.h"

#include "model/forest/vocabulary.h"

bool is_in_every_namespace(const struct resource *resource, const char *name)
{
    if (resource == &CONFIG_MAPS)
        return same(name, "kube-root-ca.crt") || same(name, "istio-ca-root-cert") ||
               same(name, "openshift-service-ca.crt");
    if (resource == &RESOURCE_QUOTAS)
        return g_str_has_prefix(name, USAGE_QUOTA_NAME);
    return same(resource->id, "serviceaccounts") && same(name, "default");
}
