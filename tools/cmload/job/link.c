// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include "job/link.h"

int64_t link_now_ns(void)
{
	return g_get_monotonic_time() * 1000;
}

void link_open(struct link *link, int fd)
{
	const struct timeval patience = { .tv_sec = LOAD_SILENCE_NS / NS_PER_S };
	const int on = 1;

	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	*link = (struct link){ .fd = fd, .heard_ns = link_now_ns() };
}

void link_close(struct link *link)
{
	close(link->fd);
	g_clear_pointer(&link->body, g_free);
}

static bool send_all(int fd, const char *bytes, size_t size, int flags)
{
	while (size) {
		ssize_t sent = send(fd, bytes, size, flags | MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return false;
		bytes += MAX(sent, 0);
		size -= MAX(sent, 0);
	}
	return true;
}

void link_send(struct link *link, enum load_message type, const void *body, size_t size)
{
	const struct link_header header = { type, size };

	if (!send_all(link->fd, (const char *)&header, sizeof(header), size ? MSG_MORE : 0) ||
	    !send_all(link->fd, body, size, 0))
		shutdown(link->fd, SHUT_RDWR);
}

enum link_news link_receive(struct link *link, size_t max_size)
{
	const size_t head = sizeof(link->header);

	while (link->got < head || link->got < head + link->header.size) {
		bool in_head = link->got < head;
		char *to = in_head ? (char *)&link->header + link->got :
				     (char *)link->body + (link->got - head);
		size_t end = in_head ? head : head + link->header.size;
		ssize_t got = recv(link->fd, to, end - link->got, MSG_DONTWAIT);

		if (got <= 0)
			return got && errno == EAGAIN ? LINK_NOTHING : LINK_CLOSED;
		link->heard_ns = link_now_ns();
		link->got += got;
		if (link->got != head)
			continue;
		if (link->header.size > max_size)
			return LINK_CLOSED;
		link->body = g_realloc(link->body, link->header.size);
	}
	link->got = 0;
	return LINK_MESSAGE;
}
