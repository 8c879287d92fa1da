/* cmocka, with the headers that it needs first, and an assertion for messages. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#define assert_holds(text, part)                                                                                       \
    do {                                                                                                               \
        const char *whole_text = (text);                                                                               \
        if (!strstr(whole_text, (part)))                                                                               \
            fail_msg("\"%s\" is not in \"%s\"", (part), whole_text);                                                   \
    } while (0)
