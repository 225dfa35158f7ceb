/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Gives an older cm.c the calls of the newest, for the code that follows it there.
 * cm_probed.h is written from what cm.c contains: distributions mix these changes freely.
 */
#include "cm_probed.h"

#ifndef CM_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifdef CM_HAVE_SEND_ERROR_STATE
static inline void cm_old_send_error(struct cm_id_private *cm_id_priv, struct ib_mad_send_buf *msg,
				     enum ib_wc_status status)
{
	cm_process_send_error(cm_id_priv, msg, (unsigned long)msg->context[1], status);
}

#define cm_process_send_error cm_old_send_error
#endif

/* The consumer still chooses its MRA's value. */
#ifndef CM_MRA_SETTING
#define CM_MRA_SETTING (cm_id_priv->service_timeout & ~IB_CM_MRA_FLAG_DELAY)
#define cm_format_mra(mra_msg, cm_id_priv, mraed, data, length) \
	cm_format_mra(mra_msg, cm_id_priv, mraed, 0, data, length)
#endif

/* A module that is built outside the kernel's tree has a version of its own. */
#ifdef CM_VERSION
MODULE_VERSION(CM_VERSION);
#endif
