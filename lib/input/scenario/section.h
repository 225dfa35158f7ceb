/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A scenario's sections and their lines, for the planner and for [expect]. Strings are interned. */
#ifndef CMSTORM_SECTION_H
#define CMSTORM_SECTION_H

#include "input/scenario/keys.h"
#include "input/scenario/scenario.h"

/**
 * struct entry - one KEY = VALUE, whose form has been checked
 * @key: its row in the table; NULL in [script] and [expect]
 * @name: the key, in its one spelling
 * @value: the value; a file's path leads there from the working directory
 * @origin: what a message on it starts with: "storm.ini:12" or "--set job.retries=3"
 */
struct entry {
	const struct key *key;
	const char *name;
	const char *value;
	const char *origin;
};

/**
 * struct section - a heading and what stands under it
 * @kind: which
 * @label: the set of a [hosts RANGE] or the name of a [service NAME], else NULL
 * @origin: as an entry's
 * @entries: struct entry
 */
struct section {
	enum section_kind kind;
	const char *label;
	const char *origin;
	GArray *entries;
};

/**
 * struct scenario - a scenario
 * @path: its file
 * @title: its opening comment
 * @sections: one of each kind, at that index; then each that has a label, in order
 * @named: how many hosts its lists have named, for their limit
 */
struct scenario {
	const char *path;
	const char *title;
	GPtrArray *sections;
	unsigned int named;
};

static inline struct section *section_at(const struct scenario *scenario, unsigned int index)
{
	return g_ptr_array_index(scenario->sections, index);
}

static inline struct entry *entry_at(const struct section *section, unsigned int index)
{
	return &g_array_index(section->entries, struct entry, index);
}

#define ORIGIN_SET "--set "

/* Whether an entry comes from the command line. */
static inline bool entry_was_set(const struct entry *entry)
{
	return g_str_has_prefix(entry->origin, ORIGIN_SET);
}

/* A scenario with no key. */
struct scenario *scenario_new(const char *path, const char *title);

/* The section that a file's heading, without its brackets, opens. NULL if it is bad. */
struct section *scenario_open_section(struct scenario *scenario, const char *heading,
				      const char *origin, GError **error);

/* Checks a file's line and adds it. @error does not start with @origin. */
bool scenario_add(struct scenario *scenario, struct section *section, const char *name,
		  const char *value, const char *origin, GError **error);

/* The number of the service of that name, from 1. If there is none, 0 with @error set. */
unsigned int scenario_find_service(const struct scenario *scenario, const char *name,
				   GError **error);

/* The section of the service that has that number, or NULL. */
const struct section *scenario_service(const struct scenario *scenario, unsigned int number);

/* A section's entry of that name, or NULL. */
struct entry *section_find(const struct section *section, const char *name);

/* Reads each of a section's entries into @settings, which must not outlive them. */
void section_apply(const struct section *section, void *settings);

#endif /* CMSTORM_SECTION_H */
