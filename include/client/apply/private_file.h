/* Files that only their owner may read, and that never replace another. On failure, errno says why. */
#pragma once

#include "model/base/base.h"

/* Open for appending, or -1. */
int private_file_create(const char *path);
bool private_file_append(int fd, const char *text, size_t length);
/* Makes the content and the name outlast a power cut. */
bool private_file_sync(int fd, const char *path);
