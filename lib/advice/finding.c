// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Collects findings. */
#include "advice/finding.h"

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
 * @cause: what it is
 * @port: where, or NULL for the whole host
 *
 * Return: the finding, for its evidence and its lines to be added.
 */
struct finding *finding_add(struct diagnosis *diagnosis, enum cause cause,
			    const struct cm_port *port)
{
	const struct cause_info *info = &causes[cause];
	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){
		info, info->weight, port,
		.summary = info->summary,
		.role = info->role,
		.evidence = g_ptr_array_new_with_free_func(g_free),
		.advice = g_strdup(info->fix),
		.lines = fix_lines_new(),
		.hosts = "this host",
	};
	g_ptr_array_add(diagnosis->findings, finding);
	return finding;
}

/* Frees @text. */
static char *sentence(char *text)
{
	char *printable = text_printable(text);

	g_free(text);
	return printable;
}

/**
 * finding_evidence - add a sentence of evidence
 * @finding: the finding
 * @format: the sentence, as for printf()
 */
void finding_evidence(struct finding *finding, const char *format, ...)
{
	g_ptr_array_add(finding->evidence, sentence(FORMATTED(format)));
}

/**
 * finding_advice - add a sentence to the fix
 * @finding: the finding
 * @format: the sentence, as for printf()
 */
void finding_advice(struct finding *finding, const char *format, ...)
{
	g_autofree char *before = finding->advice;
	g_autofree char *more = sentence(FORMATTED(format));

	finding->advice = before ? g_strjoin(" ", before, more, NULL) : g_strdup(more);
}

/**
 * finding_cost - say what a finding's lines cost
 * @finding: a finding that has no cost yet
 * @format: the sentences, as for printf()
 */
void finding_cost(struct finding *finding, const char *format, ...)
{
	finding->cost = sentence(FORMATTED(format));
}

/**
 * finding_line - add a line to the fix
 * @finding: the finding
 * @where: the file that it goes into, or "shell"; a constant
 * @format: the line, as for printf()
 */
void finding_line(struct finding *finding, const char *where, const char *format, ...)
{
	fix_lines_add(finding->lines, where, sentence(FORMATTED(format)));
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
