#include "client/apply/uninstall_backup.h"

#include "model/changes/uninstall.h"

#include <stdio.h>

/* An attempt that was killed at the wrong moment leaves an empty file. */
static bool is_from_earlier_attempt(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char header[1024] = "";
    size_t length = fread(header, 1, sizeof header - 1, file);
    (void)fclose(file);
    return !length || (*header == '#' && strstr(header, "before: " UNINSTALL_TITLE "\n"));
}

char *uninstall_backup_path(const char *path)
{
    char *candidate = g_strdup(path);
    for (guint attempt = 2; is_from_earlier_attempt(candidate); attempt++)
        text_replace(&candidate, g_strdup_printf("%s.%u", path, attempt));
    return candidate;
}
