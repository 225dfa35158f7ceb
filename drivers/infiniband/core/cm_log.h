/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_LOG_H
#define CM_LOG_H

#include <rdma/ib_verbs.h>

struct cm_req_msg;

/**
 * struct cm_lost_req - a REQ that has timed out, noted under its ID's lock and logged outside it
 * @peer: the port that it was sent to
 * @service_id: what it asked for
 * @waited_ms: since its first try
 * @after_mra: the peer has shown that it is there
 * @noted: the rest is filled in
 */
struct cm_lost_req {
	union ib_gid peer;
	u64 service_id;
	unsigned int waited_ms;
	bool after_mra;
	bool noted;
};

void cm_log_note(struct cm_lost_req *lost, struct cm_req_msg *req, unsigned long sent_at,
		 bool after_mra);
void cm_log_lost_req(struct ib_device *device, const struct cm_lost_req *lost);

#endif /* CM_LOG_H */
