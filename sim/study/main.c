// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * study write DIR STORMS SERIES...
 *	In the project's root: runs the series in DIR, searches that many random storms, and
 *	replaces the figures in the study's page and in the README.
 * study search FIRST COUNT
 *	Prints the random storms in which patched is worse, as scenarios.
 */
#include <stdio.h>
#include <string.h>

#include "base/value.h"
#include "study/pages.h"
#include "study/tables.h"

static bool write_study(const char *directory, const char *storms, char *const *paths,
			struct search *search, GError **error)
{
	g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)series_free);

	if (!value_number(storms, 1, G_MAXINT, &search->count, error))
		return false;
	for (; *paths; paths++) {
		struct series *series = series_run(*paths, directory, error);

		if (!series)
			return false;
		g_ptr_array_add(all, series);
	}
	fprintf(stderr, "Searching %u random storms\n", search->count);
	return search_run(search, error) && study_write(all, search, error);
}

static bool print_search(const char *first, const char *count, struct search *search,
			 GError **error)
{
	g_autofree char *findings = NULL;

	search->verbose = true;
	if (!value_number(first, 0, G_MAXINT, &search->first, error) ||
	    !value_number(count, 1, G_MAXINT, &search->count, error) || !search_run(search, error))
		return false;
	findings = study_findings(search);
	fputs(findings, stdout);
	return true;
}

int main(int argc, char **argv)
{
	struct search search = { .first = 1 };
	GError *error = NULL;

	if (argc >= 5 && !strcmp(argv[1], "write"))
		write_study(argv[2], argv[3], argv + 4, &search, &error);
	else if (argc == 4 && !strcmp(argv[1], "search"))
		print_search(argv[2], argv[3], &search, &error);
	else
		error_refuse(&error,
			     "usage: study write DIR STORMS SERIES... | search FIRST COUNT");
	for (enum harm harm = 0; harm < HARMS; harm++)
		g_free(search.findings[harm].scenario);
	return error ? error_report("study", error) : STORM_EXIT_OK;
}
