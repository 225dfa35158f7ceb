/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * A scenario as its author wrote it. Each value is checked as it comes in; what
 * depends on the topology, such as a range of hosts, is checked by the planner.
 * Errors have the code STORM_EXIT_INPUT, and start with the file and line.
 */
#ifndef CMSTORM_SCENARIO_H
#define CMSTORM_SCENARIO_H

#include <glib.h>
#include <stdbool.h>

/* JSON readers keep a number in a double. */
#define STORM_MAX_SEED ((1LL << 53) - 1)

/* The entries of struct option_entry that every command with a scenario has. */
#define SCENARIO_OPTION_SET(sets) \
	{ "set", OPTION_TEXTS, sets, "SECTION.KEY=VALUE", \
	  .help = "add to the scenario; an empty value removes the key" }
#define SCENARIO_OPTION_SEED(seed) \
	{ "seed", OPTION_NUMBER, seed, "N", "seed of all random choices (1)", \
	  .max = STORM_MAX_SEED }
#define SCENARIO_OPTION_JSON(json) \
	{ "json", OPTION_FLAG, json, .help = "print the result as JSON" }

struct scenario;

/**
 * scenario_read - read a scenario file
 * @path: the file
 * @error: set on failure
 *
 * Return: the scenario, or NULL.
 */
struct scenario *scenario_read(const char *path, GError **error);

/* scenario_read(), and then scenario_set() for each of @sets, which may be NULL. */
struct scenario *scenario_read_with(const char *path, char *const *sets, GError **error);

/**
 * scenario_parse - read a scenario from memory
 * @text: its text
 * @path: what messages call it; the files that it names are relative to this
 * @error: set on failure
 *
 * Return: the scenario, or NULL.
 */
struct scenario *scenario_parse(const char *text, const char *path, GError **error);

struct scenario *scenario_copy(const struct scenario *scenario);

/* @scenario may be NULL. */
void scenario_free(struct scenario *scenario);

/* The path that it was read from. */
const char *scenario_path(const struct scenario *scenario);

/* False, with @error set, if the output @path is the scenario or a file that it names. */
bool scenario_spares(const struct scenario *scenario, const char *path, GError **error);

/* The comment that opens the file, as one line, or "". It is the user's text: escape it. */
const char *scenario_title(const struct scenario *scenario);

/**
 * scenario_set - add to a section, as --set does
 * @scenario: the scenario
 * @assignment: SECTION.KEY=VALUE; an empty value removes the key from that section
 * @error: set on failure, which leaves @scenario as it was
 *
 * Return: false if the assignment is bad.
 */
bool scenario_set(struct scenario *scenario, const char *assignment, GError **error);

/**
 * scenario_force - give every host one value, whatever the range sections say
 * @scenario: the scenario
 * @key: a key of [hosts]; later calls of scenario_set() can make exceptions
 * @value: its value; "" for the default
 * @error: set on failure
 *
 * Return: false if the key or value is bad.
 */
bool scenario_force(struct scenario *scenario, const char *key, const char *value, GError **error);

/**
 * scenario_use_module - change the module of every host that is not stock, as --module does
 * @scenario: the scenario
 * @value: as of the key module; a file is relative to the working directory
 * @everywhere: that of the stock hosts too
 * @error: set on failure
 *
 * Return: false if @value is bad.
 */
bool scenario_use_module(struct scenario *scenario, const char *value, bool everywhere,
			 GError **error);

/* Removes every key of a section, such as "expect" or "script". */
void scenario_clear(struct scenario *scenario, const char *section);

/**
 * scenario_text - write a scenario out, with no comment and with absolute paths
 * @scenario: the scenario
 *
 * Return: text that scenario_parse() reads as the same scenario, for g_free().
 */
char *scenario_text(const struct scenario *scenario);

/**
 * scenario_digest - tell whether two scenarios are the same storm
 * @scenario: the scenario
 *
 * The digest covers the contents of the files that the scenario names, but not
 * their paths, the comments, the order of keys or [expect].
 *
 * Return: SHA-256 in hexadecimal, for g_free().
 */
char *scenario_digest(const struct scenario *scenario);

#endif /* CMSTORM_SCENARIO_H */
