// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "input/scenario/expect.h"
#include "input/scenario/section.h"
#include "model/result_fields.h"

#define FORMS "N, <= N, >= N or A..B"
#define SERVICES "services."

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

/* What a key names: a field of the result, or with a @service from 1, of that one's. */
struct target {
	const struct result_field *field;
	unsigned int service;
};

static struct target find_in_service(const struct scenario *scenario, const char *path,
				     GError **error)
{
	g_auto(GStrv) parts = g_strsplit(path, ".", 2);
	struct target target = {};
	unsigned int index;

	if (g_strv_length(parts) < 2) {
		error_refuse(error, "expected a path such as " SERVICES "NAME.time_s");
		return target;
	}
	if (value_number(*parts, 0, STORM_MAX_SERVICES, &index, NULL) &&
	    scenario_service(scenario, index + 1))
		target.service = index + 1;
	else
		target.service = scenario_find_service(scenario, *parts, error);
	if (target.service)
		target.field = result_field_find(parts[1], error);
	if (target.field && !target.field->of_service) {
		error_refuse(error, "%s is of the whole storm, and not of a service", parts[1]);
		target.field = NULL;
	}
	return target;
}

static struct target find_target(const struct scenario *scenario, const struct entry *entry,
				 GError **error)
{
	if (g_str_has_prefix(entry->name, SERVICES))
		return find_in_service(scenario, entry->name + strlen(SERVICES), error);
	return (struct target){ result_field_find(entry->name, error), 0 };
}

static bool validate(const struct scenario *scenario, const struct entry *entry, GError **error)
{
	const struct result_field *field = find_target(scenario, entry, error).field;
	struct interval interval;

	if (!field || field->type == RESULT_WORD || read_interval(entry->value, &interval))
		return field;
	return error_refuse(error, "%s: \"%s\" is not " FORMS ", with A <= B and no unit",
			    entry->name, entry->value);
}

bool expect_validate(const struct scenario *scenario, GError **error)
{
	const struct section *section = section_at(scenario, SECTION_EXPECT);

	for (unsigned int i = 0; i < section->entries->len; i++) {
		if (!validate(scenario, entry_at(section, i), error)) {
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

static bool holds(const char *expected, const struct result *result,
		  const struct result_field *field)
{
	double number = result_figure(result, field);
	struct interval interval;

	if (result_word(result, field))
		return !g_ascii_strcasecmp(expected, result_word(result, field));
	if (!read_interval(expected, &interval))
		return false;
	return isnan(number) ? isnan(interval.least) :
			       number >= interval.least && number <= interval.most;
}

/* How a line has fared. @actual is a new reference. */
struct judgement {
	bool held;
	bool no_such_host;
	json_t *actual;
};

static struct judgement judge(const struct scenario *scenario, const struct entry *entry,
			      const struct result *result)
{
	struct target target = find_target(scenario, entry, NULL);

	if (!target.field || target.service > result->n_services)
		return (struct judgement){ .actual = json_null() };
	if (target.service)
		result = &result->services[target.service - 1];
	return (struct judgement){
		holds(entry->value, result, target.field), target.field->worst > result->n_worst_hosts,
		result_field_json(result, target.field),
	};
}

static void print_failure(FILE *out, const struct entry *entry, struct judgement line)
{
	fprintf(out, "%s: %s: expected %s, actual ", entry->origin, entry->name, entry->value);
	if (json_is_null(line.actual))
		fputs(line.no_such_host ? "none\n" : "never\n", out);
	else
		json_print(out, line.actual, false);
}

unsigned int expect_check(const struct scenario *scenario, const struct result *result, FILE *out)
{
	const struct section *section = section_at(scenario, SECTION_EXPECT);
	unsigned int failed = 0;

	for (unsigned int i = 0; i < section->entries->len; i++) {
		struct judgement line = judge(scenario, entry_at(section, i), result);

		failed += !line.held;
		if (out && !line.held)
			print_failure(out, entry_at(section, i), line);
		json_decref(line.actual);
	}
	return failed;
}

json_t *expect_result_json(const struct scenario *scenario, const struct result *result)
{
	const struct section *section = section_at(scenario, SECTION_EXPECT);
	json_t *json = result_json(result), *lines = json_array();

	for (unsigned int i = 0; i < section->entries->len; i++) {
		const struct entry *entry = entry_at(section, i);
		struct judgement line = judge(scenario, entry, result);

		json_array_append_new(lines, json_pack("{ss ss so sb}", "key", entry->name, "expected",
						       entry->value, "actual", line.actual,
						       "held", line.held));
	}
	json_object_set_new(json, "expect", lines);
	return json;
}

int expect_report(const struct scenario *scenario, const struct result *result, bool json)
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
	fputs("  PATH = N | <= N | >= N | < N | > N | A..B | never | WORD\n", out);
	fputs("      what the result must have at PATH, which is one of:\n", out);
	for_each_result_field(field)
		if (field->worst <= 1)
			fprintf(out, "      %s\n", field->path);
	for_each_result_field(field)
		if (field->of_service)
			fprintf(out, "      " SERVICES "NAME.%s\n", field->path);
}
