/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The job's ranks, as the lead sees them: a link to each, and who is on which host. */
#ifndef CMLOAD_LEAD_RANKS_H
#define CMLOAD_LEAD_RANKS_H

#include "job/link.h"

/**
 * struct member - a rank
 * @link: to it
 * @rank: the launcher's number for it
 * @hostname: fit to print; NULL until it has said hello
 * @asked: it owes an answer
 * @answer: its last answer
 * @size: of @answer, in bytes
 */
struct member {
	struct link link;
	unsigned int rank;
	char *hostname;
	bool asked;
	void *answer;
	size_t size;
};

/**
 * struct ranks - all ranks
 * @members: by the launcher's number; after ranks_assemble(), by the scenario's
 * @count: how many
 * @hosts: how many hosts they are on
 * @ranks_per_host: the same on all
 * @until_ns: by link_now_ns(), when the job is given up
 * @token: the job's
 * @asked: how many owe an answer
 * @listener: the socket for their connections
 * @epoll: watches that and all links
 */
struct ranks {
	struct member **members;
	unsigned int count;
	unsigned int hosts;
	unsigned int ranks_per_host;
	int64_t until_ns;
	uint64_t token;
	unsigned int asked;
	int listener;
	int epoll;
};

/* Listens at the invitation's address, and fills in its port and the token. */
bool ranks_open(struct ranks *ranks, unsigned int count, struct load_invitation *invitation,
		GError **error);

/* Waits for every rank, and numbers them host by host, however the launcher has dealt them. */
bool ranks_assemble(struct ranks *ranks, GError **error);

/* A host's first rank. */
static inline struct member *ranks_host(const struct ranks *ranks, unsigned int host)
{
	return ranks->members[(size_t)host * ranks->ranks_per_host];
}

void ranks_ask(struct ranks *ranks, struct member *member, enum load_message type,
	       const void *body, size_t size);

/* Waits for all answers. It fails if any rank dies, falls silent or fails, or if time is up. */
bool ranks_gather(struct ranks *ranks, GError **error);

/* Has every rank exit with @status, and so this process too. */
void ranks_dismiss(struct ranks *ranks, int status);

#endif /* CMLOAD_LEAD_RANKS_H */
