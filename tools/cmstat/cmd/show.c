// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat show: the counters, and the timeouts in seconds. */
#include <inttypes.h>
#include <stdio.h>

#include <rdma/iba_time.h>

#include "cmd/command.h"
#include "host/survey.h"
#include "input/sysfs/snapshot.h"

static void print_parameter(const struct cm_host *host, enum cm_param_id id)
{
	const char *services = host->failover_services ?: "not known";
	const struct cm_param *info = &cm_params[id];
	int value = host->parameter[id];

	printf("  %-20s ", info->name);
	if (info->type == CM_PARAM_IS_SERVICES)
		puts(*services ? services : "none");
	else if (value < 0)
		puts("not set");
	else if (info->type == CM_PARAM_IS_TIMEOUT)
		printf("%d (%.4g s)\n", value, iba_time_to_ms(value) / 1e3);
	else if (info->type == CM_PARAM_IS_SWITCH)
		puts(value ? "Y" : "N");
	else
		printf("%d\n", value);
}

static void print_module(const struct cm_host *host)
{
	printf("ib_cm: %s", host->module == MODULE_ABSENT ? "not loaded" :
							    cm_module_names[host->module]);
	if (host->release)
		printf(", on Linux %s", host->release);
	putchar('\n');
	for (int id = 0; host->module == MODULE_PATCHED && id < CM_PARAMS; id++)
		print_parameter(host, id);
}

static void print_counters(const struct cm_port *port)
{
	printf("  %-8s", "");
	for (int group = 0; group < CM_GROUPS; group++)
		printf(" %12s", cm_groups[group].name);
	putchar('\n');

	for (int message = 0; message < CM_MESSAGES; message++) {
		g_autofree char *name = g_ascii_strup(cm_message_names[message], -1);

		/* Few hosts ever see SIDR or path migration. */
		if (message > CM_DREP && !port->count[CM_SENT][message] &&
		    !port->count[CM_RECEIVED][message])
			continue;
		printf("  %-8s", name);
		for (int group = 0; group < CM_GROUPS; group++)
			printf(" %12" PRIu64, port->count[group][message]);
		putchar('\n');
	}
}

static void print_port(const struct cm_host *host, const struct cm_port *port)
{
	struct cm_waits waits = cm_port_waits(host, port);

	printf("\n%s port %u: %s, %s\n", port->name, port->number, port_link_names[port->link],
	       port->state);
	if (!port->has_counters) {
		puts(port->link == LINK_IWARP ? "  iWARP does not use ib_cm." :
						"  No CM counters.");
		return;
	}
	printf("  Response timeout %d (%.4g s): a silent peer has %d x %.4g s = %.1f s to answer.\n",
	       waits.timeout_exp, iba_time_to_ms(waits.timeout_exp) / 1e3, waits.tries,
	       waits.try_s, waits.total_s);
	print_counters(port);
	if (port->has_pending)
		puts("  Requests that wait for an answer:");
	for (int i = 0; port->has_pending && i < PENDING_COUNTERS; i++)
		printf("    %-11s %7" PRIu64 "  %s\n", pending_counters[i].name, port->pending[i],
		       pending_counters[i].help);
	if (port->missing)
		printf("  %u counters are absent or empty, and show as 0.\n", port->missing);
}

/**
 * cmstat_show - print a host's state
 * @options: the command line
 * @error: why it cannot be read
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_show(const struct cmstat_options *options, GError **error)
{
	struct cm_host *host = (options->json ? survey_host : cm_host_read)(options->root, error);

	if (!host || !cm_host_require_ports(host, error)) {
		cm_host_free(host);
		return CMSTAT_CANNOT_TELL;
	}
	if (options->json) {
		cmstat_print_json(snapshot_take(host), false);
	} else if (options->prometheus) {
		prometheus_print(host);
	} else {
		print_module(host);
		for (guint i = 0; i < host->ports->len; i++)
			print_port(host, host->ports->pdata[i]);
	}
	cm_host_free(host);
	return CMSTAT_HEALTHY;
}
