// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"
#include "base/value.h"

/* getopt_long() returns an option's index plus this, which no character reaches. */
#define FIRST_OPTION 256
/* And this for an operand, if its string begins with "-". */
#define OPERAND 1

static size_t count_entries(const struct option_entry *entries)
{
	size_t count = 0;

	while (entries[count].name)
		count++;
	return count;
}

static void append_text(char ***texts, const char *text)
{
	size_t count = *texts ? g_strv_length(*texts) : 0;

	*texts = g_renew(char *, *texts, count + 2);
	(*texts)[count] = g_strdup(text);
	(*texts)[count + 1] = NULL;
}

static bool store_microseconds(const struct option_entry *entry, const char *text, GError **error)
{
	g_autofree char *seconds = g_strconcat(text, "s", NULL);
	int64_t *us = entry->value;
	long long ns = -1;

	if (value_duration(text, &ns, NULL) || value_duration(seconds, &ns, NULL))
		*us = (ns + 500) / 1000;
	if (ns >= 0 && *us >= entry->min && *us <= entry->max)
		return true;
	return error_refuse(error, "--%s: \"%s\" is not a time from %gms to %gs, such as 500ms or 2s",
			    entry->name, text, (double)entry->min / 1e3, (double)entry->max / 1e6);
}

static bool store(struct option_entry *entry, const char *text, GError **error)
{
	if (entry->given && entry->once)
		return error_refuse(error, "--%s is given twice, and takes one %s", entry->name,
				    entry->operand);
	entry->given = true;
	switch (entry->type) {
	case OPTION_FLAG:
		*(bool *)entry->value = true;
		return true;
	case OPTION_TEXT:
		*(const char **)entry->value = text;
		return true;
	case OPTION_TEXTS:
		append_text(entry->value, text);
		return true;
	case OPTION_MICROSECONDS:
		return store_microseconds(entry, text, error);
	default:
		if (g_ascii_string_to_signed(text, 10, entry->min, entry->max, entry->value, NULL))
			return true;
		return error_refuse(error,
				    "--%s: \"%s\" is not a whole number from %" PRId64 " to %" PRId64,
				    entry->name, text, entry->min, entry->max);
	}
}

/* @word is the argument that getopt_long() has refused. */
static bool refuse(const struct option_entry *entries, const char *word, GError **error)
{
	size_t count = count_entries(entries);
	g_auto(GStrv) names = g_new0(char *, count + 1);
	g_autofree char *name = g_strndup(word, strcspn(word, "="));

	if (optopt >= FIRST_OPTION)
		return error_refuse(error, "%s takes no value", name);
	if (optopt)
		return error_refuse(error, "unknown option \"-%c\"; --help lists them", optopt);
	for (size_t i = 0; i < count; i++)
		names[i] = g_strconcat("--", entries[i].name, NULL);
	return value_unknown(error, "option", name, (const char *const *)names);
}

static struct option_entry *find_entry(struct option_entry *entries, int found)
{
	if (found >= FIRST_OPTION)
		return &entries[found - FIRST_OPTION];
	while (entries->letter != found)
		entries++;
	return entries;
}

char **options_parse(int argc, char **argv, struct option_entry *entries, GError **error)
{
	size_t count = count_entries(entries);
	g_autofree struct option *table = g_new0(struct option, count + 1);
	g_autoptr(GString) letters = g_string_new("-:");
	g_auto(GStrv) operands = g_new0(char *, 1);
	bool good = true;
	int found;

	for (size_t i = 0; i < count; i++) {
		bool takes_value = entries[i].type != OPTION_FLAG;

		table[i] = (struct option){ entries[i].name, takes_value, NULL,
					    FIRST_OPTION + (int)i };
		if (entries[i].letter)
			g_string_append_printf(letters, "%c%s", entries[i].letter,
					       takes_value ? ":" : "");
	}

	optind = 0;
	while (good && (found = getopt_long(argc, argv, letters->str, table, NULL)) != -1) {
		if (found == OPERAND)
			append_text(&operands, optarg);
		else if (found == ':')
			good = error_refuse(error, "%s needs a value", argv[optind - 1]);
		else if (found == '?')
			good = refuse(entries, argv[optind - 1], error);
		else
			good = store(find_entry(entries, found), optarg, error);
	}
	for (; optind < argc; optind++)
		append_text(&operands, argv[optind]);
	return good ? g_steal_pointer(&operands) : NULL;
}

void option_print(const struct option_entry *entry)
{
	g_autoptr(GString) form = g_string_new(NULL);

	if (!entry->help)
		return;
	if (entry->letter)
		g_string_printf(form, "-%c, ", entry->letter);
	g_string_append_printf(form, "--%s %s", entry->name, entry->operand ?: "");
	printf("  %-24s %s\n", form->str, entry->help);
}

char **options_parse_or_help(int argc, char **argv, const char *usage,
			     const struct option_entry *entries, GError **error)
{
	size_t count = count_entries(entries);
	g_autofree struct option_entry *all = g_new0(struct option_entry, count + 2);
	bool help = false;
	char **operands;

	memcpy(all, entries, count * sizeof(*all));
	all[count] = (struct option_entry){ "help", OPTION_FLAG, &help, .letter = 'h',
					    .help = "print this help" };
	operands = options_parse(argc, argv, all, error);
	if (!help)
		return operands;
	g_strfreev(operands);
	printf("Usage: %s\n\n", usage);
	for (size_t i = 0; i <= count; i++)
		option_print(&all[i]);
	exit(fflush(stdout) ? STORM_EXIT_BROKEN : STORM_EXIT_OK);
}
