// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "rank/parts.h"

struct link uplink;
static int64_t beat_ns;
/* One rank of a host is enough to say that the lead is gone. */
static bool speaks_for_host;

union load_address uplink_open(const struct load_invitation *invitation, unsigned int rank)
{
	struct load_hello hello = { .token = invitation->token, .rank = rank };
	const struct sockaddr *lead = &invitation->lead.any;
	union load_address own = {};
	socklen_t size = sizeof(own);

	link_open(&uplink, socket(lead->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
	if (connect(uplink.fd, lead, size) || getsockname(uplink.fd, &own.any, &size)) {
		fprintf(stderr, "cmload: rank %u on %s cannot reach rank 0 at %s over TCP: %s\n",
			rank, g_get_host_name(), address_text(&invitation->lead).text,
			g_strerror(errno == EINPROGRESS ? ETIMEDOUT : errno));
		exit(STORM_EXIT_BROKEN);
	}
	g_strlcpy(hello.hostname, g_get_host_name(), sizeof(hello.hostname));
	link_send(&uplink, LOAD_HELLO, &hello, sizeof(hello));
	uplink.heard_ns = link_now_ns();
	beat_ns = uplink.heard_ns + LOAD_BEAT_NS;
	return own;
}

int64_t uplink_beat(void)
{
	if (link_now_ns() >= beat_ns) {
		link_send(&uplink, LOAD_ALIVE, NULL, 0);
		beat_ns = link_now_ns() + LOAD_BEAT_NS;
	}
	return beat_ns;
}

bool uplink_receive(void)
{
	enum link_news news = link_receive(&uplink, G_MAXSSIZE);

	if (news == LINK_MESSAGE && uplink.header.type == LOAD_BYE)
		exit(*(const int *)uplink.body);
	if (news == LINK_MESSAGE) {
		speaks_for_host |= uplink.header.type == LOAD_INSPECT;
		return uplink.header.type != LOAD_ALIVE;
	}
	if (news == LINK_NOTHING && link_now_ns() - uplink.heard_ns < LOAD_SILENCE_NS)
		return false;
	if (speaks_for_host)
		fprintf(stderr, "cmload: %s: rank 0 has %s, so there is no result\n",
			g_get_host_name(), news == LINK_CLOSED ? "died" : "stopped answering");
	exit(STORM_EXIT_BROKEN);
}

void uplink_fail(const char *format, ...)
{
	g_autofree char *text = FORMATTED(format);

	link_send(&uplink, LOAD_FAILED, text, strlen(text) + 1);
	for (;;) {
		poll(&(struct pollfd){ .fd = uplink.fd, .events = POLLIN }, 1, 1000);
		uplink_receive();
	}
}
