// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The user's half of races.test.
 *
 *	churn listen PORT STEPS
 *	churn connect PORT STEPS ADDRESS...	to PORT and the two above it
 *
 * Makes, refuses and drops connections at random, in any state, and exits with
 * many still open: after STEPS requests and events, when its device goes, or once
 * /run/stop exists. It has no QPs, so its time goes into the CM. Calls fail all
 * the time as devices come and go: that drops the ID.
 *
 * Only addresses and routes are resolved in peace, under a lock that races.test takes to
 * remove the device. rdma_cm has races of its own there, before ib_cm has an ID.
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define SLOTS 64

static struct rdma_event_channel *channel;
static struct rdma_cm_id *slots[SLOTS];
static int steps, resolving;

static bool one_in(int n)
{
	return random() % n == 0;
}

static void drop(struct rdma_cm_id **slot)
{
	if (*slot)
		rdma_destroy_id(*slot);
	*slot = NULL;
}

static struct rdma_conn_param *connection(void)
{
	static struct rdma_conn_param param;

	/* A QP number that is in use makes a stale connection. */
	param.qp_num = one_in(16) ? 2 : random() & 0xffffff;
	return &param;
}

/* An ID without a channel waits for each step. */
static bool resolve(struct rdma_cm_id **slot, struct sockaddr_in *peer)
{
	/* On RoCE this sets the packet lifetime, and so lets a try be short. */
	uint8_t ack_timeout = 8 + random() % 5;

	if (rdma_create_id(NULL, slot, slot, one_in(16) ? RDMA_PS_UDP : RDMA_PS_TCP))
		return false;
	rdma_set_option(*slot, RDMA_OPTION_ID, RDMA_OPTION_ID_ACK_TIMEOUT, &ack_timeout, 1);
	return !rdma_resolve_addr(*slot, NULL, (struct sockaddr *)peer, 1000) &&
	       !rdma_resolve_route(*slot, 1000) && !rdma_migrate_id(*slot, channel);
}

static void request(struct rdma_cm_id **slot, const char *address, int port)
{
	struct sockaddr_in peer = { .sin_family = AF_INET, .sin_port = htons(port) };
	bool resolved;

	steps--;
	drop(slot);
	inet_pton(AF_INET, address, &peer.sin_addr);
	/* The device's removal waits for this process, which must not wait for that. */
	if (flock(resolving, LOCK_SH | LOCK_NB))
		return;
	resolved = resolve(slot, &peer);
	flock(resolving, LOCK_UN);
	if (!resolved || rdma_connect(*slot, connection()))
		drop(slot);
}

/* Returns 0 to keep the ID. */
static int advance(struct rdma_cm_id *id, enum rdma_cm_event_type type)
{
	switch (type) {
	case RDMA_CM_EVENT_CONNECT_REQUEST:
		if (one_in(8))
			return 0;
		return one_in(8) ? rdma_reject(id, NULL, 0) : rdma_accept(id, connection());
	case RDMA_CM_EVENT_CONNECT_RESPONSE:
		return one_in(8) ? 0 : rdma_establish(id);
	case RDMA_CM_EVENT_ESTABLISHED:
		return one_in(2) ? 0 : rdma_disconnect(id);
	case RDMA_CM_EVENT_DEVICE_REMOVAL:
		steps = 0;
		return -1;
	default:
		return -1;
	}
}

static bool handle_event(int wait_ms)
{
	struct pollfd ready = { .fd = channel->fd, .events = POLLIN };
	enum rdma_cm_event_type type;
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	if (poll(&ready, 1, wait_ms) < 1 || rdma_get_cm_event(channel, &event))
		return false;
	steps--;
	id = event->id;
	type = event->event;
	rdma_ack_cm_event(event);

	if (type == RDMA_CM_EVENT_CONNECT_REQUEST) {
		struct rdma_cm_id **slot = &slots[random() % SLOTS];

		drop(slot);
		*slot = id;
		id->context = slot;
	}
	if (advance(id, type) && id->context)
		drop(id->context);
	return true;
}

static int start_listening(int port)
{
	struct sockaddr_in any = { .sin_family = AF_INET, .sin_port = htons(port) };
	struct rdma_cm_id *id;

	return rdma_create_id(channel, &id, NULL, RDMA_PS_TCP) ||
	       rdma_bind_addr(id, (struct sockaddr *)&any) || rdma_listen(id, 2);
}

int main(int argc, char **argv)
{
	bool listens = argc == 4 && !strcmp(argv[1], "listen");
	int port;

	if (!listens && (argc < 5 || strcmp(argv[1], "connect")))
		return 2;
	port = atoi(argv[2]);
	steps = atoi(argv[3]);
	srandom(time(NULL) * getpid());

	resolving = open("/run/resolving", O_RDONLY | O_CREAT, 0600);
	channel = rdma_create_event_channel();
	if (resolving < 0 || !channel || (listens && start_listening(port)))
		return 1;
	/* The event that poll() saw may be withdrawn before it is read. */
	fcntl(channel->fd, F_SETFL, O_NONBLOCK);
	while (steps > 0 && access("/run/stop", F_OK)) {
		if (!listens)
			request(&slots[random() % SLOTS], argv[4 + random() % (argc - 4)],
				port + random() % 3);
		else if (one_in(16))
			usleep(random() % 600000);
		for (int i = 0; i < 8 && handle_event(listens ? 50 : 0); i++)
			;
	}
	return 0;
}
