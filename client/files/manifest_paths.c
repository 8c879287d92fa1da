/* Which files a path given to -f stands for. */
#include "client/files/manifests.h"

#include "client/text/input.h"

#include <dirent.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

struct search {
    manifest_found found;
    void *data;
    GHashTable *visited; /* by device and inode, so that links neither loop nor repeat a file */
};

static bool read_folder(struct search *search, const char *path, GError **error);

static bool fail_with_errno(const char *path, GError **error)
{
    return input_fail(error, path, 0, "%s", g_strerror(errno));
}

static bool read_file(const struct search *search, const char *path, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_with_errno(path, error);
    bool read = manifests_read_stream(path, file, search->found, search->data, error);
    (void)fclose(file);
    return read;
}

static bool has_manifest_extension(const char *path)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    return g_str_has_suffix(lower, ".yaml") || g_str_has_suffix(lower, ".yml") || g_str_has_suffix(lower, ".json");
}

static bool visit_once(struct search *search, const struct stat *status)
{
    return g_hash_table_add(search->visited,
                            g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino));
}

static bool read_entry(struct search *search, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        bool is_dead_link = errno == ENOENT || errno == ELOOP;
        return is_dead_link && !has_manifest_extension(path) ? true : fail_with_errno(path, error);
    }
    if (S_ISDIR(status.st_mode))
        return !visit_once(search, &status) || read_folder(search, path, error);
    if (S_ISREG(status.st_mode) && has_manifest_extension(path))
        return !visit_once(search, &status) || read_file(search, path, error);
    return true;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* Not alphasort, whose order depends on the locale. */
static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool read_folder(struct search *search, const char *path, GError **error)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, is_visible, compare_entries);
    bool going = count >= 0 || fail_with_errno(path, error);
    for (int i = 0; i < count; i++) {
        g_autofree char *inner = g_build_filename(path, entries[i]->d_name, NULL);
        going = going && read_entry(search, inner, error);
        free(entries[i]);
    }
    free((void *)entries);
    return going;
}

bool manifests_read(const char *path, manifest_found found, void *data, GError **error)
{
    if (same(path, "-"))
        return manifests_read_stream("stdin", stdin, found, data, error);
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct search search = { .found = found, .data = data, .visited = visited };
    return g_file_test(path, G_FILE_TEST_IS_DIR) ? read_entry(&search, path, error) : read_file(&search, path, error);
}
