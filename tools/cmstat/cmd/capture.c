// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat capture: lists the connections of a capture that were slow or failed. */
#include <inttypes.h>
#include <stdio.h>

#include "base/table.h"
#include "cmd/command.h"
#include "fleet/load.h"
#include "input/capture/endpoint.h"

#define MOST_LISTED 20

/**
 * struct tally - the verdicts, summed up
 * @outcomes: how many connections had each
 * @slow: how many of the established were slow
 * @ghosts: how many were accepted more than once
 * @troubled: how many have a cause
 * @listed: how many were listed
 * @sidr: how many were SIDR requests
 * @sidr_answered: how many of those got a SIDR REP
 * @ranking: the listeners
 */
struct tally {
	uint64_t outcomes[OUTCOMES];
	uint64_t slow;
	uint64_t ghosts;
	uint64_t troubled;
	uint64_t listed;
	uint64_t sidr;
	uint64_t sidr_answered;
	GHashTable *ranking;
};

static double start_s(const struct cm_trace *trace, const struct connection *connection)
{
	const struct sightings *seen = connection->seen;

	return (double)(seen[seen[CM_REQ].count ? CM_REQ : CM_DREQ].first_us - trace->start_us) /
	       G_USEC_PER_SEC;
}

static const char *name_of(GHashTable *names, const struct cm_address *address,
			   char text[CM_ADDRESS_TEXT])
{
	return g_hash_table_lookup(names, cm_address_text(address, text)) ?: text;
}

static void print_connection(const struct cm_trace *trace, GHashTable *names,
			     const struct connection *connection, const struct judgement *judgement)
{
	char active[CM_ADDRESS_TEXT], passive[CM_ADDRESS_TEXT];
	const char *separator = "";

	printf("%10.3f  %s -> %s", start_s(trace, connection),
	       name_of(names, &connection->key.active, active),
	       name_of(names, &connection->key.passive, passive));
	if (service_port(connection->req.service_id) >= 0)
		printf(" port %d", service_port(connection->req.service_id));
	else if (judgement->outcome != OUTCOME_EARLIER)
		printf(" service 0x%" PRIx64, connection->req.service_id);
	printf(", ID 0x%08" PRIx32 ": %s", connection->key.active_id,
	       judgement->slow ? "slow" : connection_outcome_names[judgement->outcome]);
	if (judgement->outcome != OUTCOME_EARLIER)
		printf(", %.3f s", (double)judgement->duration_us / G_USEC_PER_SEC);

	fputs(connection->sidr ? " (SIDR: " : " (", stdout);
	for (int i = 0; i < CM_CONNECTION_MESSAGES; i++) {
		const char *name = cm_message_labels[i];

		if (!connection->seen[i].count)
			continue;
		printf("%s%" PRIu32 " %s", separator, connection->seen[i].count, name);
		separator = ", ";
	}
	printf(")\n%12s%s%s\n", "", judgement->reason,
	       connection->ghost_reps ? "; the listener accepted it more than once" : "");
}

static void count(struct tally *tally, const struct connection *connection,
		  const struct judgement *judgement)
{
	tally->outcomes[judgement->outcome]++;
	tally->slow += judgement->slow;
	tally->ghosts += connection->ghost_reps > 0;
	tally->troubled += judgement->sign != NULL;
	tally->sidr += connection->sidr;
	tally->sidr_answered += connection->sidr &&
				(connection->seen[CM_REP].count || connection->seen[CM_REJ].count);
}

static void print_summary(const struct cm_trace *trace, const struct tally *tally)
{
	if (tally->troubled > tally->listed)
		printf("and %" PRIu64 " more; --all lists every connection\n",
		       tally->troubled - tally->listed);
	printf("%s%" PRIu64 " frames in %.3f s; CM messages:", tally->listed ? "\n" : "",
	       trace->frames, (double)(trace->end_us - trace->start_us) / G_USEC_PER_SEC);
	for (int i = 0; i < CM_CONNECTION_MESSAGES; i++) {
		const char *name = cm_message_labels[i];

		printf("%s %" PRIu64 " %s", i ? "," : "", trace->messages[i], name);
	}
	printf("\n%u connection%s: %" PRIu64 " established (%" PRIu64 " slow)",
	       trace->connections->len, plural(trace->connections->len),
	       tally->outcomes[OUTCOME_ESTABLISHED], tally->slow);
	for (int i = OUTCOME_FAILED; i < OUTCOMES; i++)
		if (i == OUTCOME_FAILED || tally->outcomes[i])
			printf(", %" PRIu64 " %s", tally->outcomes[i], connection_outcome_names[i]);
	putchar('\n');
	if (tally->sidr)
		printf("%" PRIu64 " SIDR request%s, sent %" PRIu64 " times in all; %s answered\n",
		       tally->sidr, plural(tally->sidr), trace->messages[CM_SIDR_REQ],
		       tally->sidr_answered ? figure_count((double)tally->sidr_answered).text : "none");
	if (trace->unmatched)
		printf("Messages of connections whose REQ was not captured: %" PRIu64 "\n",
		       trace->unmatched);
	if (trace->copies)
		printf("Messages captured twice, and not taken for retries: %" PRIu64 "\n",
		       trace->copies);
	ranking_print(tally->ranking);
}

static void print_json(const struct cm_trace *trace, const struct tally *tally, json_t *list)
{
	json_t *messages = json_object(), *summary;

	summary = json_pack("{si sI sI sI sI}", "total", trace->connections->len,
			    "slow", (json_int_t)tally->slow, "ghost", (json_int_t)tally->ghosts,
			    "sidr", (json_int_t)tally->sidr,
			    "sidr_answered", (json_int_t)tally->sidr_answered);
	for (int i = 0; i < OUTCOMES; i++)
		json_object_set_new(summary, connection_outcome_names[i],
				    json_integer((json_int_t)tally->outcomes[i]));
	for (int i = 0; i < CM_CONNECTION_MESSAGES; i++)
		json_object_set_new(messages, cm_message_names[i],
				    json_integer((json_int_t)trace->messages[i]));
	cmstat_print_json(json_pack("{sI sI sI sI ss? so so so sO}",
				    "frames", (json_int_t)trace->frames,
				    "cut", (json_int_t)trace->cut,
				    "copies", (json_int_t)trace->copies,
				    "unmatched", (json_int_t)trace->unmatched,
				    "damage", trace->damage, "messages", messages,
				    "summary", summary, "listeners", ranking_json(tally->ranking),
				    "connections", list), false);
}

/* Returns whether any connection was in trouble. */
static bool report(const struct cm_trace *trace, const struct cmstat_options *options,
		   GHashTable *names)
{
	struct tally tally = { .ranking = ranking_new() };
	json_auto_t *list = json_array();
	struct judgement judgement;

	for (guint i = 0; i < trace->connections->len; i++) {
		const struct connection *connection = trace->connections->pdata[i];

		connection_judge(connection, trace->end_us, options->slow_us, &judgement);
		connection_judge_teardown(connection, &judgement);
		count(&tally, connection, &judgement);
		ranking_add(tally.ranking, names, connection, &judgement);
		if (!options->all && (!judgement.sign || (!options->json && tally.listed == MOST_LISTED)))
			continue;
		tally.listed++;
		if (options->json)
			json_array_append_new(list, connection_json(connection, &judgement,
								    start_s(trace, connection)));
		else
			print_connection(trace, names, connection, &judgement);
	}
	if (options->json)
		print_json(trace, &tally, list);
	else
		print_summary(trace, &tally);
	g_hash_table_unref(tally.ranking);
	return tally.troubled;
}

/* Says why the capture cannot show that all was well, if it cannot. */
static void find_gap(const struct cm_trace *trace, const char *path, GError **gap)
{
	if (trace->damage)
		error_refuse(gap, "%s: frame %" PRIu64 ": %s; the rest was not read", path,
			     trace->frames + 1, trace->damage);
	else if (trace->cut)
		error_refuse(gap,
			     "%s: %" PRIu64 " MADs are cut short; capture whole frames (tcpdump -s 0)",
			     path, trace->cut);
	else if (!trace->connections->len)
		error_refuse(gap,
			     "%s: no CM connection in %" PRIu64 " frames; either the job does not use the CM, or the capture missed it",
			     path, trace->frames);
}

/**
 * cmstat_capture - report on a capture file
 * @options: the command line
 * @error: why it cannot be judged
 *
 * Return: the exit status. Trouble counts even if part of the file is damaged.
 */
enum cmstat_exit cmstat_capture(const struct cmstat_options *options, GError **error)
{
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	struct cm_trace *trace = NULL;
	bool troubled;

	if (!options->names || names_load(names, options->names, error))
		trace = cm_trace_read(options->file, error);
	if (!trace)
		return CMSTAT_CANNOT_TELL;
	troubled = report(trace, options, names);
	find_gap(trace, options->file, error);
	cm_trace_free(trace);
	if (troubled)
		return CMSTAT_FINDINGS;
	return *error ? CMSTAT_CANNOT_TELL : CMSTAT_HEALTHY;
}
