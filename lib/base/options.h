/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The command line of every program: one table drives parsing, help and errors. */
#ifndef CMSTORM_BASE_OPTIONS_H
#define CMSTORM_BASE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum option_type {
	OPTION_FLAG,		/* bool */
	OPTION_TEXT,		/* const char *, into argv */
	OPTION_TEXTS,		/* char **, for g_strfreev(); it may be given several times */
	OPTION_NUMBER,		/* int64_t */
	OPTION_MICROSECONDS,	/* int64_t, from a duration; a bare number is seconds */
};

/**
 * struct option_entry - one option. A table of them ends in an empty one.
 * @name: without its dashes
 * @type: of @value
 * @value: where it is stored; left alone unless the option is given
 * @operand: what the help calls its value
 * @help: what it does; NULL keeps it out of the help
 * @min: the least number
 * @max: the greatest
 * @letter: its short form, or 0
 * @commands: a bit for each command that takes it, where a table serves several
 * @once: a second one is refused; otherwise it wins
 * @given: set if the command line has it
 */
struct option_entry {
	const char *name;
	enum option_type type;
	void *value;
	const char *operand;
	const char *help;
	int64_t min, max;
	char letter;
	unsigned int commands;
	bool once;
	bool given;
};

/**
 * options_parse - read a command line, in which options and operands may mix
 * @argc: as for main()
 * @argv: as for main(); the first is skipped
 * @entries: the options
 * @error: set to bad input
 *
 * Return: the operands, for g_strfreev(), or NULL.
 */
char **options_parse(int argc, char **argv, struct option_entry *entries, GError **error);

/* Prints an option's line of the help. */
void option_print(const struct option_entry *entry);

/**
 * options_parse_or_help - as options_parse(), but --help prints the help and exits
 * @argc: as for main()
 * @argv: as for main()
 * @usage: the help's first lines, after "Usage: "
 * @entries: the options, without --help
 * @error: set to bad input
 *
 * Return: the operands, for g_strfreev(), or NULL.
 */
char **options_parse_or_help(int argc, char **argv, const char *usage,
			     const struct option_entry *entries, GError **error);

#endif /* CMSTORM_BASE_OPTIONS_H */
