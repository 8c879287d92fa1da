/* Shared by the tests of the parsers and of the files that they read. */
#pragma once

#include "model/base/base.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* `expected` is compact JSON with ' for ". */
void reading_assert_json(const cJSON *value, const char *expected);
/* Asserts an input error whose message matches a pattern, in which * is any text. */
void reading_assert_error(const GError *error, const char *pattern);

char *reading_repeat(const char *before, const char *middle, int times, const char *after);
/* A value full of the characters and words that are awkward in YAML and JSON. */
cJSON *reading_random_value(GRand *random, int depth);

/* A group's set-up and teardown: an empty directory that is both the working and the XDG config directory. */
int reading_enter_directory(void **state);
int reading_leave_directory(void **state);
/* Creates the directories on the way too. */
void reading_write_file(const char *path, const char *text);
