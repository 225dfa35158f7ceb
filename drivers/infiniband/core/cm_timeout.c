// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The administrator's timeouts. They replace what a consumer asks for on the way
 * out, and bound what a peer asks for on the way in, so the rest of the CM never
 * sees the original values. Packet lifetimes are left alone: they also set the
 * QP's ACK timeout.
 */
#include <linux/module.h>
#include <rdma/ib_mad.h>

#include "cm_msgs.h"
#include "cm_param.h"
#include "cm_timeout.h"

struct cm_param cm_param_response_timeout = {
	.value = CM_PARAM_UNSET, .is_timeout = true, .optional = true,
};

module_param_cb(cm_response_timeout, &cm_param_ops, &cm_param_response_timeout, 0644);
MODULE_PARM_DESC(cm_response_timeout,
		 "Time to wait for each answer: 8-31 (4.096us * 2^n) or a duration such as 17s (default: -1, the consumer's)");

struct cm_param cm_param_max_retries = {
	.value = CM_PARAM_UNSET, .max = IBA_CM_MAX_RETRIES, .optional = true,
};

module_param_cb(max_cm_retries, &cm_param_ops, &cm_param_max_retries, 0644);
MODULE_PARM_DESC(max_cm_retries,
		 "Times to repeat an unanswered message: 0-15 (default: -1, the consumer's)");

struct cm_param cm_param_max_timeout = {
	.value = CM_PARAM_UNSET, .is_timeout = true, .optional = true,
};

module_param_cb(max_timeout, &cm_param_ops, &cm_param_max_timeout, 0644);
MODULE_PARM_DESC(max_timeout,
		 "Cap on any timeout that a peer imposes: 8-31 or a duration (default: -1, none)");

static int cm_timeout_retries(int asked)
{
	int retries = cm_param_read(&cm_param_max_retries);

	return retries == CM_PARAM_UNSET ? asked : retries;
}

static int cm_timeout_bound(int imposed_exp)
{
	int cap = cm_param_read(&cm_param_max_timeout);
	int least = cm_param_read(&cm_param_response_timeout);

	if (cap != CM_PARAM_UNSET)
		imposed_exp = min(imposed_exp, cap);
	return max(imposed_exp, least);
}

/**
 * cm_timeout_override_req - apply the parameters to a REQ that is about to be sent
 * @param: a copy of the consumer's
 */
void cm_timeout_override_req(struct ib_cm_req_param *param)
{
	int exp = cm_param_read(&cm_param_response_timeout);

	if (exp != CM_PARAM_UNSET) {
		param->remote_cm_response_timeout = exp;
		param->local_cm_response_timeout = exp;
	}
	param->max_cm_retries = cm_timeout_retries(param->max_cm_retries);
}

/**
 * cm_timeout_override_sidr - apply the parameters to a SIDR REQ that is about to be sent
 * @timeout_ms: the consumer's timeout, to be replaced
 * @retries: the consumer's retry count, to be replaced
 */
void cm_timeout_override_sidr(int *timeout_ms, u8 *retries)
{
	int exp = cm_param_read(&cm_param_response_timeout);

	if (exp != CM_PARAM_UNSET)
		*timeout_ms = iba_time_to_ms(exp);
	*retries = cm_timeout_retries(*retries);
}

/**
 * cm_timeout_override_recv - apply the parameters to what a peer tells us to wait
 * @mad: any CM message that has just arrived; a REQ or MRA is changed in place
 */
void cm_timeout_override_recv(struct ib_mad *mad)
{
	struct cm_req_msg *req = (struct cm_req_msg *)mad;
	struct cm_mra_msg *mra = (struct cm_mra_msg *)mad;
	int value;

	if (mad->mad_hdr.attr_id == CM_REQ_ATTR_ID) {
		value = cm_timeout_bound(IBA_GET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req));
		IBA_SET(CM_REQ_LOCAL_CM_RESPONSE_TIMEOUT, req, value);
		value = cm_timeout_retries(IBA_GET(CM_REQ_MAX_CM_RETRIES, req));
		IBA_SET(CM_REQ_MAX_CM_RETRIES, req, value);
	} else if (mad->mad_hdr.attr_id == CM_MRA_ATTR_ID) {
		value = cm_timeout_bound(IBA_GET(CM_MRA_SERVICE_TIMEOUT, mra));
		IBA_SET(CM_MRA_SERVICE_TIMEOUT, mra, value);
	}
}
