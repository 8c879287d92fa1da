/* While a change runs, the file ID.open exists next to ID.jsonl. Its process holds a lock on that, which tells a change
 * that is running from one that was killed. */
#include "client/apply/journal.h"

#include "client/apply/private_file.h"
#include "client/apply/progress.h"
#include "client/text/input.h"
#include "model/base/error.h"
#include "model/base/json.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENTRY "jsonl"
#define MARKER "open"
#define GAP "unrecorded-change"

enum { PRIVATE_DIRECTORY = 0700, HIGHEST_ID = 999999999, GAP_PLACES = 2 };

/* An entry that this process is writing, or could not store. */
struct open_entry {
    GString *text;
    int marker; /* or -1 */
    bool is_open, is_stored;
};

struct journal {
    char *directory;          /* NULL in memory */
    GHashTable *open_entries; /* by id */
    guint64 revision;
};

static void open_entry_free(void *data)
{
    g_string_free(((struct open_entry *)data)->text, true);
    g_free(data);
}

struct journal *journal_in_memory(void)
{
    struct journal *journal = g_new0(struct journal, 1);
    journal->open_entries = g_hash_table_new_full(NULL, NULL, NULL, open_entry_free);
    return journal;
}

struct journal *journal_of_user(void)
{
    static struct journal *journal;
    if (!journal) {
        journal = journal_in_memory();
        journal->directory = state_path("journal");
    }
    return journal;
}

void journal_release(struct journal *journal)
{
    if (!journal || journal->directory)
        return;
    g_hash_table_unref(journal->open_entries);
    g_free(journal);
}

guint64 journal_revision(const struct journal *journal)
{
    return journal->revision;
}

static struct open_entry *open_entry_of(const struct journal *journal, guint id)
{
    return g_hash_table_lookup(journal->open_entries, GUINT_TO_POINTER(id));
}

static char *path_of(const struct journal *journal, guint id, const char *ending)
{
    return g_strdup_printf("%s/%u.%s", journal->directory, id, ending);
}

static void remove_file(const struct journal *journal, guint id, const char *ending)
{
    g_autofree char *path = path_of(journal, id, ending);
    (void)g_unlink(path);
}

static int id_order(const void *a, const void *b)
{
    return GPOINTER_TO_INT(*(void *const *)a) - GPOINTER_TO_INT(*(void *const *)b);
}

/* Of the files with that ending, in order; for entries, with those that are only in memory. */
static GPtrArray *list_ids(const struct journal *journal, const char *ending, GError **error)
{
    GPtrArray *ids = g_ptr_array_new();
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) directory = journal->directory ? g_dir_open(journal->directory, 0, &cause) : NULL;
    if (cause && cause->code != G_FILE_ERROR_NOENT)
        g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "cannot read the journal: %s", cause->message);
    for (const char *name = NULL; directory && (name = g_dir_read_name(directory));) {
        char *end = NULL;
        guint64 id = *name > '0' && *name <= '9' ? g_ascii_strtoull(name, &end, 10) : 0;
        if (id && id < HIGHEST_ID && *end == '.' && same(end + 1, ending) && !open_entry_of(journal, (guint)id))
            g_ptr_array_add(ids, GUINT_TO_POINTER(id));
    }
    g_autoptr(GList) own = same(ending, ENTRY) ? g_hash_table_get_keys(journal->open_entries) : NULL;
    for (const GList *at = own; at; at = at->next)
        g_ptr_array_add(ids, at->data);
    g_ptr_array_sort(ids, id_order);
    return ids;
}

/* Never call this for this process's own file: closing any descriptor of it would release the lock. */
static bool is_locked(const struct journal *journal, guint id)
{
    g_autofree char *path = path_of(journal, id, MARKER);
    struct flock lock = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool locked = fd >= 0 && fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    if (fd >= 0)
        close(fd);
    return locked;
}

/* Leaves room for an entry of that size. The newest stays whatever its size, so that no id is used twice. */
static void prune(const struct journal *journal, const GPtrArray *ids, size_t size)
{
    for (guint i = ids->len; i-- > 0;) {
        guint id = GPOINTER_TO_UINT(ids->pdata[i]);
        g_autofree char *path = path_of(journal, id, ENTRY);
        GStatBuf status;
        size += g_stat(path, &status) == 0 ? (size_t)status.st_size : 0;
        bool fits = ids->len - i < JOURNAL_MOST_ENTRIES && size <= (size_t)JOURNAL_MOST_MIB * MEBIBYTE;
        if (fits || open_entry_of(journal, id) || is_locked(journal, id))
            continue;
        remove_file(journal, id, MARKER);
        remove_file(journal, id, ENTRY);
    }
}

/* An empty file whose time says that a change was not recorded. The journal's own place may be what is broken. */
static char *gap_path(guint place)
{
    return place ? g_build_filename(g_get_user_cache_dir(), "forester", GAP, NULL) : state_path(GAP);
}

static void mark_unrecorded_change(void)
{
    for (guint place = 0; place < GAP_PLACES; place++) {
        g_autofree char *path = gap_path(place);
        g_autofree char *directory = g_path_get_dirname(path);
        g_mkdir_with_parents(directory, PRIVATE_DIRECTORY);
        (void)g_unlink(path);
        int fd = private_file_create(path);
        if (fd >= 0)
            close(fd);
    }
}

/* In nanoseconds, or 0. */
static gint64 modified_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status.st_mtim.tv_nsec
                                    : 0;
}

/* The time of the last change that may be missing, or 0. On a read-only disk, none could even leave a note. */
static gint64 last_gap(const struct journal *journal)
{
    gint64 last = access(journal->directory, W_OK) == 0 ? 0 : G_MAXINT64;
    for (guint place = 0; place < GAP_PLACES; place++) {
        g_autofree char *path = gap_path(place);
        last = MAX(last, modified_at(path));
    }
    return last;
}

static void fail_to_store(const struct journal *journal, int cause, GError **error)
{
    g_set_error(error, FORESTER_ERROR, ERROR_INPUT, "cannot write the journal in %s: %s", journal->directory,
                g_strerror(cause));
}

static void drop_marker(const struct journal *journal, struct open_entry *own, guint id, bool file_stays)
{
    if (own->marker < 0)
        return;
    if (!file_stays)
        remove_file(journal, id, MARKER);
    close(own->marker);
    own->marker = -1;
}

/* Creating the file claims the id, against any other forester. */
static bool store_header(const struct journal *journal, struct open_entry *own, guint *id)
{
    if (g_mkdir_with_parents(journal->directory, PRIVATE_DIRECTORY) != 0)
        return false;
    g_autofree char *path = path_of(journal, *id, ENTRY);
    int fd;
    while ((fd = private_file_create(path)) < 0 && errno == EEXIST)
        text_replace(&path, path_of(journal, ++*id, ENTRY));
    if (fd < 0)
        return false;
    g_autofree char *marker = path_of(journal, *id, MARKER);
    remove_file(journal, *id, MARKER);
    own->marker = private_file_create(marker);
    if (own->marker >= 0) /* without locks, a running change merely looks interrupted */
        fcntl(own->marker, F_SETLK, &(struct flock){ .l_type = F_WRLCK, .l_whence = SEEK_SET });
    bool stored =
        own->marker >= 0 && private_file_append(fd, own->text->str, own->text->len) && private_file_sync(fd, path);
    int cause = errno;
    close(fd);
    if (!stored) { /* the id may go to another forester */
        drop_marker(journal, own, *id, false);
        remove_file(journal, *id, ENTRY);
    }
    errno = cause;
    return stored;
}

guint journal_begin(struct journal *journal, const cJSON *header, GError **error)
{
    g_autofree char *text = entry_header_line(header);
    g_autoptr(GPtrArray) ids = list_ids(journal, ENTRY, NULL);
    guint id = ids->len ? GPOINTER_TO_UINT(ids->pdata[ids->len - 1]) + 1 : 1;
    struct open_entry *own = g_new(struct open_entry, 1);
    *own = (struct open_entry){ g_string_new(text), .marker = -1, .is_open = true };
    own->is_stored = journal->directory && store_header(journal, own, &id);
    if (own->is_stored) {
        prune(journal, ids, own->text->len);
    } else if (journal->directory) {
        fail_to_store(journal, errno, error);
        mark_unrecorded_change();
    }
    g_hash_table_insert(journal->open_entries, GUINT_TO_POINTER(id), own);
    journal->revision++;
    return id;
}

/* An older entry gets a newline first, in case its last line was cut short. */
void journal_add(struct journal *journal, guint id, const cJSON *line, GError **error)
{
    struct open_entry *own = open_entry_of(journal, id);
    g_autofree char *json = json_print(line);
    g_autofree char *text = g_strconcat(own ? "" : "\n", json, "\n", NULL);
    journal->revision++;
    if (own)
        g_string_append(own->text, text);
    if (!journal->directory || (own && !own->is_stored))
        return;
    g_autofree char *path = path_of(journal, id, ENTRY);
    int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (fd < 0 || !private_file_append(fd, text, strlen(text))) {
        fail_to_store(journal, errno, error);
        /* The progress so far would pass for all that was written. A header alone says that any part may have been. */
        if (own && (fd < 0 || ftruncate(fd, (off_t)strcspn(own->text->str, "\n") + 1) != 0)) {
            remove_file(journal, id, ENTRY);
            mark_unrecorded_change();
        }
        if (own)
            own->is_stored = false;
    }
    if (fd >= 0)
        close(fd);
}

void journal_end(struct journal *journal, guint id, bool needs_notice)
{
    struct open_entry *own = open_entry_of(journal, id);
    own->is_open = false;
    drop_marker(journal, own, id, needs_notice);
    if (own->is_stored)
        g_hash_table_remove(journal->open_entries, GUINT_TO_POINTER(id));
    journal->revision++;
}

static struct entry *read_stored(const struct journal *journal, guint id)
{
    g_autofree char *path = path_of(journal, id, ENTRY);
    g_autoptr(GString) text = input_read_file(path, NULL);
    if (text)
        return entry_parse(id, text->str);
    struct entry *entry = g_file_test(path, G_FILE_TEST_EXISTS) ? entry_parse(id, "\n") : NULL;
    if (entry)
        entry->error_text = "its file cannot be read";
    return entry;
}

static struct entry *read_entry(const struct journal *journal, guint id)
{
    const struct open_entry *own = open_entry_of(journal, id);
    struct entry *entry = own ? entry_parse(id, own->text->str) : read_stored(journal, id);
    if (!entry || entry->has_ended)
        return entry;
    entry->is_running = own ? own->is_open : is_locked(journal, id);
    if (entry->is_running)
        entry->outcome = "unconfirmed";
    if (entry->is_running || own)
        return entry;
    entry_free(entry);
    return read_stored(journal, id); /* it may have ended since it was read */
}

/* An interrupted change is done once a later run of the same steps is. */
static void note_later_finishes(const GPtrArray *entries)
{
    g_autoptr(GHashTable) finished = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = entries->len; i-- > 0;) {
        struct entry *entry = entries->pdata[i];
        g_autoptr(GString) key = g_string_new(entry->cluster ? entry->cluster : entry->server);
        g_string_append_printf(key, " %u", entry->undoes);
        EACH_ITEM (const char, step, entry->undoes ? NULL : entry->steps)
            g_string_append_printf(key, "\n%s", step);
        const struct entry *later = g_hash_table_lookup(finished, key->str);
        if (later && same(entry->outcome, "interrupted") && !entry->error_text && !entry->is_undone) {
            entry->outcome = later->outcome;
            entry->finished_by = later->id;
        } else if (entry->is_finished && !entry->error_text) {
            g_hash_table_insert(finished, g_strdup(key->str), entry);
        }
        entry->is_finished |= later != NULL;
    }
}

GPtrArray *journal_entries(const struct journal *journal, GError **error)
{
    g_autoptr(GPtrArray) ids = list_ids(journal, ENTRY, error);
    gint64 gap = journal->directory ? last_gap(journal) : 0;
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    for (guint i = 0; i < ids->len; i++) {
        struct entry *entry = read_entry(journal, GPOINTER_TO_UINT(ids->pdata[i]));
        if (!entry)
            continue;
        g_autofree char *path = gap && !open_entry_of(journal, entry->id) ? path_of(journal, entry->id, ENTRY) : NULL;
        entry->may_not_be_latest = path && modified_at(path) <= gap;
        g_ptr_array_add(entries, entry);
    }
    note_later_finishes(entries);
    return entries;
}

GPtrArray *journal_unnoticed(const struct journal *journal, struct cluster_identity here)
{
    g_autoptr(GPtrArray) ids = list_ids(journal, MARKER, NULL);
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    for (guint i = 0; i < ids->len; i++) {
        g_autoptr(entry) read = read_entry(journal, GPOINTER_TO_UINT(ids->pdata[i]));
        if (read && entry_is_from(read, here) && same(read->outcome, "interrupted") && !read->is_undone)
            g_ptr_array_add(entries, g_steal_pointer(&read));
    }
    return entries;
}

void journal_mark_noticed(const struct journal *journal, const GPtrArray *entries)
{
    EACH_ITEM (const struct entry, entry, entries)
        remove_file(journal, entry->id, MARKER);
}

const struct entry *entries_find(const GPtrArray *entries, guint id)
{
    EACH_ITEM (const struct entry, entry, entries)
        if (entry->id == id)
            return entry;
    return NULL;
}
