// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <string.h>

#include "base/paragraph.h"
#include "result/cause.h"
#include "result/delay.h"
#include "result/result.h"
#include "result/summary.h"

#define LABEL_COLUMNS 13
#define MAX_LOG_LINES 3

struct summary {
	FILE *out;
	const struct plan *plan;
	const struct topology *topology;
	const struct outcome *outcome;
	const json_t *result;
	GString *text;		/* the paragraph being put together */
};

#define say(summary, ...) g_string_append_printf((summary)->text, __VA_ARGS__)

static double number(const struct summary *summary, const char *path)
{
	return result_number(summary->result, path);
}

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

static void say_time(const struct summary *summary, const char *before, const char *path)
{
	double s = number(summary, path);

	if (s > 0 && s < 0.999)
		say(summary, "%s%.3g" PARAGRAPH_GLUE "ms", before, s * 1000);
	else
		say(summary, "%s%.1f" PARAGRAPH_GLUE "s", before, s);
}

/* Adds "12 failed" to a list, unless the count is 0 or unknown. */
static void say_count(const struct summary *summary, const char *path, const char *what)
{
	bool first = !summary->text->len || g_str_has_suffix(summary->text->str, " ");

	if (number(summary, path) > 0)
		say(summary, "%s%.0f" PARAGRAPH_GLUE "%s", first ? "" : ", ",
		    number(summary, path), what);
}

/* A description is the user's text, and must not steer the terminal. */
static void say_host(const struct summary *summary, unsigned int host)
{
	const char *name = topology_host_name(summary->topology, host);

	say(summary, "host" PARAGRAPH_GLUE "%u (", host);
	for (; *name; name = g_utf8_next_char(name)) {
		gunichar c = g_utf8_get_char(name);

		g_string_append_unichar(summary->text, g_unichar_iscntrl(c) ? '?' : c);
	}
	say(summary, ", %s)", plan_module_names[summary->plan->hosts[host].module]);
}

static void print_fabric(const struct summary *summary)
{
	const struct plan *plan = summary->plan;
	unsigned int switches = topology_switches(summary->topology), stock = 0;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		stock += plan->hosts[i].module == STORM_STOCK;
	if (stock && stock < plan->n_hosts)
		say(summary, "%u hosts (%u patched, %u stock)", plan->n_hosts,
		    plan->n_hosts - stock, stock);
	else
		say(summary, "%u %s hosts", plan->n_hosts, stock ? "stock" : "patched");
	say(summary, ", %u ranks", plan->n_hosts * plan->job.ranks_per_host);
	if (!result_is_real(summary->result))
		say(summary, ", %u switch%s (%s)", switches, switches == 1 ? "" : "es",
		    json_string_value(result_get(summary->result, "fabric.routing")));
	end_paragraph(summary, "Cluster");
}

static void print_connections(const struct summary *summary)
{
	say(summary, "%.0f of %.0f established", number(summary, "connections.established"),
	    number(summary, "connections.requested"));
	say_count(summary, "connections.failed", "failed");
	say_count(summary, "connections.half_open", "half-open");
	say_count(summary, "connections.rejected", "rejected");
	say_time(summary, ", after ", "time_s");
	end_paragraph(summary, "Connections");

	if (number(summary, "connect_time_s.max") > number(summary, "connect_time_s.min")) {
		say_time(summary, "median ", "connect_time_s.p50");
		say_time(summary, ", 99th percentile ", "connect_time_s.p99");
		say_time(summary, ", longest ", "connect_time_s.max");
		end_paragraph(summary, "Connect time");
	}

	if (!isnan(number(summary, "teardown.time_s"))) {
		say(summary, "%.0f closed", number(summary, "teardown.closed"));
		say_count(summary, "teardown.timed_out", "timed out");
		say_time(summary, ", in ", "teardown.time_s");
		end_paragraph(summary, "Teardown");
	}
}

static void print_traffic(const struct summary *summary)
{
	for (enum cm_message kind = 0; kind <= CM_DREP; kind++) {
		g_autofree char *path = g_strconcat("mads.", cm_message_names[kind], NULL);

		say_count(summary, path, cm_message_labels[kind]);
	}
	say_count(summary, "sidr.req", cm_message_labels[CM_SIDR_REQ]);
	say_count(summary, "sidr.rep", cm_message_labels[CM_SIDR_REP]);
	say_count(summary, "mads.dropped", "of all these dropped");
	end_paragraph(summary, "MADs");

	say_count(summary, "retries.req", "REQ");
	say_count(summary, "retries.rep", "REP");
	say_count(summary, "retries.dreq", "DREQ");
	say_count(summary, "sidr.retries", "SIDR REQ");
	say_count(summary, "connections.redials", "new attempts");
	end_paragraph(summary, "Retries");

	if (number(summary, "path_records.queries")) {
		say(summary, "%.0f asked of the SA", number(summary, "path_records.queries"));
		say_time(summary, "; the longest wait was ", "path_records.max_wait_s");
		end_paragraph(summary, "Path records");
	}
}

static void print_worst_host(const struct summary *summary)
{
	if (!(number(summary, "worst_hosts.0.peak_queue") > 1))
		return;
	say_host(summary, (unsigned int)number(summary, "worst_hosts.0.host"));
	say(summary, ": a queue of up to %.0f", number(summary, "worst_hosts.0.peak_queue"));
	say_count(summary, "worst_hosts.0.ring_drops", "MADs dropped at its receive ring");
	end_paragraph(summary, "Worst host");
}

/* A real host does not tell of its queue, only its clients of their waits. */
static void print_worst_real_hosts(const struct summary *summary)
{
	json_t *entry;
	size_t i;

	json_array_foreach(result_get(summary->result, "worst_hosts"), i, entry) {
		struct summary host = *summary;

		host.result = entry;
		say_host(summary, (unsigned int)number(&host, "host"));
		say(summary, ": %.0f of %.0f requests lost", number(&host, "lost"),
		    number(&host, "requests"));
		say_time(&host, ", the longest wait ", "max_wait_s");
		end_paragraph(summary, i ? "" : "Worst hosts");
	}
}

static void print_causes(const struct summary *summary)
{
	g_autoptr(GArray) causes = cause_find(summary->plan, summary->topology, summary->outcome);
	g_auto(GStrv) delays = delay_explain(summary->plan, summary->topology, summary->outcome,
					     number(summary, "time_s"));
	const char *label = "Why";

	for (unsigned int i = 0; i < causes->len; i++, label = "") {
		const struct cause *cause = &g_array_index(causes, struct cause, i);

		say(summary, "%u lost: ", cause->connections);
		if (cause->hosts)
			say_host(summary, cause->host);
		if (cause->hosts > 1)
			say(summary, ", like %u other%s,", cause->hosts - 1,
			    cause->hosts > 2 ? "s" : "");
		say(summary, "%s%s", cause->hosts ? " " : "", cause_text(cause->kind));
		end_paragraph(summary, label);
	}
	for (char **delay = delays; *delay; delay++, label = "")
		summary_paragraph(summary->out, label, *delay);

	if (!causes->len && number(summary, "mads.mra")) {
		say(summary, "Slow hosts asked for more time (MRA), and their peers waited.");
		if (number(summary, "accept_limit_s") >= 1) {
			say_time(summary, " The accepts alone take ", "accept_limit_s");
			say(summary, ".");
		}
		end_paragraph(summary, label);
		label = "";
	}
	if (number(summary, "connections.ghost")) {
		say(summary, "Retries that looked new and cost another accept (ghosts): %.0f.",
		    number(summary, "connections.ghost"));
		end_paragraph(summary, label);
		label = "";
	}
	if (number(summary, "retries.dreq")) {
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
	const GPtrArray *log = summary->outcome->log;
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
		   const struct outcome *outcome, const json_t *result)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct summary summary = { out, plan, topology, outcome, result, text };

	print_fabric(&summary);
	print_connections(&summary);
	print_traffic(&summary);
	if (result_is_real(result))
		print_worst_real_hosts(&summary);
	else
		print_worst_host(&summary);
	print_causes(&summary);
	print_log(&summary);
}
