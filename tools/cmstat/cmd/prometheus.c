// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat --prometheus: the text format that node_exporter's textfile collector reads. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "cmd/command.h"

static void begin_metric(const char *name, bool is_counter, const char *help)
{
	printf("# HELP ib_cm_%s %s.\n# TYPE ib_cm_%s %s\n", name, help, name,
	       is_counter ? "counter" : "gauge");
}

/* Leaves the labels open. @port may be NULL. */
static void begin_sample(const char *name, const struct cm_port *port)
{
	printf("ib_cm_%s{device=\"", name);
	for (const char *p = port ? port->name : ""; *p; p++)
		printf("%s%c", *p == '"' || *p == '\\' ? "\\" : "", *p);
	printf(port ? "\",port=\"%u\"" : "\",port=\"\"", port ? port->number : 0);
}

static void print_gauge(const char *name, const char *help, double value)
{
	begin_metric(name, false, help);
	printf("ib_cm_%s %.15g\n", name, value);
}

static void print_settings(const struct cm_host *host)
{
	const int *parameter = host->parameter;

	print_gauge("loaded", "Whether any ib_cm is loaded", host->module != MODULE_ABSENT);
	print_gauge("patched", "Whether the patched ib_cm is the one loaded",
		    host->module == MODULE_PATCHED);
	print_gauge("response_timeout_seconds", "CM response timeout in the REQs of rdma_cm",
		    iba_time_to_ms(cm_host_timeout_exp(host)) / 1e3);
	if (host->module != MODULE_PATCHED)
		return;
	print_gauge("auto_mra", "Whether duplicates are answered with an MRA",
		    parameter[CM_PARAM_AUTO_MRA]);
	print_gauge("mra_lease", "Whether every MRA received counts, not only the first",
		    parameter[CM_PARAM_MRA_LEASE]);
	print_gauge("mra_service_timeout_seconds", "Wait that this host's MRAs ask for",
		    iba_time_to_ms(parameter[CM_PARAM_MRA_TIMEOUT]) / 1e3);
	print_gauge("max_pending", "Most REQs that a listener holds", parameter[CM_PARAM_MAX_PENDING]);
	if (parameter[CM_PARAM_MAX_TIMEOUT] >= 0)
		print_gauge("max_timeout_seconds", "Cap on a timeout that a peer imposes",
			    iba_time_to_ms(parameter[CM_PARAM_MAX_TIMEOUT]) / 1e3);
}

static void print_waits(const struct cm_host *host)
{
	begin_metric("req_wait_seconds", false, "Time after which a REQ gives up on a silent peer");
	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		if (!port->has_counters)
			continue;
		begin_sample("req_wait_seconds", port);
		printf("} %.15g\n", cm_port_waits(host, port).total_s);
	}
}

static void print_group(const struct cm_host *host, enum cm_group group)
{
	g_autofree char *name = g_strconcat(cm_groups[group].name, "_total", NULL);

	begin_metric(name, true, cm_groups[group].help);
	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		for (int message = 0; port->has_counters && message < CM_MESSAGES; message++) {
			begin_sample(name, port);
			printf(",message=\"%s\"} %" PRIu64 "\n", cm_message_names[message],
			       port->count[group][message]);
		}
	}
}

static void print_pending(const struct cm_host *host, enum pending_counter counter)
{
	const struct pending_info *info = &pending_counters[counter];
	bool is_time = counter == PENDING_MAX_WAIT_MS;
	g_autofree char *name = NULL;

	name = g_strconcat("pending_", is_time ? "max_wait_seconds" : info->name,
			   info->cumulative ? "_total" : "", NULL);
	begin_metric(name, info->cumulative, info->help);
	for (guint i = 0; i < host->ports->len; i++) {
		const struct cm_port *port = host->ports->pdata[i];

		if (!port->has_pending)
			continue;
		begin_sample(name, port);
		printf("} %.15g\n", (double)port->pending[counter] / (is_time ? 1e3 : 1));
	}
}

/**
 * prometheus_print - print a host's state as metrics
 * @host: the host
 */
void prometheus_print(const struct cm_host *host)
{
	print_settings(host);
	print_waits(host);
	for (int group = 0; group < CM_GROUPS; group++)
		print_group(host, group);
	for (int i = 0; host->module == MODULE_PATCHED && i < PENDING_COUNTERS; i++)
		print_pending(host, i);
}

static bool same_series(const struct finding *a, const struct finding *b)
{
	return !strcmp(a->cause->id, b->cause->id) && a->port == b->port && a->weight == b->weight &&
	       a->role == b->role;
}

/* A series may stand only once, so findings with the same labels are summed. */
static void print_findings(const GPtrArray *findings, const char *name, bool blame)
{
	static const char *const kinds[] = { "note", "unknown", "finding" };

	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = findings->pdata[i];
		bool first = true;
		double sum = 0;

		for (guint other = 0; other < findings->len; other++) {
			const struct finding *each = findings->pdata[other];

			if (!same_series(finding, each))
				continue;
			first &= other >= i;
			sum += blame ? each->blame : 1;
		}
		if (!first || !sum)
			continue;
		begin_sample(name, finding->port);
		printf(",id=\"%s\",kind=\"%s\",role=\"%s\"} %.15g\n", finding->cause->id,
		       kinds[finding->weight], finding_role_names[finding->role], sum);
	}
}

/**
 * prometheus_print_findings - print a host's findings as metrics
 * @diagnosis: the work of all checks
 */
void prometheus_print_findings(const struct diagnosis *diagnosis)
{
	print_gauge("check_status", "Exit status of cmstat check: 0 healthy, 1 findings, 2 cannot tell",
		    diagnosis_verdict(diagnosis));
	begin_metric("finding", false, "Findings of cmstat check");
	print_findings(diagnosis->findings, "finding", false);
	begin_metric("finding_blame", false,
		     "Trouble that a finding puts down to this host, in repeated messages");
	print_findings(diagnosis->findings, "finding_blame", true);
}
