#include "client/open.h"

#include "client/apply/recorded_parents.h"
#include "client/files/files.h"
#include "client/watch/cluster.h"

struct source *source_open(const struct source_options *options, GError **error)
{
    if (options->demo || options->files || options->file.kustomizations)
        return files_open(options, error);
    struct source *cluster = cluster_open(options, error);
    if (cluster)
        source_consult_journal(cluster);
    return cluster;
}
