/* Where the backup of an uninstall goes when the same command is run again. */
#pragma once

/* `path`, unless an earlier attempt left its backup there. That one is kept, as it was taken before anything changed,
 * and the result is the first free name of PATH.2, PATH.3 and so on. */
char *uninstall_backup_path(const char *path);
