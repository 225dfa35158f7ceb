// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat watch: a line of rates for each port and interval, as vmstat prints them. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/command.h"
#include "input/sysfs/snapshot.h"

#define LINES_PER_HEADING 20

static void print_heading(void)
{
	printf("%-21s %-28s %-28s %s\n", "", " --------- sent/s ----------",
	       " ------- received/s --------", " -- pending ---");
	printf("%-8s %-12s %7s %6s %6s %6s %7s %6s %6s %6s %7s %7s\n", "time", "port",
	       "REQ", "REP", "MRA", "retry", "REQ", "REP", "MRA", "dup", "now", "drop/s");
}

static void print_port(const struct cm_port *port, const char *time, double interval_s)
{
	static const enum cm_group directions[] = { CM_SENT, CM_RECEIVED };
	g_autofree char *name = g_strdup_printf("%s/%u", port->name, port->number);

	printf("%-8s %-12s", time, name);
	for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
		const uint64_t *count = port->count[directions[i]];

		printf(" %7.1f %6.1f %6.1f %6.1f", (double)count[CM_REQ] / interval_s,
		       (double)count[CM_REP] / interval_s, (double)count[CM_MRA] / interval_s,
		       (double)cm_port_total(port, directions[i] + 1) / interval_s);
	}
	if (port->has_pending)
		printf(" %7" PRIu64 " %7.1f\n", port->pending[PENDING_CURRENT],
		       (double)port->pending[PENDING_DROPPED] / interval_s);
	else
		printf(" %7s %7s\n", "-", "-");
}

static json_t *port_json(const struct cm_port *port, double interval_s)
{
	json_t *json = json_pack("{ss si}", "device", port->name, "port", port->number), *rates;

	for (int group = 0; group < CM_GROUPS; group++) {
		g_autofree char *key = g_strconcat(cm_groups[group].name, "_per_s", NULL);

		rates = json_object();
		for (int i = 0; i < CM_MESSAGES; i++)
			json_object_set_new(rates, cm_message_names[i],
					    json_real((double)port->count[group][i] / interval_s));
		json_object_set_new(json, key, rates);
	}
	if (!port->has_pending)
		return json;

	rates = json_object();
	for (int i = 0; i < PENDING_COUNTERS; i++) {
		const struct pending_info *info = &pending_counters[i];
		const char *unit = info->cumulative ? "_per_s" : "";
		g_autofree char *key = g_strconcat(info->name, unit, NULL);

		json_object_set_new(rates, key, info->cumulative ?
				    json_real((double)port->pending[i] / interval_s) :
				    json_integer((json_int_t)port->pending[i]));
	}
	json_object_set_new(json, "pending", rates);
	return json;
}

/* @lines counts those since the last heading. */
static void print_sample(const struct cm_host *host, const struct cm_host *before, double interval_s,
			 bool json, unsigned int *lines)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%T");
	json_auto_t *ports = json_array();

	if (!json && (!*lines || *lines >= LINES_PER_HEADING)) {
		print_heading();
		*lines = 0;
	}
	for (guint i = 0; i < host->ports->len; i++) {
		struct cm_port rise = *(const struct cm_port *)host->ports->pdata[i];

		if (!rise.has_counters)
			continue;
		since_subtract_port(&rise, before);
		if (json)
			json_array_append_new(ports, port_json(&rise, interval_s));
		else
			print_port(&rise, time, interval_s);
		++*lines;
	}
	if (json)
		cmstat_print_json(json_pack("{sf sf sO}", "time_s", (double)g_get_real_time() / 1e6,
					    "interval_s", interval_s, "ports", ports), true);
}

/**
 * cmstat_watch - print rates until interrupted, or for so many samples
 * @options: the command line
 * @error: why the host cannot be read
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_watch(const struct cmstat_options *options, GError **error)
{
	struct cm_host *before = cm_host_read(options->root, error);
	int64_t then_us = g_get_monotonic_time();
	unsigned int lines = 0;

	if (before && !cm_host_require_ports(before, error))
		g_clear_pointer(&before, cm_host_free);

	for (int64_t sample = 0; before && (!options->count || sample < options->count); sample++) {
		struct cm_host *host;
		double interval_s;
		int64_t now_us;

		g_usleep(options->interval_us);
		host = cm_host_read(options->root, error);
		now_us = g_get_monotonic_time();
		interval_s = (double)(now_us - then_us) / G_USEC_PER_SEC;
		then_us = now_us;

		if (host)
			print_sample(host, before, interval_s, options->json, &lines);
		cm_host_free(before);
		before = host;
		if (fflush(stdout))
			break;
	}
	cm_host_free(before);
	return *error ? CMSTAT_CANNOT_TELL : CMSTAT_HEALTHY;
}
