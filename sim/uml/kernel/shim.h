/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* What ties one loaded copy of ib_cm to its host. */
#ifndef CMSTORM_SHIM_H
#define CMSTORM_SHIM_H

#include <linux/prandom.h>
#include <linux/version.h>
#include <rdma/ib_cm.h>

/* The guest is built for two kernels: 6.12, and Debian's newest. */
#define GUEST_LATEST (LINUX_VERSION_MAJOR > 6)

/* The copy's exported functions. No copy exports them, since their names would clash. */
struct cm_calls {
	struct ib_cm_id *(*create_id)(struct ib_device *device, ib_cm_handler handler,
				      void *context);
	void (*destroy_id)(struct ib_cm_id *id);
	int (*listen)(struct ib_cm_id *id, __be64 service_id);
	struct ib_cm_id *(*insert_listen)(struct ib_device *device, ib_cm_handler handler,
					  __be64 service_id);
	int (*init_qp_attr)(struct ib_cm_id *id, struct ib_qp_attr *attr, int *mask);
	int (*notify)(struct ib_cm_id *id, enum ib_event_type event);
	const char *(*reject_msg)(int reason);
	int (*send_req)(struct ib_cm_id *id, struct ib_cm_req_param *param);
	int (*prepare_mra)(struct ib_cm_id *id);
	int (*send_rej)(struct ib_cm_id *id, enum ib_cm_rej_reason reason, void *ari,
			u8 ari_length, const void *data, u8 length);
	int (*send_rep)(struct ib_cm_id *id, struct ib_cm_rep_param *param);
	int (*send_rtu)(struct ib_cm_id *id, const void *data, u8 length);
	int (*send_dreq)(struct ib_cm_id *id, const void *data, u8 length);
	int (*send_drep)(struct ib_cm_id *id, const void *data, u8 length);
	int (*send_sidr_req)(struct ib_cm_id *id, struct ib_cm_sidr_req_param *param);
	int (*send_sidr_rep)(struct ib_cm_id *id, struct ib_cm_sidr_rep_param *param);
};

/**
 * struct shim - one host's side of the tie
 * @cm: set by the copy as it loads
 * @client: likewise
 * @id_operand: what the copy gets for its random communication IDs
 * @lanes: how many queues its cm.wq stands for
 * @failure_ppm: share of its allocations and posts that fail
 * @failures: decides which
 * @allocations: how many it has not freed
 * @count_mads: it has taken or let go of received and sent MADs
 * @pick_lane: the queue that its next work item joins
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
	u32 (*pick_lane)(struct shim *shim);
	void (*log)(struct shim *shim, const char *line);
	void (*attach)(struct shim *shim);
	void (*detach)(struct shim *shim);
};

#endif /* CMSTORM_SHIM_H */
