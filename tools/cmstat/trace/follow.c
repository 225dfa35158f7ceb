// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* rdma_cm's events and a connection's messages meet by the addresses and ports in its REQ. */
#include <errno.h>
#include <pcap/dlt.h>
#include <string.h>

#include "input/capture/frame.h"
#include "trace/follow.h"
#include "trace/owners.h"

/* rdma_cm's event follows its message within this time. */
#define SETTLE_US 100000
#define LOOK_AGAIN_US (2 * G_USEC_PER_SEC)

/* An attempt at rest waits for its DREQ, or keeps a late duplicate from counting as a new one. */
enum stage { STAGE_SETUP, STAGE_TEARDOWN, STAGE_REST, STAGES };

/* Past these the oldest is forgotten. Each takes about 1 kB. */
static const guint most_attempts[STAGES] = { 131072, 32768, 32768 };

/**
 * struct followed - an attempt
 * @attempt: what is known of it
 * @twin: the other end, if that is on this host too
 * @link: in the queue of its @stage
 * @stage: what is still to be reported
 * @up: it has come up, and its teardown has not been judged
 * @due_us: when it is next judged
 */
struct followed {
	struct attempt attempt;
	struct followed *twin;
	GList link;
	enum stage stage;
	bool up;
	int64_t due_us;
};

/* The tables lead to a struct followed. @untold counts those whose outcome is not known. */
struct follower {
	struct cm_trace *trace;
	struct owners *owners;
	struct callbacks callbacks;
	GHashTable *by_ends;
	GHashTable *by_wire;
	GQueue stages[STAGES];
	int64_t lost_until_us;
	uint64_t untold;
	follower_report_fn *report;
	void *data;
};

static guint hash_ends(const void *ends)
{
	return bytes_hash(ends, sizeof(struct ends));
}

static gboolean equal_ends(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct ends));
}

/**
 * follower_new - begin to follow connections
 * @callbacks: has its @seen and @shared
 * @report: gets each outcome
 * @data: for @report
 *
 * Return: the follower, for follower_finish().
 */
struct follower *follower_new(const struct callbacks *callbacks, follower_report_fn *report, void *data)
{
	struct follower *follower = g_new(struct follower, 1);

	*follower = (struct follower){
		cm_trace_new_live(), owners_new(), *callbacks,
		g_hash_table_new(hash_ends, equal_ends), g_hash_table_new(NULL, NULL),
		.report = report, .data = data,
	};
	follower->callbacks.process = PROCESS_UNKNOWN;
	return follower;
}

static void unlist(struct follower *follower, struct followed *one)
{
	if (g_hash_table_lookup(follower->by_ends, &one->attempt.ends) == one)
		g_hash_table_remove(follower->by_ends, &one->attempt.ends);
}

static void forget(struct follower *follower, struct followed *one)
{
	g_queue_unlink(&follower->stages[one->stage], &one->link);
	unlist(follower, one);
	if (one->twin) {
		one->twin->twin = NULL;
		g_hash_table_insert(follower->by_wire, one->attempt.wire, one->twin);
	} else if (one->attempt.wire) {
		g_hash_table_remove(follower->by_wire, one->attempt.wire);
		cm_trace_forget(follower->trace, one->attempt.wire);
	}
	g_free(one);
}

static void move(struct follower *follower, struct followed *one, enum stage stage)
{
	g_queue_unlink(&follower->stages[one->stage], &one->link);
	one->stage = stage;
	g_queue_push_tail_link(&follower->stages[stage], &one->link);
}

static struct followed *begin(struct follower *follower, const struct ends *ends, bool passive,
			      int64_t time_us)
{
	struct followed *one = g_new0(struct followed, 1);
	const struct process *owner = ends->local.port ? owners_find(follower->owners, ends, passive) : NULL;

	one->attempt = (struct attempt){
		*ends, passive, PROCESS_UNKNOWN, .start_us = time_us, .event = CMA_NO_EVENT,
		.result = CMA_NO_EVENT, .busy_us = callbacks_busy_us(&follower->callbacks, time_us),
	};
	if (owner)
		one->attempt.process = *owner;
	one->link.data = one;
	g_queue_push_tail_link(&follower->stages[STAGE_SETUP], &one->link);
	if (ends->local.port)
		g_hash_table_replace(follower->by_ends, &one->attempt.ends, one);
	return one;
}

/* A client learns its own address as it resolves its peer's. */
static struct followed *find(struct follower *follower, const struct ends *ends)
{
	struct ends unbound = { { { .kind = ends->local.address.kind }, ends->local.port }, ends->remote };
	struct followed *one = g_hash_table_lookup(follower->by_ends, &unbound);

	if (!one || one->stage != STAGE_SETUP)
		return g_hash_table_lookup(follower->by_ends, ends);
	unlist(follower, one);
	one->attempt.ends = *ends;
	g_hash_table_replace(follower->by_ends, &one->attempt.ends, one);
	return one;
}

/* Returns false if the message is not a request of rdma_cm. It then has only the wire's addresses. */
static bool find_ends(const struct event *event, const struct wire_message *message,
		      const struct connection *connection, struct ends *ends)
{
	const uint8_t *header = event->message.mad + (message->kind == CM_REQ ? MAD_REQ_PRIVATE_DATA :
										MAD_SIDR_REQ_PRIVATE_DATA);
	struct endpoint sender, receiver = { .port = service_port(connection->req.service_id) };
	bool has_ports = receiver.port <= UINT16_MAX && endpoints_of_header(header, &sender, &receiver);

	if (!has_ports) {
		sender = (struct endpoint){ .address = message->route.source };
		receiver = (struct endpoint){ .address = message->route.destination };
	}
	*ends = event->kind == EVENT_SENT ? (struct ends){ sender, receiver } :
					    (struct ends){ receiver, sender };
	return has_ports;
}

static struct followed *attach(struct follower *follower, const struct event *event,
			       const struct wire_message *message, struct connection *connection)
{
	bool passive = event->kind == EVENT_RECEIVED;
	struct ends ends;
	struct followed *one = find_ends(event, message, connection, &ends) ? find(follower, &ends) : NULL;

	if (!one || one->attempt.wire || one->stage != STAGE_SETUP)
		one = begin(follower, &ends, passive, event->time_us);
	one->attempt.wire = connection;
	/* Only the kernel can use ib_cm without rdma_cm. */
	if (message->kind != CM_DREQ && service_port(connection->req.service_id) < 0)
		one->attempt.process.kernel = true;
	one->twin = g_hash_table_lookup(follower->by_wire, connection);
	if (one->twin)
		one->twin->twin = one;
	g_hash_table_insert(follower->by_wire, connection, one);
	return one;
}

static void touch(struct follower *follower, struct followed *one, int64_t time_us)
{
	one->due_us = time_us + SETTLE_US;
	if (one->stage == STAGE_REST && one->up && one->attempt.wire &&
	    one->attempt.wire->seen[CM_DREQ].count)
		move(follower, one, STAGE_TEARDOWN);
}

/* A program sends its own first REQ, REP and DREQ. */
static void take_sender(struct follower *follower, struct followed *one, const struct event *event)
{
	struct process *process = &one->attempt.process;
	const struct process *sender;

	if (process->kernel || process->pid != TREE_ABSENT)
		return;
	sender = owners_of_thread(follower->owners, event);
	if (!sender->kernel)
		*process = *sender;
}

/**
 * follower_message - take in a CM message
 * @follower: the follower
 * @event: its EVENT_SENT or EVENT_RECEIVED
 * @message: what it is
 * @frame: the same as a frame
 */
void follower_message(struct follower *follower, const struct event *event,
		      const struct wire_message *message, const struct erf_frame *frame)
{
	struct connection_key key = { message->route.source, message->route.destination, message->local_id };
	struct connection *connection = message->looped ? g_hash_table_lookup(follower->trace->by_key, &key) :
		cm_trace_frame(follower->trace, DLT_ERF, event->time_us, frame->bytes, frame->length);
	struct followed *one = g_hash_table_lookup(follower->by_wire, connection);
	bool request = message->kind == CM_REQ || message->kind == CM_SIDR_REQ;

	if (!connection)
		return;
	if (!one || (message->looped && request && !one->twin && !one->attempt.passive))
		one = attach(follower, event, message, connection);
	if (one->twin && one->attempt.passive == (message->local_id == connection->key.active_id))
		one = one->twin;
	if (request && connection->seen[CM_REQ].count == 2)
		(one->twin ?: one)->attempt.retry_busy_us = callbacks_busy_us(&follower->callbacks, event->time_us);
	if (event->kind == EVENT_SENT)
		take_sender(follower, one, event);
	touch(follower, one, event->time_us);
	if (one->twin)
		touch(follower, one->twin, event->time_us);
}

static void take_callback(struct follower *follower, struct attempt *attempt, const struct event *event)
{
	struct callbacks *callbacks = &follower->callbacks;

	attempt->event = event->id.event;
	switch (attempt->event) {
	case CMA_CONNECT_REQUEST:
		attempt->offered_us = event->time_us;
		attempt->in_callback = true;
		if (callbacks->running++)
			return;
		callbacks->since_us = event->time_us;
		callbacks->port = attempt->ends.local.port;
		callbacks->process = attempt->process;
		return;
	case CMA_ADDR_RESOLVED:
	case CMA_ADDR_ERROR:
		attempt->address_us = event->time_us;
		break;
	case CMA_ROUTE_RESOLVED:
	case CMA_ROUTE_ERROR:
		attempt->route_us = event->time_us;
		break;
	default:
		break;
	}
	if (attempt->result != CMA_NO_EVENT || attempt->event == CMA_ADDR_RESOLVED ||
	    attempt->event == CMA_ROUTE_RESOLVED || attempt->event == CMA_DISCONNECTED ||
	    (attempt->event == CMA_CONNECT_RESPONSE && attempt->wire))
		return;
	attempt->result = attempt->event == CMA_CONNECT_RESPONSE ? CMA_ESTABLISHED : attempt->event;
	attempt->status = event->id.status;
	attempt->result_us = event->time_us;
}

static void take_return(struct follower *follower, struct attempt *attempt, const struct event *event)
{
	struct callbacks *callbacks = &follower->callbacks;

	if (callbacks->running == 1)
		callbacks->busy_us = callbacks_busy_us(callbacks, event->time_us);
	callbacks->running -= callbacks->running > 0;
	if (!attempt)
		return;
	attempt->in_callback = false;
	attempt->refused = event->id.status == -ENOMEM;
	attempt->refusals += attempt->refused;
}

/* Whether the event needs a new attempt. A program may resolve an ID again after an error. */
static bool begins_attempt(const struct followed *one, const struct event *event)
{
	int number = event->id.event;

	if (event->kind != EVENT_CALLBACK)
		return event->kind == EVENT_RESOLVE;
	if (number <= CMA_ROUTE_ERROR)
		return !one || one->attempt.result != CMA_NO_EVENT || one->attempt.wire;
	return !one && (number == CMA_CONNECT_REQUEST || number == CMA_UNREACHABLE);
}

/**
 * follower_event - take in an event of rdma_cm
 * @follower: the follower
 * @event: EVENT_RESOLVE, or one of the kinds after it
 */
void follower_event(struct follower *follower, const struct event *event)
{
	struct followed *one, *earlier;
	struct ends ends;

	if (!endpoint_of_socket(&ends.local, event->id.local) || !ends.local.port ||
	    (event->kind == EVENT_CALLBACK && event->id.event >= CMA_NO_EVENT))
		return;
	if (!endpoint_of_socket(&ends.remote, event->id.remote) || !ends.remote.port) {
		if (event->kind == EVENT_LISTEN)
			owners_listen(follower->owners, &ends.local, event);
		else if (event->kind == EVENT_DESTROY)
			owners_close(follower->owners, &ends.local);
		return;
	}
	one = earlier = find(follower, &ends);
	if (begins_attempt(one, event))
		one = begin(follower, &ends, event->id.event == CMA_CONNECT_REQUEST, event->time_us);
	if (event->kind == EVENT_RETURNED)
		take_return(follower, one ? &one->attempt : NULL, event);
	if (!one)
		return;
	touch(follower, one, event->time_us);
	if (event->kind == EVENT_RESOLVE) {
		one->attempt.resolve_us = event->time_us;
		one->attempt.process = *owners_of_thread(follower->owners, event);
	} else if (event->kind == EVENT_CALLBACK) {
		if (earlier && earlier != one && !earlier->attempt.wire)
			one->attempt.process = earlier->attempt.process;
		take_callback(follower, &one->attempt, event);
	} else if (event->kind == EVENT_DESTROY && !one->attempt.wire && !one->attempt.refused &&
		   one->attempt.result == CMA_NO_EVENT) {
		forget(follower, one);
	}
}

static void review(struct follower *follower, struct followed *one, const struct moment *moment)
{
	bool teardown = one->stage == STAGE_TEARDOWN;
	struct judgement judgement;
	enum ruling ruling = (teardown ? attempt_judge_teardown : attempt_judge)(&one->attempt, moment,
										 &judgement);

	one->due_us = moment->now_us + LOOK_AGAIN_US;
	if (ruling == RULING_NOT_YET)
		return;
	if (ruling == RULING_MADE)
		follower->report(&one->attempt, &judgement, teardown, follower->data);
	follower->untold += ruling == RULING_LOST;
	one->up = !teardown && (judgement.outcome == OUTCOME_ESTABLISHED ||
				judgement.outcome == OUTCOME_EARLIER);
	move(follower, one, STAGE_REST);
	touch(follower, one, 0);
}

/**
 * follower_review - report the connections whose outcome is known by now
 * @follower: the follower
 * @moment: now, but for its @callbacks
 */
void follower_review(struct follower *follower, struct moment moment)
{
	moment.callbacks = &follower->callbacks;
	/* A callback's return may be among the lost events. */
	if (moment.lost_until_us != follower->lost_until_us)
		follower->callbacks.running = 0;
	follower->lost_until_us = moment.lost_until_us;

	for (int stage = 0; stage < STAGES; stage++) {
		GQueue *queue = &follower->stages[stage];

		for (GList *link = queue->head, *next; link && stage != STAGE_REST; link = next) {
			struct followed *one = link->data;

			next = link->next;
			if (moment.last || one->due_us <= moment.now_us)
				review(follower, one, &moment);
		}
		while (queue->length > most_attempts[stage]) {
			follower->untold += stage != STAGE_REST;
			forget(follower, g_queue_peek_head(queue));
		}
	}
}

/**
 * follower_finish - release a follower
 * @follower: the follower
 *
 * Return: how many connections it has not reported, for lost events or for want of room.
 */
uint64_t follower_finish(struct follower *follower)
{
	uint64_t untold = follower->untold;

	for (int stage = 0; stage < STAGES; stage++)
		while (follower->stages[stage].length)
			forget(follower, g_queue_peek_head(&follower->stages[stage]));
	g_hash_table_unref(follower->by_ends);
	g_hash_table_unref(follower->by_wire);
	owners_free(follower->owners);
	cm_trace_free(follower->trace);
	g_free(follower);
	return untold;
}
