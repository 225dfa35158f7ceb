// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Tell the administrator why a connection failed. All that its consumer learns is "unreachable". */
#define pr_fmt(fmt) "ib_cm: " fmt

#include <linux/printk.h>
#include <linux/ratelimit.h>
#include <rdma/ib_mad.h>

#include "cm_log.h"
#include "cm_msgs.h"

/**
 * cm_log_req_timeout - log that a REQ has been given up
 * @device: that sent it
 * @req: the REQ
 * @waited_ms: since its first try
 * @after_mra: the peer has shown that it is there
 */
void cm_log_req_timeout(struct ib_device *device, struct cm_req_msg *req,
			unsigned int waited_ms, bool after_mra)
{
	/* A storm gives up thousands at once, and one line tells the story. */
	static DEFINE_RATELIMIT_STATE(limit, DEFAULT_RATELIMIT_INTERVAL, 1);

	if (!__ratelimit(&limit))
		return;
	pr_warn("%s: REQ to %pI6c for service 0x%llx timed out after %u.%u s, %s\n",
		dev_name(&device->dev), IBA_GET_MEM_PTR(CM_REQ_PRIMARY_REMOTE_PORT_GID, req),
		IBA_GET(CM_REQ_SERVICE_ID, req), waited_ms / 1000, waited_ms % 1000 / 100,
		after_mra ?
		"despite an MRA; if the peer is only slow, raise its mra_service_timeout, or cm_response_timeout here" :
		"with no reply; if the peer is only slow, raise cm_response_timeout");
}
