#include "model/hnc/health.h"

#include "model/forest/release.h"

struct health forest_health(const struct forest *forest)
{
    const struct manager *manager = policy_manager(forest->policy);
    const char *version = release_name(forest_release(forest, NULL));
    if (manager && manager->is_idle)
        return (struct health){ HEALTH_BROKEN, version, "manager down" };
    return (struct health){ HEALTH_UNKNOWN, version, "health unknown" };
}
