// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat check: runs every check on a host. */
#include <string.h>

#include "cmd/command.h"
#include "host/survey.h"

static bool subtract_snapshot(struct cm_host *host, const char *path, GError **error)
{
	struct cm_host *before = snapshot_load(path, error);
	bool fits = before && since_same_boot(host, before);

	if (fits)
		since_subtract(host, before);
	else if (before)
		error_refuse(error,
			     "%s is of another host or an earlier boot; take a new one, or leave --since out",
			     path);
	cm_host_free(before);
	return fits;
}

/* To a person who looks for a fault, an unused CM is the answer. To monitoring, it is an idle host. */
static void excuse_idleness(GPtrArray *findings)
{
	for (guint i = 0; i < findings->len; i++) {
		struct finding *finding = findings->pdata[i];

		if (finding_is(finding, CAUSE_CM_UNUSED))
			finding->weight = FINDING_NOTE;
	}
}

/**
 * cmstat_check - say what is wrong with a host
 * @options: the command line
 * @error: why it cannot be read
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_check(const struct cmstat_options *options, GError **error)
{
	struct cm_host *host = options->snapshot ? snapshot_load(options->snapshot, error) :
						   survey_host(options->root, error);
	g_autoptr(GPtrArray) findings = findings_new();
	struct diagnosis diagnosis = { host, options->since, .findings = findings };

	if (!host || (options->since && !subtract_snapshot(host, options->since, error))) {
		cm_host_free(host);
		return CMSTAT_CANNOT_TELL;
	}
	diagnose(&diagnosis);
	if (options->json) {
		cmstat_print_json(diagnosis_json(&diagnosis), false);
	} else if (options->prometheus) {
		excuse_idleness(findings);
		prometheus_print_findings(&diagnosis);
	} else {
		diagnosis_print(&diagnosis);
	}
	cm_host_free(host);
	return diagnosis_verdict(&diagnosis);
}
