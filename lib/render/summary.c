// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "advice/storm/delay.h"
#include "advice/storm/loss.h"
#include "base/paragraph.h"
#include "base/text.h"
#include "render/summary.h"

#define LABEL_COLUMNS 13
#define MAX_LOG_LINES 3

struct summary {
	FILE *out;
	const struct plan *plan;
	const struct topology *topology;
	const struct raw_result *raw;
	const struct result *result;
	GString *text;		/* the paragraph being put together */
};

#define say(summary, ...) g_string_append_printf((summary)->text, __VA_ARGS__)

void summary_paragraph(FILE *out, const char *label, const char *text)
{
	g_autofree char *lead = g_strdup_printf("%-*s", LABEL_COLUMNS, label);
	g_autofree char *indent = g_strnfill(LABEL_COLUMNS, ' ');
	g_autoptr(GString) lines = g_string_new(NULL);

	paragraph_hanging(text, lead, indent, lines);
	fputs(lines->str, out);
}

static void end_paragraph(const struct summary *summary, const char *label)
{
	summary_paragraph(summary->out, label, summary->text->str);
	g_string_truncate(summary->text, 0);
}

static void say_time(const struct summary *summary, const char *before, double s)
{
	if (s > 0 && s < 0.999)
		say(summary, "%s%.3g" PARAGRAPH_GLUE "ms", before, s * 1000);
	else
		say(summary, "%s%.1f" PARAGRAPH_GLUE "s", before, s);
}

/* Adds "12 failed" to a list, unless the count is 0 or unknown. */
static void say_count(const struct summary *summary, double count, const char *what)
{
	bool first = !summary->text->len || g_str_has_suffix(summary->text->str, " ");

	if (count > 0)
		say(summary, "%s%.0f" PARAGRAPH_GLUE "%s", first ? "" : ", ", count, what);
}

/* For g_free(). A description is the user's text, and must not steer the terminal. */
static char *name_host(const struct summary *summary, unsigned int host)
{
	g_autofree char *name = text_printable(topology_host_name(summary->topology, host));

	return g_strdup_printf("host" PARAGRAPH_GLUE "%u (%s, %s)", host, name,
			       plan_module_name(summary->plan, host));
}

static void say_hosts(const struct summary *summary)
{
	const struct result *result = summary->result;
	unsigned int hosts = summary->plan->n_hosts;
	g_autoptr(GString) list = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(result->modules); i++) {
		const struct result_module *module = &result->modules[i];

		if (module->hosts == hosts) {
			say(summary, "%u %s hosts", hosts, module->name);
			return;
		}
		if (module->hosts)
			g_string_append_printf(list, "%s%u %s", list->len ? ", " : "", module->hosts,
					       module->name);
	}
	say(summary, "%u hosts (%s)", hosts, list->str);
}

static void print_fabric(const struct summary *summary)
{
	const struct plan *plan = summary->plan;
	unsigned int switches = topology_switches(summary->topology);

	say_hosts(summary);
	if (plan_job_ranks(plan))
		say(summary, ", %u ranks", plan->n_hosts * plan_job_ranks(plan));
	if (plan->n_services)
		say(summary, ", %u service%s", plan->n_services, plural(plan->n_services));
	if (!summary->result->real.measured)
		say(summary, ", %u switch%s (%s)", switches, switches == 1 ? "" : "es",
		    summary->result->fabric.routing);
	end_paragraph(summary, "Cluster");
}

static void print_variants(const struct summary *summary)
{
	const char *label = "Variants";

	for (unsigned int i = 0; i < summary->plan->n_variants; i++, label = "") {
		say(summary, "%s, SHA-256 %.16s...", summary->plan->variants[i].name,
		    summary->plan->variants[i].sha256);
		end_paragraph(summary, label);
	}
}

static void say_outcomes(const struct summary *summary, const struct result *result)
{
	say(summary, "%.0f of %.0f established", result->connections.established,
	    result->connections.requested);
	say_count(summary, result->connections.failed, "failed");
	say_count(summary, result->connections.half_open, "half-open");
	say_count(summary, result->connections.rejected, "rejected");
	say_time(summary, ", after ", result->time_s);
}

static void print_connections(const struct summary *summary)
{
	const struct result *result = summary->result;

	say_outcomes(summary, result);
	end_paragraph(summary, "Connections");
	for (unsigned int i = 0; i < result->n_services; i++) {
		const struct result *service = &result->services[i];

		say(summary, "%s: ", service->name);
		say_outcomes(summary, service);
		if (service->connections.established)
			say_time(summary, "; median ", service->connect_time_s.p50);
		end_paragraph(summary, i ? "" : "Services");
	}

	if (result->connect_time_s.max > result->connect_time_s.min) {
		say_time(summary, "median ", result->connect_time_s.p50);
		say_time(summary, ", 99th percentile ", result->connect_time_s.p99);
		say_time(summary, ", longest ", result->connect_time_s.max);
		end_paragraph(summary, "Connect time");
	}

	if (!isnan(result->teardown.time_s)) {
		say(summary, "%.0f closed", result->teardown.closed);
		say_count(summary, result->teardown.timed_out, "timed out");
		say_time(summary, ", in ", result->teardown.time_s);
		end_paragraph(summary, "Teardown");
	}
}

static void print_traffic(const struct summary *summary)
{
	const struct result *result = summary->result;

	for (enum cm_message kind = 0; kind <= CM_DREP; kind++)
		say_count(summary, result->mads.by_kind[kind], cm_message_labels[kind]);
	say_count(summary, result->sidr.req, cm_message_labels[CM_SIDR_REQ]);
	say_count(summary, result->sidr.rep, cm_message_labels[CM_SIDR_REP]);
	say_count(summary, result->mads.dropped, "of all these dropped");
	end_paragraph(summary, "MADs");

	say_count(summary, result->retries.req, "REQ");
	say_count(summary, result->retries.rep, "REP");
	say_count(summary, result->retries.dreq, "DREQ");
	say_count(summary, result->sidr.retries, "SIDR REQ");
	say_count(summary, result->connections.redials, "new attempts");
	end_paragraph(summary, "Retries");

	if (result->path_records.queries) {
		say(summary, "%.0f asked of the SA", result->path_records.queries);
		say_time(summary, "; the longest wait was ", result->path_records.max_wait_s);
		end_paragraph(summary, "Path records");
	}
}

static void print_worst_host(const struct summary *summary)
{
	const struct result_host *host = summary->result->worst_hosts;
	g_autofree char *name = name_host(summary, (unsigned int)host->host);

	if (host->peak_queue <= 1)
		return;
	say(summary, "%s: a queue of up to %.0f", name, host->peak_queue);
	say_count(summary, host->ring_drops, "MADs dropped at its receive ring");
	end_paragraph(summary, "Worst host");
}

/* A real host does not tell of its queue, only its clients of their waits. */
static void print_worst_real_hosts(const struct summary *summary)
{
	for (unsigned int i = 0; i < summary->result->n_worst_hosts; i++) {
		const struct result_host *host = &summary->result->worst_hosts[i];
		g_autofree char *name = name_host(summary, (unsigned int)host->host);

		say(summary, "%s: %.0f of %.0f requests lost", name, host->lost, host->requests);
		say_time(summary, ", the longest wait ", host->max_wait_s);
		end_paragraph(summary, i ? "" : "Worst hosts");
	}
}

static void print_causes(const struct summary *summary)
{
	g_autoptr(GArray) losses = losses_find(summary->plan, summary->topology, summary->raw);
	g_auto(GStrv) delays = delay_explain(summary->plan, summary->topology, summary->raw,
					     summary->result);
	const struct result *result = summary->result;
	const char *label = "Why";

	for (unsigned int i = 0; i < losses->len; i++, label = "") {
		struct loss loss = g_array_index(losses, struct loss, i);
		g_autofree char *name = name_host(summary, loss.host);

		say(summary, "%u lost: ", loss.connections);
		loss_say(summary->text, loss, name);
		end_paragraph(summary, label);
	}
	for (char **delay = delays; *delay; delay++, label = "")
		summary_paragraph(summary->out, label, *delay);

	if (!losses->len && result->mads.by_kind[CM_MRA])
		say(summary, "Slow hosts asked for more time (MRA), and their peers waited.");
	if (!losses->len)
		delay_say_accepts(summary->text, result);
	if (summary->text->len) {
		end_paragraph(summary, label);
		label = "";
	}
	if (result->connections.ghost) {
		say(summary, "Retries that looked new and cost another accept (ghosts): %.0f.",
		    result->connections.ghost);
		end_paragraph(summary, label);
		label = "";
	}
	if (result->retries.dreq) {
		say(summary, "DREQs were repeated. There is no MRA for one, only its timeout.");
		end_paragraph(summary, label);
	}
}

/* A line's words, without those that have a digit. */
static char *log_shape(const char *line)
{
	g_auto(GStrv) words = g_strsplit(line, " ", -1);

	for (char **word = words; *word; word++)
		if (strpbrk(*word, "0123456789"))
			(*word)[strchr(*word, '=') ? strcspn(*word, "=") : 0] = '\0';
	return g_strjoinv("", words);
}

/* Many hosts log much the same line: the first of each shape is shown. */
static void print_log(const struct summary *summary)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const GPtrArray *log = summary->raw->log;
	unsigned int shown = 0;

	for (unsigned int i = 0; log && i < log->len && shown < MAX_LOG_LINES; i++) {
		const char *line = g_ptr_array_index(log, i);

		if (!g_hash_table_add(seen, log_shape(line)))
			continue;
		say(summary, "%s", line);
		end_paragraph(summary, shown++ ? "" : "Kernel log");
	}
	if (log && log->len > shown) {
		say(summary, "and %u more", log->len - shown);
		end_paragraph(summary, "");
	}
}

void summary_print(FILE *out, const struct plan *plan, const struct topology *topology,
		   const struct raw_result *raw, const struct result *result)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct summary summary = { out, plan, topology, raw, result, text };

	print_fabric(&summary);
	print_variants(&summary);
	print_connections(&summary);
	print_traffic(&summary);
	if (result->real.measured)
		print_worst_real_hosts(&summary);
	else
		print_worst_host(&summary);
	print_causes(&summary);
	print_log(&summary);
}
