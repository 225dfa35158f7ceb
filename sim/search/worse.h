/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Whether a module does worse than stock in one storm, and in what way. */
#ifndef CMSTORM_SEARCH_WORSE_H
#define CMSTORM_SEARCH_WORSE_H

#include "search/promises.h"
#include "search/storms.h"

/* The gravest come first. From the exceptions on, they are only counted, and are no finds. */
enum worse_kind {
	WORSE_BREAKS,
	WORSE_ENDS_TWICE,
	WORSE_LOSES_MORE,
	WORSE_FIRST_PROMISE,
	WORSE_FIRST_EXCEPTION = WORSE_FIRST_PROMISE + PROMISES,
	WORSE_NONE = WORSE_FIRST_EXCEPTION,	/* where a find's kind is asked for */
	WORSE_SLOWER = WORSE_FIRST_EXCEPTION + EXCEPTIONS,
	WORSE_MORE_MADS,
	WORSE_KINDS
};

/* Of each kind: its key in JSON, and a sentence without its full stop. */
extern const struct worse_name {
	const char *key;
	const char *words;
} worse_names[WORSE_KINDS];

/* What one run came to. */
struct worse_figures {
	double established;
	double time_s;
	double longest_s;
};

/**
 * struct worse - what is known of one storm
 * @checked: each kind that could have shown
 * @found: each that did
 * @at_once: each that did under the first seed, with which the storm is as its text says
 * @stock: under the first seed
 * @module: likewise; zero if it broke the guest
 * @report: the start of how it broke the guest, or ""
 */
struct worse {
	bool checked[WORSE_KINDS];
	bool found[WORSE_KINDS];
	bool at_once[WORSE_KINDS];
	struct worse_figures stock;
	struct worse_figures module;
	char report[512];
};

/* Runs a storm with the first seed alone, which fills in @at_once. False if it did not run. */
bool worse_glance(struct hunt *hunt, const struct generator *generator, struct worse *worse);

/* As worse_glance(), and then with further seeds if @wanted needs them. WORSE_NONE means any kind. */
bool worse_examine(struct hunt *hunt, const struct generator *generator, enum worse_kind wanted,
		   struct worse *worse);

/* The gravest kind that was found and is no exception, or WORSE_NONE. */
enum worse_kind worse_gravest(const struct worse *worse);

#endif /* CMSTORM_SEARCH_WORSE_H */
