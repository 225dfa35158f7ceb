/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The module's parameters by name and as text. rdma/cm_params.h has their table and parser. */
#ifndef MODEL_PARAMETERS_H
#define MODEL_PARAMETERS_H

#include <stdbool.h>

#include <glib.h>
#include <rdma/cm_params.h>

/* A parameter's ID, in either case if @any_case; or -1, with the nearest name in @error. */
int parameter_find(const char *name, bool any_case, GError **error);

/* "NAME=VALUE" for a parameter that is no list, for g_free(). */
char *parameter_option(enum cm_param_id id, int value);

/**
 * parameters_parse - read parameters as modprobe.d has them, so that no bad one reaches a guest
 * @text: NAME=VALUE words, perhaps after "options ib_cm"
 * @error: set on failure
 *
 * Return: the words as the module takes them, for g_strfreev(), or NULL.
 */
char **parameters_parse(const char *text, GError **error);

#endif
