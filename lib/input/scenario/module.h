/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A host's ib_cm, as a scenario or --module names it: patched, stock, or a variant's file. */
#ifndef CMSTORM_SCENARIO_MODULE_H
#define CMSTORM_SCENARIO_MODULE_H

#include "model/plan.h"

struct module_choice {
	enum storm_module kind;
	const char *path;	/* of STORM_VARIANT */
};

/* A file's name has a slash or ends in .ko, so that a mistyped word is not taken for one. */
bool module_is_file(const char *text);

/* Reads @text, to which @choice keeps a pointer. It opens no file. */
bool module_parse(const char *text, struct module_choice *choice, GError **error);

/* Gives a host of @plan that module. A file is read, unless this process has done so. */
bool module_assign(struct plan *plan, struct storm_host *host, struct module_choice choice,
		   GError **error);

#endif /* CMSTORM_SCENARIO_MODULE_H */
