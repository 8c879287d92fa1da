/* Every diagnostic code: CODE(symbol, name, level, flags). Scripts rely on the names. A name that is reported at more
 * than one level has a row for each. Include this with CODE defined. */
#include "model/forest/codes/files.h"
#include "model/forest/codes/impact.h"
#include "model/forest/codes/plan.h"
#include "model/forest/codes/problems.h"
#include "model/forest/codes/restore.h"
#include "model/forest/codes/uninstall.h"
