// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>

#include "rank/parts.h"

/**
 * struct script - what the scenario does to this rank
 * @events: in order of time
 * @count: of those
 * @next: the first that has not happened
 * @timer: fires at the time of that event
 */
static struct script {
	struct storm_event *events;
	unsigned int count;
	unsigned int next;
	struct timer timer;
} script;

/* What the lead has asked for, if that takes time; else LOAD_ALIVE. */
static enum load_message task = LOAD_ALIVE;

static void run_script(G_GNUC_UNUSED void *data)
{
	for (; script.next < script.count; script.next++) {
		const struct storm_event *event = &script.events[script.next];

		if (event->at_ns > timer_now_ns()) {
			timer_set(&script.timer, event->at_ns);
			return;
		}
		if (event->action == STORM_STALL) {
			if (!event->service || event->service == port.orders.service)
				server_stall(event->at_ns + event->duration_ns);
		} else if (event->action == STORM_DISCONNECT) {
			conn_disconnect_all();
		} else {
			client_stop();
			server_stop(true);
			conn_free_all();
		}
	}
}

/* A stall that is yet to come matters only while some rank is still connecting. */
static bool script_has_more(void)
{
	for (unsigned int i = script.next; i < script.count; i++)
		if (script.events[i].action != STORM_STALL)
			return true;
	return false;
}

static void start(void)
{
	timer_start();
	server_start();
	client_start();
	script.timer.fire = run_script;
	run_script(NULL);
}

static void obey(void)
{
	enum load_message type = uplink.header.type;
	g_autofree char *snapshot = NULL;
	union load_address address;
	struct load_pace pace;

	/* Not before the lead asks: until all ranks have reached it, it cannot tell them of a failure. */
	if (!port.id)
		port_open();
	switch (type) {
	case LOAD_INSPECT:
		snapshot = probe_inspect();
		link_send(&uplink, type, snapshot, strlen(snapshot) + 1);
		return;
	case LOAD_PROBE:
		pace = probe_pace();
		link_send(&uplink, type, &pace, sizeof(pace));
		return;
	case LOAD_ORDERS:
		port.orders = *(const struct load_orders *)uplink.body;
		address = server_listen();
		link_send(&uplink, type, &address, sizeof(address));
		return;
	case LOAD_SCRIPT:
		script.count = uplink.header.size / sizeof(*script.events);
		script.events = g_steal_pointer(&uplink.body);
		break;
	case LOAD_REQUESTS:
		client_prepare(g_steal_pointer(&uplink.body),
			       uplink.header.size / sizeof(struct load_request));
		break;
	case LOAD_GO:
		start();
		break;
	default:
		server_stop(false);
		break;
	}
	task = type;
}

static void answer_if_done(void)
{
	const void *body = NULL;
	unsigned int count;
	size_t size = 0;

	if (task == LOAD_ALIVE || conn_any_awaits() || client_has_more() ||
	    (task == LOAD_GO && script_has_more()))
		return;
	if (task == LOAD_GO) {
		body = client_outcomes(&count);
		size = count * sizeof(struct storm_outcome);
	} else if (task == LOAD_STOP) {
		body = conn_facts()->data;
		size = conn_facts()->len * sizeof(struct load_fact);
	}
	link_send(&uplink, task, body, size);
	task = LOAD_ALIVE;
}

static void work(void)
{
	int64_t to_timer_ns = timer_fire_due(), to_beat_ns = uplink_beat() - link_now_ns();
	int64_t wait_ns = MAX(MIN(to_timer_ns, to_beat_ns), 0);
	struct pollfd fds[] = {
		{ .fd = port.events ? port.events->fd : -1, .events = POLLIN },
		{ .fd = server_fd(), .events = POLLIN },
		{ .fd = uplink.fd, .events = POLLIN },
	};

	answer_if_done();
	ppoll(fds, G_N_ELEMENTS(fds), &(struct timespec){ wait_ns / NS_PER_S, wait_ns % NS_PER_S },
	      NULL);
	if (fds[0].revents)
		conn_take_events();
	if (fds[1].revents)
		server_take();
	if ((fds[2].revents || link_now_ns() - uplink.heard_ns >= LOAD_SILENCE_NS) &&
	    uplink_receive())
		obey();
}

void rank_run(const struct load_invitation *invitation, unsigned int rank)
{
	/* Else each accept may take 50 us longer than the scenario says. */
	prctl(PR_SET_TIMERSLACK, 1UL);
	port.address = uplink_open(invitation, rank);
	port.token = invitation->token;
	for (;;)
		work();
}
