/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A storm in which the module is worse: made small, and written as a scenario. */
#ifndef CMSTORM_SEARCH_FIND_H
#define CMSTORM_SEARCH_FIND_H

#include "search/worse.h"

/**
 * struct search_find - a storm in which the module is worse
 * @storm: the number from which it was drawn
 * @kind: the gravest way in which the module was worse
 * @worse: what is known of @text
 * @text: its lines, with no comment and no [expect]; for g_free()
 */
struct search_find {
	unsigned int storm;
	enum worse_kind kind;
	struct worse worse;
	char *text;
};

/* Given the first three members, drops the lines and hosts that @kind does not need. */
void find_shrink(struct hunt *hunt, struct search_find *find);

/* The scenario, for g_free(). Its [expect] holds on stock and fails on the module. */
char *find_scenario(const struct search_find *find);

#endif /* CMSTORM_SEARCH_FIND_H */
