/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * The administrator's timeouts. They replace what a consumer asks for, and bound
 * what a peer asks for. Packet lifetimes are left alone: they also set the QP's
 * ACK timeout.
 */
#ifndef CM_TIMEOUT_H
#define CM_TIMEOUT_H

#include <rdma/ib_cm.h>

#include "cm_param.h"
#include "cm_service.h"

/* Returns CM_PARAM_UNSET if the consumer decides. */
static inline int cm_timeout_response(bool failover)
{
	int exp = failover ? cm_param_read(CM_PARAM_FAILOVER_TIMEOUT) : CM_PARAM_UNSET;

	return exp == CM_PARAM_UNSET ? cm_param_read(CM_PARAM_RESPONSE_TIMEOUT) : exp;
}

/**
 * cm_timeout_retries - apply max_cm_retries
 * @asked: the consumer's or the peer's retry count
 *
 * Return: the retry count.
 */
static inline int cm_timeout_retries(int asked)
{
	int retries = cm_param_read(CM_PARAM_MAX_RETRIES);

	return retries == CM_PARAM_UNSET ? asked : retries;
}

/**
 * cm_timeout_imposed_ms - apply the parameters to what a REQ or MRA tells us to wait
 * @exp: its timeout
 * @failover: its connection is of a failover service
 *
 * Return: milliseconds.
 */
static inline u32 cm_timeout_imposed_ms(int exp, bool failover)
{
	int cap = cm_param_read(CM_PARAM_MAX_TIMEOUT);

	if (cap != CM_PARAM_UNSET)
		exp = min(exp, cap);
	return iba_time_to_ms(max(exp, cm_timeout_response(failover)));
}

/**
 * cm_timeout_send_req - apply the parameters to a REQ that is about to be sent
 * @param: a copy of the consumer's
 * @failover: it is for a failover service
 */
static inline void cm_timeout_send_req(struct ib_cm_req_param *param, bool failover)
{
	int exp = cm_timeout_response(failover);

	if (exp != CM_PARAM_UNSET) {
		param->remote_cm_response_timeout = exp;
		param->local_cm_response_timeout = exp;
	}
	param->max_cm_retries = cm_timeout_retries(param->max_cm_retries);
}

/**
 * cm_timeout_send_sidr - apply the parameters to a SIDR REQ that is about to be sent
 * @param: the consumer's
 * @timeout_ms: its timeout, to be replaced
 * @retries: its retry count, to be replaced
 */
static inline void cm_timeout_send_sidr(const struct ib_cm_sidr_req_param *param, int *timeout_ms,
					u8 *retries)
{
	int exp = cm_timeout_response(cm_service_fails_over(param->service_id, NULL, 0));

	if (exp != CM_PARAM_UNSET)
		*timeout_ms = iba_time_to_ms(exp);
	*retries = cm_timeout_retries(*retries);
}

#endif /* CM_TIMEOUT_H */
