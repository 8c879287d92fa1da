#include "tui/tui.h"

bool tui_run(const struct tui_options *options G_GNUC_UNUSED, GError **error)
{
    g_set_error(error, G_FILE_ERROR, 0, "this build has no live tree; use forester tree");
    return false;
}

void tui_list_keys(void (*heading)(void *sink, const char *text) G_GNUC_UNUSED,
                   void (*entry)(void *sink, const char *keys, const char *help) G_GNUC_UNUSED,
                   void *sink G_GNUC_UNUSED)
{
}
