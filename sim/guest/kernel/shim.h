/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What ties one loaded copy of ib_cm to its host. */
#ifndef CMSTORM_SHIM_H
#define CMSTORM_SHIM_H

#include <linux/prandom.h>
#include <rdma/ib_cm.h>

/* The copy's exported functions. No copy exports them, since their names would clash. */
struct cm_calls {
	typeof(&ib_create_cm_id) create_id;
	typeof(&ib_destroy_cm_id) destroy_id;
	typeof(&ib_cm_listen) listen;
	typeof(&ib_send_cm_req) send_req;
	typeof(&ib_send_cm_mra) send_mra;
	typeof(&ib_send_cm_rej) send_rej;
	typeof(&ib_send_cm_rep) send_rep;
	typeof(&ib_send_cm_rtu) send_rtu;
	typeof(&ib_send_cm_dreq) send_dreq;
	typeof(&ib_send_cm_drep) send_drep;
	typeof(&ib_send_cm_sidr_req) send_sidr_req;
	typeof(&ib_send_cm_sidr_rep) send_sidr_rep;
};

/**
 * struct shim - one host's side of the tie
 * @cm: set by the copy as it loads
 * @client: likewise
 * @id_operand: what the copy gets for its random communication IDs
 * @lanes: work items that its workqueue runs at once
 * @failure_ppm: share of its allocations and posts that fail
 * @failures: decides which
 * @allocations: how many it has not freed
 * @count_mads: it has taken or let go of received and sent MADs
 * @log: it has logged a line
 * @attach: it registers as a client; gives it its HCA
 * @detach: it unregisters
 */
struct shim {
	const struct cm_calls *cm;
	struct ib_client *client;
	u32 id_operand;
	u32 lanes;
	u32 failure_ppm;
	struct rnd_state failures;
	long allocations;
	void (*count_mads)(struct shim *shim, int received, int sent);
	void (*log)(struct shim *shim, const char *line);
	void (*attach)(struct shim *shim);
	void (*detach)(struct shim *shim);
};

#endif /* CMSTORM_SHIM_H */
