// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Collects findings, and prints them for people and for scripts. */
#include <stdio.h>

#include "check/check.h"

static const char *const verdict_names[] = { "healthy", "findings", "unknown" };

static void free_finding(void *data)
{
	struct finding *finding = data;

	g_ptr_array_unref(finding->evidence);
	g_free(finding->advice);
	g_free(finding->line);
	g_free(finding);
}

/**
 * findings_new - make the list of a diagnosis
 *
 * Return: an empty array that owns its findings.
 */
GPtrArray *findings_new(void)
{
	return g_ptr_array_new_with_free_func(free_finding);
}

/**
 * finding_add - record a finding
 * @diagnosis: which owns it
 * @weight: what it does to the verdict
 * @id: its kind, a constant
 * @port: where, or NULL for the whole host
 * @summary: what is wrong, a constant
 *
 * Return: the finding, for its evidence and cure to be added.
 */
struct finding *finding_add(struct diagnosis *diagnosis, enum finding_weight weight,
			    const char *id, const struct cm_port *port, const char *summary)
{
	struct finding *finding = g_new0(struct finding, 1);

	finding->weight = weight;
	finding->id = id;
	finding->port = port;
	finding->summary = summary;
	finding->evidence = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(diagnosis->findings, finding);
	return finding;
}

static G_GNUC_PRINTF(1, 0) char *sentence(const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	return text_printable(text);
}

/**
 * finding_evidence - add a sentence of evidence
 * @finding: the finding
 * @format: the sentence, as for printf()
 */
void finding_evidence(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_ptr_array_add(finding->evidence, sentence(format, args));
	va_end(args);
}

/**
 * finding_advice - add a sentence to the cure
 * @finding: the finding
 * @format: the sentence, as for printf()
 */
void finding_advice(struct finding *finding, const char *format, ...)
{
	g_autofree char *before = finding->advice;
	g_autofree char *more = NULL;
	va_list args;

	va_start(args, format);
	more = sentence(format, args);
	va_end(args);
	finding->advice = before ? g_strjoin(" ", before, more, NULL) : g_strdup(more);
}

/**
 * finding_line - give the line that cures a finding
 * @finding: a finding that has none yet
 * @where: the file that it goes into, or "shell"; a constant
 * @format: the line, as for printf()
 */
void finding_line(struct finding *finding, const char *where, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->line = sentence(format, args);
	va_end(args);
	finding->where = where;
}

/**
 * finding_option - give a parameter of the patched module as the cure
 * @finding: a finding that has no line yet
 * @parameter: the parameter
 * @value: its value
 */
void finding_option(struct finding *finding, enum cm_parameter parameter, int value)
{
	const struct cm_parameter_info *info = &cm_parameters[parameter];
	const char *file = "/etc/modprobe.d/ib_cm.conf";

	if (info->type == PARAM_IS_SWITCH)
		finding_line(finding, file, "options ib_cm %s=%c", info->name, value ? 'Y' : 'N');
	else
		finding_line(finding, file, "options ib_cm %s=%d", info->name, value);
}

static unsigned int count_of(const struct diagnosis *diagnosis, enum finding_weight weight)
{
	unsigned int count = 0;

	for (guint i = 0; i < diagnosis->findings->len; i++) {
		const struct finding *finding = diagnosis->findings->pdata[i];

		count += finding->weight == weight;
	}
	return count;
}

/**
 * diagnosis_verdict - sum up
 * @diagnosis: the work of all checks
 *
 * Return: the exit status. A problem counts even if something else could not be seen.
 */
enum cmstat_exit diagnosis_verdict(const struct diagnosis *diagnosis)
{
	if (count_of(diagnosis, FINDING_PROBLEM))
		return CMSTAT_FINDINGS;
	return count_of(diagnosis, FINDING_UNKNOWN) ? CMSTAT_CANNOT_TELL : CMSTAT_HEALTHY;
}

static void print_finding(const struct finding *finding)
{
	static const char *const marks[] = { "note: ", "cannot tell: ", "" };

	fputs(marks[finding->weight], stdout);
	if (finding->port)
		printf("%s port %u: ", finding->port->name, finding->port->number);
	printf("%s [%s]\n", finding->summary, finding->id);
	for (guint i = 0; i < finding->evidence->len; i++)
		cmstat_print_wrapped("  - ", finding->evidence->pdata[i]);
	if (finding->advice)
		cmstat_print_wrapped("  ", finding->advice);
	if (finding->line && *finding->where == '/')
		printf("  In %s:\n      %s\n", finding->where, finding->line);
	else if (finding->line)
		printf("  Run:\n      %s\n", finding->line);
	putchar('\n');
}

/**
 * diagnosis_print - print the findings, problems first, and the verdict
 * @diagnosis: the work of all checks
 */
void diagnosis_print(const struct diagnosis *diagnosis)
{
	const char *span = diagnosis->since ? "the snapshot" : "ib_cm was loaded";
	unsigned int problems = count_of(diagnosis, FINDING_PROBLEM);

	for (int weight = FINDING_PROBLEM; weight >= FINDING_NOTE; weight--) {
		for (guint i = 0; i < diagnosis->findings->len; i++) {
			const struct finding *finding = diagnosis->findings->pdata[i];

			if ((int)finding->weight == weight)
				print_finding(finding);
		}
	}
	if (problems)
		printf("%u finding%s. Counts are since %s.\n", problems, plural(problems), span);
	else if (diagnosis_verdict(diagnosis) == CMSTAT_HEALTHY)
		printf("Healthy: no sign of trouble since %s.\n", span);
	else
		puts("Cannot tell whether this host is healthy.");
}

static json_t *finding_json(const struct finding *finding)
{
	const struct cm_port *port = finding->port;
	json_t *evidence = json_array();

	for (guint i = 0; i < finding->evidence->len; i++)
		json_array_append_new(evidence, json_string(finding->evidence->pdata[i]));
	return json_pack("{ss ss? so ss so ss? ss? ss?}", "id", finding->id,
			 "device", port ? port->name : NULL,
			 "port", port ? json_integer(port->number) : json_null(),
			 "summary", finding->summary, "evidence", evidence,
			 "advice", finding->advice, "line", finding->line, "where", finding->where);
}

/**
 * diagnosis_json - describe the findings and the verdict
 * @diagnosis: the work of all checks
 *
 * Return: a new document.
 */
json_t *diagnosis_json(const struct diagnosis *diagnosis)
{
	json_t *lists[] = { json_array(), json_array(), json_array() };
	json_t *document = cmstat_json_document();

	for (guint i = 0; i < diagnosis->findings->len; i++) {
		const struct finding *finding = diagnosis->findings->pdata[i];

		json_array_append_new(lists[finding->weight], finding_json(finding));
	}
	json_object_update_new(document,
			       json_pack("{ss ss so so so}",
					 "verdict", verdict_names[diagnosis_verdict(diagnosis)],
					 "module", cm_module_names[diagnosis->host->module],
					 "findings", lists[FINDING_PROBLEM],
					 "unknown", lists[FINDING_UNKNOWN],
					 "notes", lists[FINDING_NOTE]));
	return document;
}
