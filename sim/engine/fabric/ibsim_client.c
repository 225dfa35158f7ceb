// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * ibsim's protocol, on datagram sockets in the abstract namespace. Its own
 * client library would do for one node a process, and cuts MADs short.
 *
 * There are far more hosts than slots, so slots move to where they are needed.
 * ibsim gives a new client the lowest free slot, so we know which it will be,
 * and each slot keeps its socket for good.
 */
#include <endian.h>
#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/fabric/ibsim_client.h"

#define CONTROL_MAGIC 0xdeadbeef

/* A client's ID names its socket. OpenSM's is its process ID, which is below this. */
#define FIRST_CLIENT_ID (1 << 23)

/* ibsim's control socket queues net.unix.max_dgram_qlen messages, which is 10 by default. */
#define MAX_UNANSWERED 10

#define SPARE_SLOTS 3
#define SHORT_WAIT_MS 20

/* How long a process that has closed its sockets may take to be seen dead. */
#define DYING_MS 2000

enum control_type {
	CONTROL_ERROR,
	CONTROL_CONNECT,
	CONTROL_DISCONNECT,
	CONTROL_GET_PORT,
};

/* In the machine's byte order. The fields from @id on are those of a connect. */
struct control {
	uint32_t magic;
	uint32_t slot;
	uint32_t type;
	uint32_t length;
	uint32_t id;
	uint32_t qp;
	uint32_t is_sm;
	char node[IBSIM_NAME_SIZE];
	uint8_t pad[20];
};

/* ibsim counts the closing NUL as part of a name. */
static socklen_t make_address(const struct ibsim *sim, const char *role, int number,
			      struct sockaddr_un *address)
{
	char *name = address->sun_path + 1;
	size_t room = sizeof(address->sun_path) - 1;

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	if (number < 0)
		g_snprintf(name, room, "%s:%s", sim->name, role);
	else
		g_snprintf(name, room, "%s:%s%d", sim->name, role, number);
	return offsetof(struct sockaddr_un, sun_path) + strlen(name) + 2;
}

static int open_socket(const struct ibsim *sim, const char *role, int id)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;
	socklen_t size = make_address(sim, role, id, &address);

	if (fd >= 0 && bind(fd, (struct sockaddr *)&address, size)) {
		close(fd);
		return -1;
	}
	return fd;
}

static bool connect_socket(const struct ibsim *sim, int fd, const char *role, int number)
{
	struct sockaddr_un address;
	socklen_t size = make_address(sim, role, number, &address);

	return !connect(fd, (struct sockaddr *)&address, size);
}

/* How ibsim died says more than the socket's errno. */
static bool fail_socket(struct ibsim *sim, GError **error)
{
	int cause = errno;

	if (sandbox_wait(sim->daemon.box, -1, DYING_MS, error) < 0)
		return false;
	errno = cause;
	return daemon_fail_errno("talk to ibsim", error);
}

static bool await(struct ibsim *sim, int fd, GError **error)
{
	static const char stuck[] = "the fabric has not answered for " G_STRINGIFY(DAEMON_PATIENCE_S)
				    " s: ibsim or opensm is stuck";
	int ready = sandbox_wait(sim->daemon.box, fd, DAEMON_PATIENCE_S * 1000, error);

	return ready ? ready > 0 : sandbox_fail(sim->daemon.box, stuck, error);
}

static bool take_answer(struct ibsim *sim, GError **error)
{
	struct control answer;
	ssize_t size;

	while ((size = recv(sim->control, &answer, sizeof(answer), 0)) < 0) {
		if (errno != EAGAIN)
			return fail_socket(sim, error);
		if (!await(sim, sim->control, error))
			return false;
	}
	sim->unanswered--;
	if (size == sizeof(answer) && answer.type != CONTROL_ERROR &&
	    (answer.type != CONTROL_CONNECT || answer.id == answer.slot))
		return true;
	return error_broken(error, "ibsim refused a client, or speaks another protocol than release 0.10");
}

static bool send_control(struct ibsim *sim, struct control *message, GError **error)
{
	message->magic = CONTROL_MAGIC;
	if (sim->unanswered == MAX_UNANSWERED && !take_answer(sim, error))
		return false;
	while (send(sim->control, message, sizeof(*message), 0) < 0) {
		if (errno != EAGAIN || !sim->unanswered)
			return fail_socket(sim, error);
		if (!take_answer(sim, error))
			return false;
	}
	sim->unanswered++;
	return true;
}

static bool send_plain(struct ibsim *sim, enum control_type type, int slot, GError **error)
{
	struct control message = { .type = type, .slot = slot };

	return send_control(sim, &message, error);
}

static bool send_connect(struct ibsim *sim, int slot, const struct node *node, GError **error)
{
	struct control message = {
		.type = CONTROL_CONNECT,
		.slot = slot,
		.length = offsetof(struct control, pad) - offsetof(struct control, id),
		.id = FIRST_CLIENT_ID + slot,
		.qp = IBSIM_HOST_QP,
	};

	g_strlcpy(message.node, ibsim_name(node).text, sizeof(message.node));
	sim->clients[slot].node = node;
	return send_control(sim, &message, error);
}

bool ibsim_settle(struct ibsim *sim, GError **error)
{
	sim->round++;
	sim->moving = false;
	while (sim->unanswered)
		if (!take_answer(sim, error))
			return false;
	return true;
}

static bool send_disconnect(struct ibsim *sim, int slot, GError **error)
{
	sim->clients[slot] = (struct ibsim_client){};
	return send_plain(sim, CONTROL_DISCONNECT, slot, error);
}

static int find_slot(const struct ibsim *sim, const struct node *node)
{
	for (int slot = 0; slot < IBSIM_CLIENTS; slot++)
		if (sim->clients[slot].node == node)
			return slot;
	return -1;
}

/* The attached slot that has gone unused the longest, and not in this round; or -1. */
static int oldest_slot(const struct ibsim *sim)
{
	uint64_t used = sim->round;
	int oldest = -1;

	for (int slot = 0; slot < IBSIM_CLIENTS; slot++) {
		if (sim->clients[slot].node && sim->clients[slot].used < used) {
			used = sim->clients[slot].used;
			oldest = slot;
		}
	}
	return oldest;
}

int ibsim_attach(struct ibsim *sim, const struct node *node, GError **error)
{
	int slot = find_slot(sim, node);

	if (slot < 0) {
		slot = find_slot(sim, NULL);
		if (slot < 0) {
			slot = oldest_slot(sim);
			g_assert(slot >= 0);
			sim->moving = true;
			if (!send_disconnect(sim, slot, error))
				return -1;
		}
		if (!send_connect(sim, slot, node, error))
			return -1;
	}
	sim->clients[slot].used = sim->round;
	return slot;
}

bool ibsim_free_spares(struct ibsim *sim, GError **error)
{
	int spares = 0;

	for (int slot = 0; slot < IBSIM_CLIENTS; slot++)
		spares += !sim->clients[slot].node;
	for (; spares < SPARE_SLOTS && oldest_slot(sim) >= 0; spares++)
		if (!send_disconnect(sim, oldest_slot(sim), error))
			return false;
	return true;
}

unsigned int ibsim_room(const struct ibsim *sim)
{
	unsigned int room = 0;

	for (int slot = 0; slot < IBSIM_CLIENTS; slot++)
		room += sim->clients[slot].used < sim->round;
	return room;
}

bool ibsim_ping(struct ibsim *sim, GError **error)
{
	return send_plain(sim, CONTROL_GET_PORT, IBSIM_SM_SLOT, error) && ibsim_settle(sim, error);
}

bool ibsim_reserve_sm(struct ibsim *sim, const struct node *node, GError **error)
{
	for (int slot = 0; slot < IBSIM_CLIENTS; slot++)
		if (!sim->clients[slot].node && !send_connect(sim, slot, node, error))
			return false;
	return send_plain(sim, CONTROL_DISCONNECT, IBSIM_SM_SLOT, error) &&
	       ibsim_settle(sim, error);
}

static bool open_client(struct ibsim *sim, int slot)
{
	struct epoll_event event = { .events = EPOLLIN, .data.u32 = slot };
	int fd = open_socket(sim, "in", FIRST_CLIENT_ID + slot);

	sim->sockets[slot] = fd;
	return fd >= 0 && connect_socket(sim, fd, "out", slot) &&
	       !epoll_ctl(sim->ready, EPOLL_CTL_ADD, fd, &event);
}

bool ibsim_connect(struct ibsim *sim, GError **error)
{
	struct daemon_watch watch = {};

	memset(sim->sockets, -1, sizeof(sim->sockets));
	sim->control = open_socket(sim, "ctl", FIRST_CLIENT_ID);
	if (sim->control < 0)
		return daemon_fail_errno("open a socket for ibsim", error);
	sim->ready = epoll_create1(EPOLL_CLOEXEC);
	while (!connect_socket(sim, sim->control, "ctl", -1))
		if (!daemon_pause(&sim->daemon, &watch, error))
			return false;
	/* It answers only when it has opened its other sockets too. */
	if (!send_plain(sim, CONTROL_DISCONNECT, 0, error) || !ibsim_settle(sim, error))
		return false;
	for (int slot = 0; slot < IBSIM_CLIENTS; slot++)
		if (!open_client(sim, slot))
			return daemon_fail_errno("open a socket for ibsim", error);
	return true;
}

void ibsim_disconnect(struct ibsim *sim)
{
	if (sim->control < 0)
		return;
	close(sim->control);
	if (sim->ready >= 0)
		close(sim->ready);
	for (int slot = 0; slot < IBSIM_CLIENTS; slot++)
		if (sim->sockets[slot] >= 0)
			close(sim->sockets[slot]);
}

bool ibsim_send(struct ibsim *sim, int slot, struct ibsim_packet *packet, GError **error)
{
	packet->length = htobe64(sizeof(packet->mad));
	return send(sim->sockets[slot], packet, sizeof(*packet), 0) >= 0 || fail_socket(sim, error);
}

int ibsim_receive(struct ibsim *sim, struct ibsim_packet *packet, GError **error)
{
	struct epoll_event event;

	while (epoll_wait(sim->ready, &event, 1, SHORT_WAIT_MS) < 1)
		if (!await(sim, sim->ready, error))
			return -1;
	if (recv(sim->sockets[event.data.u32], packet, sizeof(*packet), 0) == sizeof(*packet))
		return event.data.u32;
	fail_socket(sim, error);
	return -1;
}
