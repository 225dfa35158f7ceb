// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Prints findings for people and for scripts. */
#include <stdio.h>
#include <string.h>

#include "advice/host/advise.h"
#include "model/fields.h"
#include "print/print.h"

const char *const verdict_names[] = { "healthy", "findings", "unknown" };
const char *const finding_role_names[] = { "none", "victim", "unclear", "culprit" };

static void print_lines(const struct finding *finding)
{
	const char *where = "";

	for (guint i = 0; i < finding->lines->len; i++) {
		const struct fix_line *line = &g_array_index(finding->lines, struct fix_line, i);

		if (strcmp(where, line->where) != 0) {
			if (i)
				fputs("  and", stdout);
			else
				printf("  On %s,", finding->hosts);
			printf(*line->where == '/' ? " in %s:\n" : " run:\n", line->where);
		}
		where = line->where;
		printf("      %s\n", line->text);
	}
}

/**
 * finding_print_body - print a finding's evidence and fix
 * @finding: the finding
 */
void finding_print_body(const struct finding *finding)
{
	for (guint i = 0; i < finding->evidence->len; i++)
		cmstat_print_wrapped("  - ", finding->evidence->pdata[i]);
	if (finding->doubt)
		cmstat_print_wrapped("  - ", finding->doubt);
	if (finding->advice)
		cmstat_print_wrapped("  ", finding->advice);
	print_lines(finding);
	if (finding->cost)
		cmstat_print_wrapped("  Cost: ", finding->cost);
	putchar('\n');
}

/**
 * finding_print - print a finding under its summary
 * @finding: the finding
 */
void finding_print(const struct finding *finding)
{
	static const char *const marks[] = { "note: ", "cannot tell: ", "" };

	fputs(marks[finding->weight], stdout);
	if (finding->port)
		printf("%s port %u: ", finding->port->name, finding->port->number);
	printf("%s [%s]\n", finding->summary, finding->cause->id);
	finding_print_body(finding);
}

/**
 * diagnosis_print - print the findings, problems first, and the verdict
 * @diagnosis: the work of all checks
 */
void diagnosis_print(const struct diagnosis *diagnosis)
{
	const char *span = diagnosis->since ? "the snapshot" : "ib_cm was loaded";
	unsigned int problems = diagnosis_count(diagnosis, FINDING_PROBLEM);

	for (int weight = FINDING_PROBLEM; weight >= FINDING_NOTE; weight--) {
		for (guint i = 0; i < diagnosis->findings->len; i++) {
			const struct finding *finding = diagnosis->findings->pdata[i];

			if ((int)finding->weight == weight)
				finding_print(finding);
		}
	}
	if (problems) {
		printf("%u finding%s. Counts are since %s.\n", problems, plural(problems), span);
	} else if (diagnosis_verdict(diagnosis) == CMSTAT_HEALTHY) {
		printf("Healthy: no sign of trouble since %s.\n", span);
		cmstat_print_wrapped("", ADVICE_OUTSIDE_CM);
	} else {
		puts("Cannot tell whether this host is healthy.");
	}
}

static json_t *line_json(const struct finding *finding, guint index)
{
	struct fix_line line = {};

	if (index < finding->lines->len)
		line = g_array_index(finding->lines, struct fix_line, index);
	return json_pack("{ss? ss?}", "line", line.text, "where", line.where);
}

static json_t *finding_json(const struct finding *finding)
{
	json_t *evidence = json_array(), *also = json_array(), *json;
	const struct cm_port *port = finding->port;

	for (guint i = 0; i < finding->evidence->len; i++)
		json_array_append_new(evidence, json_string(finding->evidence->pdata[i]));
	if (finding->doubt)
		json_array_append_new(evidence, json_string(finding->doubt));
	for (guint i = 1; i < finding->lines->len; i++)
		json_array_append_new(also, line_json(finding, i));
	json = json_pack("{ss ss? so ss ss sI so ss?}", "id", finding->cause->id,
			 "device", port ? port->name : NULL,
			 "port", port ? json_integer(port->number) : json_null(),
			 "summary", finding->summary, "role", finding_role_names[finding->role],
			 "blame", (json_int_t)finding->blame, "evidence", evidence,
			 "advice", finding->advice);
	if (finding->id) {
		fields_write(json, process_fields, &finding->id->process);
		json_object_set_new(json, "peer", json_pack("s?", finding->id->peer));
	}
	json_object_update_new(json, line_json(finding, 0));
	json_object_update_new(json, json_pack("{so ss? ss? sb}", "also", also,
					       "hosts", finding->lines->len ? finding->hosts : NULL,
					       "cost", finding->cost,
					       "needs_module", finding->needs_module));
	return json;
}

/**
 * findings_json - describe the findings of one weight
 * @diagnosis: the work of all checks
 * @weight: the weight
 *
 * Return: a new array.
 */
json_t *findings_json(const struct diagnosis *diagnosis, enum finding_weight weight)
{
	json_t *list = json_array();

	for (guint i = 0; i < diagnosis->findings->len; i++) {
		const struct finding *finding = diagnosis->findings->pdata[i];

		if (finding->weight == weight)
			json_array_append_new(list, finding_json(finding));
	}
	return list;
}

/**
 * diagnosis_json - describe the findings and the verdict
 * @diagnosis: the work of all checks on a host
 *
 * Return: a new object.
 */
json_t *diagnosis_json(const struct diagnosis *diagnosis)
{
	return json_pack("{ss ss so so so}", "verdict", verdict_names[diagnosis_verdict(diagnosis)],
			 "module", cm_module_names[diagnosis->host->module],
			 "findings", findings_json(diagnosis, FINDING_PROBLEM),
			 "unknown", findings_json(diagnosis, FINDING_UNKNOWN),
			 "notes", findings_json(diagnosis, FINDING_NOTE));
}
