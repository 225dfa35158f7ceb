/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* How a rank reaches the lead: through the launcher, and then by messages over a TCP connection. */
#ifndef CMLOAD_JOB_LINK_H
#define CMLOAD_JOB_LINK_H

#include "job/messages.h"

/**
 * struct link - one end
 * @fd: the socket
 * @heard_ns: when it last gave any bytes
 * @got: bytes of the next message so far
 * @header: of that message; of the last, once that is whole
 * @body: likewise. The reader may take it over.
 */
struct link {
	int fd;
	int64_t heard_ns;
	size_t got;
	struct link_header {
		uint64_t type;
		uint64_t size;
	} header;
	void *body;
};

enum link_news {
	LINK_NOTHING,
	LINK_MESSAGE,
	LINK_CLOSED,
};

/* The monotonic clock. */
int64_t link_now_ns(void);

/* Takes over a socket, which need not be connected yet. */
void link_open(struct link *link, int fd);
void link_close(struct link *link);

/* Sends a message. If that fails or takes LOAD_SILENCE_NS, the link reads as closed. */
void link_send(struct link *link, enum load_message type, const void *body, size_t size);

/* Reads on, without waiting. A message of over @max_size bytes counts as LINK_CLOSED. */
enum link_news link_receive(struct link *link, size_t max_size);

/* launch.c: the launcher, through PMIx. It is needed only until every rank knows where the lead is. */

/* Whether a launcher that speaks PMIx has started this process. */
bool launch_is_present(void);

/* Learns this process's rank, and the number of ranks. */
bool launch_join(unsigned int *rank, unsigned int *ranks, GError **error);

/* Gives rank 0's @invitation to all the others, and ends the use of the launcher. */
bool launch_share(struct load_invitation *invitation, GError **error);

#endif /* CMLOAD_JOB_LINK_H */
