// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <inttypes.h>
#include <stdio.h>

#include "input/capture/endpoint.h"
#include "print/print.h"

#define SERVICE_TEXT 24

const char *const connection_outcome_names[OUTCOMES] = {
	"established", "failed", "rejected", "half_open", "unfinished", "earlier",
};

/**
 * connection_json - describe a connection
 * @connection: what was seen of it
 * @judgement: what became of it
 * @start_s: when it began
 *
 * Return: a new object.
 */
json_t *connection_json(const struct connection *connection, const struct judgement *judgement,
			double start_s)
{
	char active[CM_ADDRESS_TEXT], passive[CM_ADDRESS_TEXT], service[SERVICE_TEXT];
	bool has_req = connection->seen[CM_REQ].count;
	int port = service_port(connection->req.service_id);
	json_t *messages = json_object();

	snprintf(service, sizeof(service), "0x%016" PRIx64, connection->req.service_id);
	for (int i = 0; i < CM_CONNECTION_MESSAGES; i++)
		json_object_set_new(messages, cm_message_names[i],
				    json_integer(connection->seen[i].count));
	return json_pack("{ss ss sI sI ss? so sf sf ss sb ss? ss? ss so so sI sb}",
			 "active", cm_address_text(&connection->key.active, active),
			 "passive", cm_address_text(&connection->key.passive, passive),
			 "active_id", (json_int_t)connection->key.active_id,
			 "passive_id", (json_int_t)connection->passive_id,
			 "service_id", has_req ? service : NULL,
			 "port", port < 0 ? json_null() : json_integer(port),
			 "start_s", start_s,
			 "duration_s", (double)judgement->duration_us / G_USEC_PER_SEC,
			 "outcome", connection_outcome_names[judgement->outcome], "slow", judgement->slow,
			 "cause", judgement->sign, "finding", causes[judgement->cause].id,
			 "reason", judgement->reason,
			 "rej_reason", connection->seen[CM_REJ].count ?
				       json_integer(connection->rej_reason) : json_null(),
			 "messages", messages, "ghost_reps", (json_int_t)connection->ghost_reps,
			 "sidr", connection->sidr);
}
