/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_LISTENER_H
#define CM_LISTENER_H

#include <linux/refcount.h>
#include <linux/workqueue.h>
#include <rdma/iba_time.h>

struct cm_id_private;
struct cm_listener;
struct cm_work;

/* rdma_cm's private data begins with the IP version, and its sender's port and address. */
#define CM_IP_SENDER_SIZE 20

/* The REQ or REP that an ID has received last */
struct cm_pending {
	unsigned long arrived;	/* its first copy, in jiffies */
	__be64 ca_guid;		/* its sender's */
	__be32 comm_id;
	bool is_req;
	bool owed;		/* it has been neither answered nor dropped */
	u8 duplicates, mras;	/* counts, which stop at U8_MAX */
};

enum cm_pending_drop {
	CM_PENDING_DROP_FULL,
	CM_PENDING_DROP_REPLACED,
	CM_PENDING_DROP_REJECTED,
	CM_PENDING_DROP_SILENT,
	CM_PENDING_DROP_CLOSED,
};

enum cm_request_state {
	CM_REQUEST_WAITING,	/* for its turn, for room in a backlog, or for its sender */
	CM_REQUEST_CHOSEN,	/* its work is about to call the consumer */
	CM_REQUEST_OFFERED,	/* the callback is running */
	CM_REQUEST_LEFT,	/* delivered or dropped; its work never runs again */
};

/* A REQ or SIDR REQ that its listener has not answered. Times are in jiffies. */
struct cm_request {
	/* The caller of cm_request_join() fills these in, and zeroes the rest. */
	struct delayed_work work;	/* its timer; also runs when it is chosen or must go */
	struct cm_id_private *cm_id_priv;
	struct cm_work *event;		/* what the consumer is offered */
	u8 timeout_exp, transit_exp;	/* a try of its sender's lasts the sum of these */
	u8 retries;
	bool failover;			/* it is for a failover service */
	bool datagram;			/* it is a SIDR REQ, of whose sender nothing is known */
	u8 sender[CM_IP_SENDER_SIZE];

	refcount_t refs;		/* one for the work until it has left, and one for the ID */
	struct cm_listener *listener;	/* whose lock guards all that follows */
	struct list_head node;		/* among the requests that wait, or those set aside */
	struct list_head turn;		/* in the queue, if it is to be offered */
	enum cm_request_state state;
	unsigned long heard, offered;	/* its last copy, and its last offer */
	unsigned long period;		/* the longest that its sender has been asked to wait */
	u32 tries;			/* copies that its sender has sent, at a guess */
	u32 answers;			/* the listener's count at its last copy */
	u32 number, load;		/* the listener's offers and load at its last offer */
	bool loads;			/* it counts in the listener's load */
	bool filler;			/* its last offer was to fill idle time */
	bool refused, aside, withdrawn, told_long, mra_spent;
	bool mra_if_refused;		/* its last copy gets a short MRA if this offer fails */
	bool mra_if_armed;		/* a copy is waiting for the consumer's MRA */
};

/* What a request's work is to do. After the last three the request has left. */
enum cm_turn {
	CM_TURN_WAIT,
	CM_TURN_OFFER,
	CM_TURN_REJECT,		/* its listener has closed */
	CM_TURN_CLOSED,		/* the same, but its next copy will find that out soon enough */
	CM_TURN_SILENT,		/* its sender has given up, or has taken it back */
};

/* What a callback has done with a request, and what has become of the request then */
enum cm_offer {
	CM_OFFER_TAKEN,
	CM_OFFER_ARMED,		/* taken, and the consumer wants an MRA of its own sent */
	CM_OFFER_REFUSED,
	CM_OFFER_PARKED,	/* refused, and kept */
	CM_OFFER_FULL,		/* refused, and max_pending are parked */
};

void cm_listener_close(struct cm_listener *listener);
void cm_listener_count(struct cm_listener *listener, u32 *queued, u32 *parked, u32 *running);
int cm_request_join(struct cm_request *request, struct cm_listener **slot,
		    struct workqueue_struct *wq);
enum cm_turn cm_request_turn(struct cm_request *request);
enum cm_offer cm_request_offered(struct cm_request *request, enum cm_offer offer, bool *mra_due);
u8 cm_request_repeated(struct cm_request *request, u8 consumer_exp);
bool cm_request_withdraw(struct cm_request *request, bool by_rej);
void cm_request_end(struct cm_request *request, bool answered);
void cm_request_put(struct cm_request *request);
u8 cm_long_mra(u8 timeout_exp, u8 consumer_exp);

/* Some senders repeat long before their timeout, and take an MRA for an error. */
static inline bool cm_copy_is_early(u32 gap_ms, u8 timeout_exp)
{
	return gap_ms < iba_time_to_ms(timeout_exp) / 4 * 3;
}

#endif /* CM_LISTENER_H */
