/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
#ifndef CM_PARAM_H
#define CM_PARAM_H

#include <linux/moduleparam.h>
#include <rdma/cm_params.h>

/* The value of the MRA that rdma_cm asks for */
#define CM_PARAM_USUAL_MRA 24

/* Each value less its default, so that all begin as 0 */
extern int cm_param_offsets[CM_PARAMS];
extern const struct kernel_param_ops cm_param_ops;

/* What module_param_cb() takes beside cm_param_ops */
#define CM_PARAM_ARG(id) (&cm_param_offsets[CM_PARAM_##id])

/* A parameter can change at any time: read it once for each decision. */
static inline int cm_param_read(enum cm_param_id id)
{
	return cm_params[id].initial + READ_ONCE(cm_param_offsets[id]);
}

#endif /* CM_PARAM_H */
