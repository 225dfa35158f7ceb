/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The steps to roll a fix out, and back. cm-cluster.rst and cm-install.rst have them in full. */
#ifndef CMSTORM_REPORT_STEPS_H
#define CMSTORM_REPORT_STEPS_H

#include "report/html.h"

/**
 * struct change - what a fix changes
 * @hosts: where, as a host list
 * @lines: struct fix_line
 * @module: it installs the module
 * @ring: it sets a parameter of ib_core
 * @program: it changes the program's own backlog
 * @storage: some of the hosts may serve storage
 */
struct change {
	const char *hosts;
	const GArray *lines;
	bool module;
	bool ring;
	bool program;
	bool storage;
};

/* Each struct fix_line under the name of its file; for g_free(). */
char *steps_lines(const GArray *lines);

void steps_add(struct page *page, const struct change *change);

/* The same for the module, where a storm has it. Adds nothing if no host has. */
void steps_of_plan(struct page *page, const struct storm *storm);

#endif /* CMSTORM_REPORT_STEPS_H */
