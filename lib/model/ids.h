/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* A host's listeners and connections at one moment. Their strings are interned. */
#ifndef CMSTORM_MODEL_IDS_H
#define CMSTORM_MODEL_IDS_H

#include "base/tree.h"

/* A snapshot has at most so many IDs in each state, and only connections that have waited this long. */
#define SNAPSHOT_MOST_IDS 64
#define STUCK_MS 3000

/* Those from ID_RESOLVING to ID_CLOSING are unfinished. */
enum cm_id_state {
	ID_LISTENING,
	ID_RESOLVING,	/* its route */
	ID_CONNECTING,	/* it has sent its REQ */
	ID_UNANSWERED,	/* it has a REQ, which its listener has neither accepted nor rejected */
	ID_ACCEPTED,	/* it has sent its REP */
	ID_UNCONFIRMED,	/* it has a REP, for which its program has sent no RTU */
	ID_CLOSING,
	ID_ESTABLISHED,
	ID_CLOSED,
	ID_IDLE,
	ID_UNKNOWN,	/* no queue pair shows whether it is up */
	ID_STATES
};

extern const char *const cm_id_state_names[ID_STATES];

/**
 * struct process - who has an ID. What is not known is NULL or TREE_ABSENT.
 * @pid: not known for a consumer in the kernel
 * @comm: its name, fit to print; or the name of that consumer's module
 * @rank: in its MPI job
 * @kernel: it is a consumer in the kernel
 * @stopped: by a signal or a debugger
 */
struct process {
	int64_t pid;
	const char *comm;
	int64_t rank;
	bool kernel;
	bool stopped;
};

#define PROCESS_UNKNOWN ((struct process){ .pid = TREE_ABSENT, .rank = TREE_ABSENT })

/**
 * struct cm_id - a listener, or one end of a connection. What is not known is NULL or TREE_ABSENT.
 * @state: what it is doing
 * @process: whose it is
 * @device: NULL for a listener on several
 * @device_port: the number of its port on that
 * @number: rdma_cm's, which is unique on a device
 * @service_id: what it listens for, or has asked for
 * @qpn: its queue pair's number, or 0
 * @address: its own IP address
 * @port: its own port of rdma_cm
 * @peer: the other end's IP address; for a consumer other than rdma_cm, its GID or LID
 * @peer_port: the other end's port
 * @unanswered: of a listener, its requests that are ID_UNANSWERED
 * @cm_state: as ib_cm names it. Only the patched module gives this, and all that follows.
 * @age_ms: since its REQ or REP was first sent or received. A snapshot of stock has a least value.
 * @tries: copies of that message, or of its DREQ
 * @mras: MRAs for that message
 * @queued: of a listener, the requests that wait for their turn
 * @parked: those that wait for room in its backlog
 * @running: those whose callback has not returned
 */
struct cm_id {
	enum cm_id_state state;
	struct process process;
	const char *device;
	int64_t device_port;
	int64_t number;
	uint64_t service_id;
	uint32_t qpn;
	const char *address;
	int64_t port;
	const char *peer;
	int64_t peer_port;
	int64_t unanswered;
	const char *cm_state;
	int64_t age_ms;
	int64_t tries;
	int64_t mras;
	int64_t queued;
	int64_t parked;
	int64_t running;
};

static inline bool cm_id_is_unfinished(const struct cm_id *id)
{
	return id->state >= ID_RESOLVING && id->state <= ID_CLOSING;
}

char *process_text(const struct process *process);
char *endpoint_text(const char *address, int64_t port);

GPtrArray *cm_ids_new(void);
struct cm_id *cm_ids_add(GPtrArray *ids, enum cm_id_state state);
void cm_ids_keep(GPtrArray *ids, bool (*wanted)(const struct cm_id *id, const void *data),
		 const void *data);
bool cm_ids_have(const GPtrArray *ids, const struct cm_id *id);

#endif /* CMSTORM_MODEL_IDS_H */
