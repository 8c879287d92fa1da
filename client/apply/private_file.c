#include "client/apply/private_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

int private_file_create(const char *path)
{
    return open(path, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

bool private_file_append(int fd, const char *text, size_t length)
{
    while (length) {
        ssize_t written = write(fd, text, length);
        if (written < 0 && errno != EINTR)
            return false;
        text += MAX(written, 0);
        length -= (size_t)MAX(written, 0);
    }
    return true;
}

bool private_file_sync(int fd, const char *path)
{
    if (fsync(fd) != 0)
        return false;
    g_autofree char *directory = g_path_get_dirname(path);
    int directory_fd = open(directory, O_RDONLY | O_CLOEXEC);
    if (directory_fd >= 0) { /* not every file system lets a directory be synced */
        fsync(directory_fd);
        close(directory_fd);
    }
    return true;
}
