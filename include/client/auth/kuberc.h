/* kubectl's preferences file, of which forester follows only the policy on credential plugins. */
#pragma once

#include "model/base/base.h"

/* Fails if the policy denies the command, or if there is a kuberc whose policy cannot be read. */
bool kuberc_allows_plugin(const char *command, GError **error);
