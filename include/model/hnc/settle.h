/* What HNC will make of a forest. */
#pragma once

#include "model/forest/forest.h"

/* Does in memory all that HNC's controller would: creates subnamespaces, writes states and conditions, and
 * propagates labels, annotations and objects. Settling a second time changes nothing. */
void settle(struct forest *forest);
