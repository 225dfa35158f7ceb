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

#endif
