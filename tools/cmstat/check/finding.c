// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Collects findings. */
#include "check/check.h"

static void clear_line(void *data)
{
	struct finding_line *line = data;

	g_free(line->text);
}

static void free_finding(void *data)
{
	struct finding *finding = data;

	g_ptr_array_unref(finding->evidence);
	g_free(finding->advice);
	g_array_unref(finding->lines);
	g_free(finding->cost);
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
 * Return: the finding, for its evidence and fix to be added.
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
	finding->lines = g_array_new(false, false, sizeof(struct finding_line));
	g_array_set_clear_func(finding->lines, clear_line);
	finding->hosts = "this host";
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
 * finding_advice - add a sentence to the fix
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
 * finding_cost - say what a finding's lines cost
 * @finding: a finding that has no cost yet
 * @format: the sentences, as for printf()
 */
void finding_cost(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->cost = sentence(format, args);
	va_end(args);
}

/**
 * finding_line - add a line to the fix
 * @finding: the finding
 * @where: the file that it goes into, or "shell"; a constant
 * @format: the line, as for printf()
 */
void finding_line(struct finding *finding, const char *where, const char *format, ...)
{
	struct finding_line line = { .where = where };
	va_list args;

	va_start(args, format);
	line.text = sentence(format, args);
	va_end(args);
	g_array_append_val(finding->lines, line);
}

/**
 * finding_withdraw_fix - take back a finding's advice and lines
 * @finding: the finding
 * @reason: the sentence that stands in their place
 */
void finding_withdraw_fix(struct finding *finding, const char *reason)
{
	g_clear_pointer(&finding->advice, g_free);
	g_clear_pointer(&finding->cost, g_free);
	g_array_set_size(finding->lines, 0);
	finding->needs_module = false;
	finding_advice(finding, "%s", reason);
}

/**
 * diagnosis_count - count findings
 * @diagnosis: the work of all checks
 * @weight: which to count
 *
 * Return: their number.
 */
unsigned int diagnosis_count(const struct diagnosis *diagnosis, enum finding_weight weight)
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
	if (diagnosis_count(diagnosis, FINDING_PROBLEM))
		return CMSTAT_FINDINGS;
	return diagnosis_count(diagnosis, FINDING_UNKNOWN) ? CMSTAT_CANNOT_TELL : CMSTAT_HEALTHY;
}
