/* Finds the word that was probably meant. */
#pragma once

#include "model/base/base.h"

/* A typo is a letter added, dropped or changed, or two that are swapped. Case does not count. */
bool is_within_typos(const char *a, const char *b, size_t typos);
/* The first of the words, which end at NULL, that differs from `typed` only in case, or by a typo or two. */
const char *word_meant(const char *typed, const char *const *words);
