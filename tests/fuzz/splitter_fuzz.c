/* However the bytes are cut into chunks, the items, their lines and the verdict are the same. */
#include "client/text/splitter.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool record(const cJSON *item, int line, void *transcript, G_GNUC_UNUSED GError **error)
{
    g_autofree char *json = cJSON_PrintUnformatted(item);
    g_assert(g_utf8_validate(json, -1, NULL));
    g_string_append_printf(transcript, "%d %s\n", line, json);
    return true;
}

static char *split(enum splitter_shape shape, const char *bytes, size_t size, size_t chunk)
{
    GString *transcript = g_string_new(NULL);
    g_autoptr(splitter) subject = splitter_new(shape, record, transcript);
    g_autoptr(GError) error = NULL;
    bool going = true;
    int line = 0;
    for (size_t done = 0; going && done < size && !splitter_yaml_start(subject, &line); done += chunk)
        going = splitter_feed(subject, bytes + done, MIN(chunk, size - done), &error);
    g_autoptr(cJSON) rest = going ? splitter_finish(subject, &error) : NULL;
    g_assert(rest ? !error : error && splitter_error_line(subject) > 0);
    if (rest)
        record(rest, 0, transcript, NULL);
    else
        g_string_append_printf(transcript, "%d %s", splitter_error_line(subject), error->message);
    return g_string_free(transcript, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (enum splitter_shape shape = SPLIT_LIST; shape <= SPLIT_FILE; shape++) {
        g_autofree char *whole = split(shape, (const char *)data, size, size);
        g_autofree char *pieces = split(shape, (const char *)data, size, 1 + size % 7);
        g_assert(same(whole, pieces));
    }
    return 0;
}
