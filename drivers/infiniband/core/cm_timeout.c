// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The parameters that cm_timeout.h applies. */
#include <linux/module.h>

#include "cm_param.h"

module_param_cb(cm_response_timeout, &cm_param_ops, CM_PARAM_ARG(RESPONSE_TIMEOUT), 0644);
MODULE_PARM_DESC(cm_response_timeout,
		 "Time to wait for each answer: 8-31 (4.096us * 2^n) or a duration such as 17s (default: -1, the consumer's)");

module_param_cb(failover_timeout, &cm_param_ops, CM_PARAM_ARG(FAILOVER_TIMEOUT), 0644);
MODULE_PARM_DESC(failover_timeout,
		 "cm_response_timeout for failover_services, where it wins (default: -1, as other services)");

module_param_cb(max_cm_retries, &cm_param_ops, CM_PARAM_ARG(MAX_RETRIES), 0644);
MODULE_PARM_DESC(max_cm_retries,
		 "Times to repeat an unanswered message: 0-15 (default: -1, the consumer's)");

module_param_cb(max_timeout, &cm_param_ops, CM_PARAM_ARG(MAX_TIMEOUT), 0644);
MODULE_PARM_DESC(max_timeout,
		 "Cap on any timeout that a peer imposes: 8-31 or a duration (default: -1, none)");
