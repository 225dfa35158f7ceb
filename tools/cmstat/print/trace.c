// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/numbers.h"
#include "base/paragraph.h"
#include "base/table.h"
#include "model/fields.h"
#include "print/print.h"
#include "print/trace.h"

#define MOST_ROWS 20
#define MOST_KEPT_ROWS 65536

static const char *const phase_names[PHASES] = { "address", "route", "req", "rep", "rtu", "teardown" };

static const char *const event_names[] = {
	"ADDR_RESOLVED", "ADDR_ERROR", "ROUTE_RESOLVED", "ROUTE_ERROR", "CONNECT_REQUEST",
	"CONNECT_RESPONSE", "CONNECT_ERROR", "UNREACHABLE", "REJECTED", "ESTABLISHED", "DISCONNECTED",
	"DEVICE_REMOVAL", [CMA_NO_EVENT] = NULL,
};

/* The connections to or from one peer that have had one kind of trouble. */
struct row {
	char peer[CM_ADDRESS_TEXT];
	bool passive;
	const char *sign;
	enum cause cause;
	int rej_reason;
	uint64_t count;
};

struct trace_summary {
	uint64_t outcomes[OUTCOMES];
	uint64_t slow;
	uint64_t teardowns;
	GHashTable *by_key;
	GPtrArray *rows;
};

static int64_t port_of(const struct endpoint *end)
{
	return end->port ? (int64_t)end->port : TREE_ABSENT;
}

static int rej_reason(const struct attempt *attempt)
{
	if (attempt->wire && attempt->wire->seen[CM_REJ].count)
		return attempt->wire->rej_reason;
	return attempt->result == CMA_REJECTED ? attempt->status : 0;
}

/**
 * attempt_print - print a connection's line, and under it the reason for any trouble
 * @attempt: this host's end of it
 * @judgement: what became of it
 * @teardown: that is of its teardown
 */
void attempt_print(const struct attempt *attempt, const struct judgement *judgement, bool teardown)
{
	int64_t time_us = teardown ? attempt->wire->seen[CM_DREQ].first_us : attempt->start_us;
	const time_t time_s = time_us / G_USEC_PER_SEC;
	g_autofree char *who = process_text(&attempt->process);
	char address[CM_ADDRESS_TEXT];
	g_autofree char *peer = endpoint_text(cm_address_text(&attempt->ends.remote.address, address),
					      port_of(&attempt->ends.remote));
	bool listed = false;
	struct tm time;

	localtime_r(&time_s, &time);
	printf("%02d:%02d:%02d.%03d  %s", time.tm_hour, time.tm_min, time.tm_sec,
	       (int)(time_us % G_USEC_PER_SEC / 1000), who);
	if (attempt->passive && attempt->ends.local.port)
		printf(" port %" PRIu32, attempt->ends.local.port);
	printf(" %s %s", attempt->passive ? "<-" : "->", peer);
	if (!attempt->ends.local.port && attempt->wire->req.service_id)
		printf(" service 0x%" PRIx64, attempt->wire->req.service_id);
	printf(": %s, %s", teardown ? "slow teardown" : judgement->slow ? "slow" :
			   connection_outcome_names[judgement->outcome],
	       figure_seconds(seconds_of(judgement->duration_us)).text);
	for (int phase = 0; !teardown && phase < PHASE_TEARDOWN; phase++) {
		if (attempt_phase_us(attempt, phase) < 0)
			continue;
		printf("%s%s %s", listed ? ", " : " (", phase_names[phase],
		       figure_seconds(seconds_of(attempt_phase_us(attempt, phase))).text);
		listed = true;
	}
	puts(listed ? ")" : "");
	if (judgement->sign)
		printf("%14s%s\n", "", judgement->reason);
}

/**
 * attempt_print_json - print a connection as a line of JSON
 * @attempt: this host's end of it
 * @judgement: what became of it
 * @start_us: when the trace began
 */
void attempt_print_json(const struct attempt *attempt, const struct judgement *judgement, int64_t start_us)
{
	const struct endpoint *active = attempt->passive ? &attempt->ends.remote : &attempt->ends.local;
	const struct endpoint *passive = attempt->passive ? &attempt->ends.local : &attempt->ends.remote;
	const struct connection unsent = { .key = { active->address, passive->address, 0 } };
	json_t *line = json_object(), *phases = json_object();
	char peer[CM_ADDRESS_TEXT];

	json_object_update_new(line, connection_json(attempt->wire ?: &unsent, judgement,
						     seconds_of(attempt->start_us - start_us)));
	if (passive->port)
		json_object_set_new(line, "port", json_integer(passive->port));
	if (rej_reason(attempt))
		json_object_set_new(line, "rej_reason", json_integer(rej_reason(attempt)));
	fields_write(line, process_fields, &attempt->process);
	json_object_del(line, "stopped");
	for (int phase = 0; phase < PHASES; phase++) {
		int64_t us = attempt_phase_us(attempt, phase);

		json_object_set_new(phases, phase_names[phase],
				    us < 0 ? json_null() : json_real(seconds_of(us)));
	}
	json_object_update_new(line, json_pack("{ss ss ss? so}",
					       "side", attempt->passive ? "passive" : "active",
					       "peer", cm_address_text(&attempt->ends.remote.address, peer),
					       "event", event_names[attempt->event], "phases_s", phases));
	cmstat_print_json(line, true);
}

/**
 * trace_summary_new - begin a summary
 *
 * Return: the summary, for trace_summary_finish().
 */
struct trace_summary *trace_summary_new(void)
{
	struct trace_summary *summary = g_new0(struct trace_summary, 1);

	summary->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	summary->rows = g_ptr_array_new_with_free_func(g_free);
	return summary;
}

/**
 * trace_summary_add - count a line
 * @summary: the summary
 * @attempt: this host's end of a connection
 * @judgement: what became of it
 * @teardown: that is of its teardown
 */
void trace_summary_add(struct trace_summary *summary, const struct attempt *attempt,
		       const struct judgement *judgement, bool teardown)
{
	struct row new = { .peer = "others", attempt->passive, judgement->sign, judgement->cause,
			   rej_reason(attempt), 0 };
	g_autofree char *key = NULL;
	struct row *row;

	summary->teardowns += teardown;
	summary->outcomes[judgement->outcome] += !teardown;
	summary->slow += judgement->slow;
	if (!judgement->sign)
		return;
	if (summary->rows->len < MOST_KEPT_ROWS)
		cm_address_text(&attempt->ends.remote.address, new.peer);
	key = g_strdup_printf("%s %d %s %d %d", new.peer, new.passive, new.sign, new.cause, new.rej_reason);
	row = g_hash_table_lookup(summary->by_key, key);
	if (!row) {
		row = g_new(struct row, 1);
		*row = new;
		g_ptr_array_add(summary->rows, row);
		g_hash_table_insert(summary->by_key, g_steal_pointer(&key), row);
	}
	row->count++;
}

static int by_count(const void *a, const void *b)
{
	const struct row *one = *(struct row *const *)a, *other = *(struct row *const *)b;

	return COMPARE(other->count, one->count) ?: strverscmp(one->peer, other->peer);
}

/* A cause's words are for the host that has it. */
static const char *place_of(const struct row *row)
{
	static const enum cause of_client[] = { CAUSE_SLOW_RTU, CAUSE_REPLIES_REJECTED };
	bool here = row->passive;

	if (causes[row->cause].role == ROLE_NONE || causes[row->cause].role == ROLE_VICTIM ||
	    row->cause == CAUSE_PROCESS_STUCK)
		return "Here";
	for (size_t i = 0; i < G_N_ELEMENTS(of_client); i++)
		here ^= row->cause == of_client[i];
	return here ? "Here" : row->peer;
}

static void describe_rows(const GPtrArray *rows, GString *out)
{
	static const char *const headings[] = { "Peer", "Cause", "Finding", "Connections" };
	struct table *table = table_new(G_N_ELEMENTS(headings), 3);
	bool said[CAUSES] = {};

	for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
		table_add(table, "%s", headings[i]);
	for (guint i = 0; i < MIN(rows->len, MOST_ROWS); i++) {
		const struct row *row = rows->pdata[i];

		table_add(table, "%s %s", row->passive ? "from" : "to", row->peer);
		table_add(table, row->rej_reason ? "%s (REJ %d)" : "%s", row->sign, row->rej_reason);
		table_add(table, "%s", causes[row->cause].id);
		table_add(table, "%s", figure_count((double)row->count).text);
	}
	g_string_append_c(out, '\n');
	table_to_text(table, "", out);
	table_free(table);
	if (rows->len > MOST_ROWS)
		g_string_append_printf(out, "and %u more\n", rows->len - MOST_ROWS);

	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];
		g_autoptr(GString) text = g_string_new(place_of(row));

		if (said[row->cause])
			continue;
		said[row->cause] = true;
		g_string_append(text, ": ");
		cause_say(text, row->cause);
		g_string_append_c(out, '\n');
		paragraph_hanging(text->str, "", "", out);
	}
}

/**
 * trace_summary_finish - print a summary by peer and cause, with the fixes, and release it
 * @summary: the summary
 * @out: where to
 */
void trace_summary_finish(struct trace_summary *summary, FILE *out)
{
	g_autoptr(GString) text = g_string_new(NULL);

	g_string_printf(text, "\n%" PRIu64 " established (%" PRIu64 " slow)",
			summary->outcomes[OUTCOME_ESTABLISHED], summary->slow);
	for (int i = OUTCOME_FAILED; i < OUTCOMES; i++)
		if (i == OUTCOME_FAILED || summary->outcomes[i])
			g_string_append_printf(text, ", %" PRIu64 " %s", summary->outcomes[i],
					       connection_outcome_names[i]);
	if (summary->teardowns)
		g_string_append_printf(text, "; %" PRIu64 " slow teardown%s", summary->teardowns,
				       plural(summary->teardowns));
	g_string_append_c(text, '\n');
	g_ptr_array_sort(summary->rows, by_count);
	if (summary->rows->len)
		describe_rows(summary->rows, text);
	fputs(text->str, out);
	g_hash_table_unref(summary->by_key);
	g_ptr_array_unref(summary->rows);
	g_free(summary);
}
