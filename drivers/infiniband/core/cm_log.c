// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tell the administrator why a connection failed. All that its consumer learns is "unreachable". */
#define pr_fmt(fmt) "ib_cm: " fmt

#include <linux/printk.h>
#include <linux/ratelimit.h>
#include <rdma/ib_mad.h>

#include "cm_log.h"
#include "cm_msgs.h"

/**
 * cm_log_note - keep what the log needs of a REQ that is about to be freed
 * @lost: where
 * @req: the REQ
 * @sent_at: its first try, in jiffies
 * @after_mra: it has had an MRA
 */
void cm_log_note(struct cm_lost_req *lost, struct cm_req_msg *req, unsigned long sent_at,
		 bool after_mra)
{
	lost->peer = *IBA_GET_MEM_PTR(CM_REQ_PRIMARY_REMOTE_PORT_GID, req);
	lost->service_id = IBA_GET(CM_REQ_SERVICE_ID, req);
	lost->waited_ms = jiffies_to_msecs(jiffies - sent_at);
	lost->after_mra = after_mra;
	lost->noted = true;
}

/**
 * cm_log_lost_req - log that a REQ has been given up
 * @device: that sent it
 * @lost: from cm_log_note(); if zeroed, nothing is logged
 */
void cm_log_lost_req(struct ib_device *device, const struct cm_lost_req *lost)
{
	/* A storm gives up thousands at once, and one line tells the story. */
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, 1);

	if (!lost->noted || !__ratelimit(&limit))
		return;
	pr_warn("%s: REQ to %pI6c for service 0x%llx timed out after %u.%03u s, %s; if the peer is only slow, raise %s\n",
		dev_name(&device->dev), lost->peer.raw, lost->service_id,
		lost->waited_ms / 1000, lost->waited_ms % 1000,
		lost->after_mra ? "despite an MRA" : "with no reply",
		lost->after_mra ? "its mra_service_timeout, or cm_response_timeout here" :
				  "cm_response_timeout");
}
