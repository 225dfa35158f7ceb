// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "result/expect.h"
#include "result/result.h"
#include "scenario/section.h"

#define FORMS "N, <= N, >= N or A..B"
#define WORST_HOSTS "worst_hosts."

/* The numbers that pass; NAN at both ends for a time that is to never come. */
struct interval {
	double least;
	double most;
};

static bool read_number(const char *text, size_t length, double *number)
{
	g_autofree char *digits = g_strstrip(g_strndup(text, length));
	char *end;

	*number = g_ascii_strtod(digits, &end);
	return g_ascii_isdigit(*digits) && !*end && !digits[strspn(digits, "0123456789.")];
}

static bool read_interval(const char *text, struct interval *interval)
{
	const char *dots = strstr(text, "..");
	size_t sign = strspn(text, "<>=");
	bool strict = sign == 1;
	double n;

	if (!g_ascii_strcasecmp(text, "never")) {
		*interval = (struct interval){ NAN, NAN };
		return true;
	}
	if (dots)
		return read_number(text, dots - text, &interval->least) &&
		       read_number(dots + 2, strlen(dots + 2), &interval->most) &&
		       interval->least <= interval->most;
	if (sign > 2 || (sign == 2 && text[1] != '=') ||
	    !read_number(text + sign, strlen(text + sign), &n))
		return false;

	*interval = (struct interval){ n, n };
	if (*text == '<')
		*interval = (struct interval){ -INFINITY, strict ? nextafter(n, -INFINITY) : n };
	if (*text == '>')
		*interval = (struct interval){ strict ? nextafter(n, INFINITY) : n, INFINITY };
	return true;
}

/* Each of the worst hosts has the keys of the first. */
static char *template_path(const char *path)
{
	const char *index = g_str_has_prefix(path, WORST_HOSTS) ? path + strlen(WORST_HOSTS) : "";

	if (*index >= '0' && *index < '0' + RESULT_WORST_HOSTS)
		return g_strconcat(WORST_HOSTS "0", index + 1, NULL);
	return g_strdup(path);
}

static bool validate(const struct entry *entry, const json_t *template, GError **error)
{
	g_autofree char *path = template_path(entry->name);
	g_auto(GStrv) paths = result_list_paths(template);
	struct interval interval;

	if (!g_strv_contains((const char *const *)paths, path))
		return value_unknown(error, "result", entry->name, (const char *const *)paths);
	if (json_is_string(result_get(template, path)) || read_interval(entry->value, &interval))
		return true;
	return error_refuse(error, "%s: \"%s\" is not " FORMS ", with A <= B and no unit",
			    entry->name, entry->value);
}

bool expect_validate(const struct scenario *scenario, GError **error)
{
	const struct section *section = section_at(scenario, SECTION_EXPECT);
	json_auto_t *template = result_template();

	for (unsigned int i = 0; i < section->entries->len; i++) {
		if (!validate(entry_at(section, i), template, error)) {
			g_prefix_error(error, "%s: ", entry_at(section, i)->origin);
			return false;
		}
	}
	return true;
}

unsigned int expect_count(const struct scenario *scenario)
{
	return section_at(scenario, SECTION_EXPECT)->entries->len;
}

static bool holds(const char *expected, const json_t *actual)
{
	double number = json_number_value(actual);
	struct interval interval;

	if (json_is_string(actual))
		return !g_ascii_strcasecmp(expected, json_string_value(actual));
	if (!read_interval(expected, &interval))
		return false;
	if (!json_is_number(actual))
		return isnan(interval.least);
	return number >= interval.least && number <= interval.most;
}

static void print_failure(FILE *out, const struct entry *entry, const json_t *actual)
{
	fprintf(out, "%s: %s: expected %s, actual ", entry->origin, entry->name, entry->value);
	if (!actual || json_is_null(actual))
		fputs(actual ? "never\n" : "none\n", out);
	else
		json_print(out, actual, false);
}

unsigned int expect_check(const struct scenario *scenario, const json_t *result, FILE *out)
{
	const struct section *section = section_at(scenario, SECTION_EXPECT);
	unsigned int failed = 0;

	for (unsigned int i = 0; i < section->entries->len; i++) {
		const struct entry *entry = entry_at(section, i);
		const json_t *actual = result_get(result, entry->name);

		if (holds(entry->value, actual))
			continue;
		failed++;
		if (out)
			print_failure(out, entry, actual);
	}
	return failed;
}

int expect_report(const struct scenario *scenario, const json_t *result, bool json)
{
	unsigned int count = expect_count(scenario);

	if (expect_check(scenario, result, json ? stderr : stdout))
		return STORM_EXIT_EXPECTATION;
	if (count && !json)
		printf("[expect] held: %u of %u.\n", count, count);
	return STORM_EXIT_OK;
}

void expect_print_help(FILE *out)
{
	g_auto(GStrv) paths = result_paths();

	fputs("  PATH = N | <= N | >= N | < N | > N | A..B | never | WORD\n", out);
	fputs("      what the result must have at PATH, which is one of:\n", out);
	for (char **path = paths; *path; path++)
		fprintf(out, "      %s\n", *path);
}
