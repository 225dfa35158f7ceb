/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * ib_cm's module parameters. Whoever includes this defines
 * CM_PARAM(id, name, type, min, max, default). A parameter whose default
 * is -1 can also be unset with that value.
 */

/* How long this host waits for its peers. */
CM_PARAM(RESPONSE_TIMEOUT, cm_response_timeout, TIMEOUT, 8, 31, -1)
CM_PARAM(MAX_RETRIES, max_cm_retries, COUNT, 0, 15, -1)
CM_PARAM(MAX_TIMEOUT, max_timeout, TIMEOUT, 8, 31, -1)
CM_PARAM(FAILOVER_TIMEOUT, failover_timeout, TIMEOUT, 8, 31, -1)

/* What it does for requests that have to wait. */
CM_PARAM(AUTO_MRA, auto_mra, SWITCH, 0, 1, CM_PARAM_MRAS_ON)
CM_PARAM(MRA_TIMEOUT, mra_service_timeout, TIMEOUT, 8, 31, 24)
CM_PARAM(MRA_LEASE, mra_lease, SWITCH, 0, 1, CM_PARAM_MRAS_ON)
CM_PARAM(MAX_PENDING, max_pending, COUNT, 1, 2147483647, 65536)
CM_PARAM(FAILOVER_SERVICES, failover_services, SERVICES, 0, 0, 0)
