/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The module options that a host will use at its next boot. */
#ifndef CMSTAT_MODPROBE_H
#define CMSTAT_MODPROBE_H

#include "sysfs/tree.h"

/**
 * struct module_option - one NAME=VALUE
 * @module: in lower case, with _ for -
 * @name: likewise
 * @value: without quotes; "" for a bare name
 * @place: "FILE:LINE"
 */
struct module_option {
	char *module;
	char *name;
	char *value;
	char *place;
};

GPtrArray *modprobe_options(const struct tree *tree, GPtrArray *unread);

#endif /* CMSTAT_MODPROBE_H */
