// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat fleet: names the hosts that caused a job's trouble. */
#include "cmd/command.h"
#include "fleet/load.h"

/**
 * cmstat_fleet - judge a directory of snapshots
 * @options: the command line
 * @error: why it cannot be read
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_fleet(const struct cmstat_options *options, GError **error)
{
	g_autoptr(GPtrArray) findings = findings_new();
	struct fleet fleet = { .diagnosis.findings = findings };
	enum cmstat_exit status;

	if (!fleet_load(&fleet, options->file, options->since, error))
		return CMSTAT_CANNOT_TELL;
	fleet_judge(&fleet);
	if (options->json)
		cmstat_print_json(fleet_json(&fleet), false);
	else
		fleet_print(&fleet);
	status = fleet_verdict(&fleet);
	g_ptr_array_unref(fleet.members);
	return status;
}
