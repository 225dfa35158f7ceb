/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The patched module's parameters, checked here so that a bad one never reaches the guest. */
#ifndef CMSTORM_MODPARAM_H
#define CMSTORM_MODPARAM_H

#include <glib.h>

/**
 * modparam_parse - read parameters as modprobe.d has them
 * @text: NAME=VALUE words, perhaps after "options ib_cm"
 * @error: set on failure
 *
 * Return: the words as the module takes them, for g_strfreev(), or NULL.
 */
char **modparam_parse(const char *text, GError **error);

#endif /* CMSTORM_MODPARAM_H */
