// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat check: runs every check on a host. */
#include "check/check.h"
#include "cmd/command.h"
#include "host/netlink.h"
#include "host/snapshot.h"

static bool subtract_snapshot(struct cm_host *host, const char *path, GError **error)
{
	json_auto_t *snapshot = snapshot_load(path, error);

	if (!snapshot)
		return false;
	if (!snapshot_same_boot(host, snapshot))
		return error_refuse(error,
				    "%s is of another host or an earlier boot; take a new one, or leave --since out",
				    path);
	snapshot_subtract(host, snapshot);
	return true;
}

static void examine(struct diagnosis *diagnosis)
{
	g_autoptr(GError) error = NULL;

	if (cm_host_require_ports(diagnosis->host, &error))
		check_traffic(diagnosis);
	else
		finding_evidence(finding_add(diagnosis, FINDING_UNKNOWN, "no-ports", NULL,
					     "there are no CM counters to judge"),
				 "There is %s", error->message);
	check_setup(diagnosis);
	check_regions(diagnosis);
	check_smc(diagnosis);
	check_roce_mtu(diagnosis);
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
	struct cm_host *host = cmstat_read_host(options->root, error);
	g_autoptr(GPtrArray) findings = findings_new();
	struct diagnosis diagnosis = { host, options->since, findings };
	enum cmstat_exit status = CMSTAT_CANNOT_TELL;

	if (!host || (options->since && !subtract_snapshot(host, options->since, error)))
		goto out;
	examine(&diagnosis);
	if (host->tree.error) {
		g_propagate_error(error, host->tree.error);
		goto out;
	}
	if (options->json)
		cmstat_print_json(diagnosis_json(&diagnosis), false);
	else
		diagnosis_print(&diagnosis);
	status = diagnosis_verdict(&diagnosis);
out:
	cm_host_free(host);
	return status;
}
