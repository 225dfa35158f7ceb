// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The scenario's script. */
#include "uml.h"

static struct timer *timers;

static bool script_is_cable(const struct storm_event *event)
{
	return event->action == STORM_UNLINK || event->action == STORM_RELINK;
}

/* OpenSM reroutes once for all the cables of one time, while virtual time stands still. */
static void script_cables(u32 first)
{
	const struct storm_event *events = storm.events;
	u32 end, done;

	for (end = first; end < storm.setup.n_events && end - first < STORM_BATCH; end++) {
		if (events[end].at_ns != events[first].at_ns ||
		    events[end].action != events[first].action)
			break;
		storm_timer_cancel(&timers[end]);
	}
	link_begin(STORM_CABLES, end - first);
	link_write(&events[first], (end - first) * sizeof(*events));
	link_read(&done, sizeof(done));
}

static void script_crash(struct host *host)
{
	host->silent = true;
	wire_silence(host);
	storm_timer_cancel(&host->boot);
	host_stop_ranks(host);
}

static void script_stall(const struct host *host, const struct storm_event *event)
{
	struct rank *rank;

	for_each_rank(rank, host)
		if (!event->service || event->service == rank->role.service)
			rank->stalled_until_ns = max(rank->stalled_until_ns,
						     event->at_ns + event->duration_ns);
}

static void script_host(struct host *host, const struct storm_event *event)
{
	switch (event->action) {
	case STORM_STALL:
		script_stall(host, event);
		break;
	case STORM_CRASH:
		script_crash(host);
		break;
	case STORM_REBOOT:
		script_crash(host);
		host_unload(host);
		host->reuse_ids = event->text[0];
		storm_timer_set(&host->boot, event->at_ns + event->duration_ns);
		break;
	case STORM_DISCONNECT:
		conn_disconnect_all(host);
		break;
	case STORM_ABORT:
		host_stop_ranks(host);
		break;
	case STORM_UNLOAD:
		host_unload(host);
		break;
	case STORM_UNPLUG:
		host_unplug(host);
		break;
	case STORM_SET:
		host_set_parameter(host, event->text);
		break;
	default:
		storm_die("unknown action %u", event->action);
	}
}

static void script_ring(struct timer *timer)
{
	const struct storm_event *event = &storm.events[timer - timers];

	if (script_is_cable(event))
		script_cables(timer - timers);
	else
		script_host(&storm.hosts[event->host], event);
}

/* Comes before the ranks start, so that an event precedes all else of its time. */
void script_start(void)
{
	u32 i;

	timers = storm_array(storm.setup.n_events, sizeof(*timers));
	for (i = 0; i < storm.setup.n_events; i++) {
		storm_timer_init(&timers[i], script_ring);
		storm_timer_set(&timers[i], storm.events[i].at_ns);
	}
}

void script_stop(void)
{
	kvfree(timers);
}
