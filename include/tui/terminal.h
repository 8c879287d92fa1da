/* Takes the terminal, and gives it back as it was however the program ends. */
#pragma once

#include "model/base/base.h"

bool terminal_open(bool mouse, GError **error);
void terminal_close(void);
int terminal_input(void);
/* Follows a change of the window's size. */
void terminal_resize(void);

/* Hands the terminal to the shell, a credential plugin or another program, and takes it again. */
void terminal_leave(void);
void terminal_return(void);
bool terminal_is_away(void);
void terminal_suspend(void);

/* Through OSC 52, which reaches the clipboard at the other end of an SSH connection. */
void terminal_copy(const char *text);
void terminal_ring(void);
