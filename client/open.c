#include "client/open.h"

#include "client/files/files.h"
#include "client/watch/cluster.h"

struct source *source_open(const struct source_options *options, GError **error)
{
    return options->demo || options->files || options->file.kustomizations ? files_open(options, error)
                                                                           : cluster_open(options, error);
}
