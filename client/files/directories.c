#include "client/files/directories.h"

#include "client/files/kustomization.h"
#include "model/forest/diagnostic.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

struct identity {
    dev_t device;
    ino_t inode;
};

struct search {
    GPtrArray *files, *diagnostics, *globs;
    size_t top_length;
    GHashTable *visited; /* of struct identity, so that links neither loop nor repeat a file */
    bool has_linked_file;
};

static void search_directory(struct search *search, const char *path);

static guint identity_hash(const void *identity)
{
    return (guint)((const struct identity *)identity)->inode;
}

static gboolean identity_equal(const void *a, const void *b)
{
    const struct identity *left = a;
    const struct identity *right = b;
    return left->device == right->device && left->inode == right->inode;
}

static bool visit_once(struct search *search, const struct stat *status)
{
    struct identity identity = { status->st_dev, status->st_ino };
    return g_hash_table_add(search->visited, g_memdup2(&identity, sizeof identity));
}

static bool may_hold_manifests(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot)
        return is_kustomization_name(name);
    return !g_ascii_strcasecmp(dot, ".yaml") || !g_ascii_strcasecmp(dot, ".yml") || !g_ascii_strcasecmp(dot, ".json");
}

static const char *without_leading(const char *text, const char *lead)
{
    while (g_str_has_prefix(text, lead))
        text += strlen(lead);
    return text;
}

/* A glob may match the path as it is shown, or any tail of the part below the directory that was given. */
static bool is_excluded(const struct search *search, const char *path)
{
    EACH_ITEM (const char, glob, search->globs) {
        if (fnmatch(glob, without_leading(path, "./"), 0) == 0)
            return true;
        for (const char *tail = path + search->top_length; tail; tail = strchr(tail, '/'))
            if (fnmatch(glob, tail = without_leading(tail, "/"), 0) == 0)
                return true;
    }
    return false;
}

static void fail_with_errno(struct search *search, const char *path)
{
    diagnostic_on_file(search->diagnostics, &CODE_BROKEN_FILE, path, 0, "%s", g_strerror(errno));
}

struct entry {
    bool is_regular; /* as the directory says, which saves a stat call */
    char name[];
};

static int entry_order(const void *a, const void *b)
{
    return strcmp((*(struct entry *const *)a)->name, (*(struct entry *const *)b)->name);
}

static void search_entry(struct search *search, DIR *directory, const struct entry *entry, const char *path)
{
    const char *name = entry->name;
    struct stat status;
    if (is_excluded(search, path))
        return;
    if (entry->is_regular) {
        if (may_hold_manifests(name))
            g_ptr_array_add(search->files, g_strdup(path));
    } else if (fstatat(dirfd(directory), name, &status, 0) != 0) {
        bool is_dead_link = errno == ENOENT || errno == ELOOP;
        if (!is_dead_link || may_hold_manifests(name))
            fail_with_errno(search, path);
    } else if (S_ISDIR(status.st_mode) && visit_once(search, &status)) {
        search_directory(search, path);
    } else if (S_ISREG(status.st_mode) && may_hold_manifests(name)) {
        search->has_linked_file = true;
        g_ptr_array_add(search->files, g_strdup(path));
    }
}

/* POSIX lacks d_type, which saves a stat call for each file. */
static bool is_known_regular(const struct dirent *found G_GNUC_UNUSED)
{
#ifdef DT_REG
    return found->d_type == DT_REG;
#else
    return false;
#endif
}

static void search_directory(struct search *search, const char *path)
{
    DIR *directory = opendir(path);
    if (!directory) {
        fail_with_errno(search, path);
        return;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *found; (found = readdir(directory));) {
        if (found->d_name[0] == '.')
            continue;
        size_t size = strlen(found->d_name) + 1;
        struct entry *entry = g_malloc(sizeof *entry + size);
        entry->is_regular = is_known_regular(found);
        g_strlcpy(entry->name, found->d_name, size);
        g_ptr_array_add(entries, entry);
    }
    g_ptr_array_sort(entries, entry_order);
    const char *separator = g_str_has_suffix(path, "/") ? "" : "/";
    EACH_ITEM (const struct entry, entry, entries) {
        g_autofree char *inner = g_strconcat(path, separator, entry->name, NULL);
        search_entry(search, directory, entry, inner);
    }
    closedir(directory);
}

static void drop_repeated_files(struct search *search)
{
    g_autoptr(GPtrArray) all = search->files;
    search->files = g_ptr_array_new_with_free_func(g_free);
    struct stat status;
    EACH_ITEM (const char, path, all)
        if (stat(path, &status) != 0 || visit_once(search, &status))
            g_ptr_array_add(search->files, g_strdup(path));
}

GPtrArray *directory_files(const char *directory, GStrv excluded, GStrv skipped, GPtrArray *diagnostics)
{
    g_autoptr(GHashTable) visited = g_hash_table_new_full(identity_hash, identity_equal, g_free, NULL);
    g_autoptr(GPtrArray) globs = g_ptr_array_new_with_free_func(g_free);
    struct search search = {
        g_ptr_array_new_with_free_func(g_free), diagnostics, globs, strlen(directory), visited, false
    };
    for (char **glob = excluded; glob && *glob; glob++) {
        const char *bare = without_leading(without_leading(without_leading(*glob, "./"), "**/"), "/");
        g_ptr_array_add(globs, g_strndup(bare, strlen(bare) - g_str_has_suffix(bare, "/")));
    }
    struct stat status;
    for (char **other = skipped; other && *other; other++)
        if (stat(*other, &status) == 0)
            visit_once(&search, &status);
    if (stat(directory, &status) != 0)
        fail_with_errno(&search, directory);
    else if (visit_once(&search, &status))
        search_directory(&search, directory);
    if (search.has_linked_file)
        drop_repeated_files(&search);
    return search.files;
}
