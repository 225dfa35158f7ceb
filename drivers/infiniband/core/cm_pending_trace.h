/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Tracepoints for the REQs and REPs that are owed an answer. Each names a message by its sender. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ib_cm

#if !defined(CM_PENDING_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define CM_PENDING_TRACE_H

#include <linux/tracepoint.h>

#include "cm_listener.h"

TRACE_DEFINE_ENUM(CM_PENDING_DROP_FULL);
TRACE_DEFINE_ENUM(CM_PENDING_DROP_REPLACED);
TRACE_DEFINE_ENUM(CM_PENDING_DROP_REJECTED);
TRACE_DEFINE_ENUM(CM_PENDING_DROP_SILENT);
TRACE_DEFINE_ENUM(CM_PENDING_DROP_CLOSED);

DECLARE_EVENT_CLASS(icm_pending_class,
		    TP_PROTO(const struct cm_pending *msg, unsigned int value),
	TP_ARGS(msg, value),
	TP_STRUCT__entry(__field(u64, ca_guid)
			 __field(u32, comm_id)
			 __field(unsigned int, value)
			 __field(bool, is_req)),
	TP_fast_assign(__entry->ca_guid = be64_to_cpu(msg->ca_guid);
		       __entry->comm_id = be32_to_cpu(msg->comm_id);
		       __entry->value = value;
		       __entry->is_req = msg->is_req;),
	TP_printk("%s ca_guid=0x%016llx remote_id=%u waited_ms=%u",
		  __entry->is_req ? "REQ" : "REP", __entry->ca_guid, __entry->comm_id,
		  __entry->value)
);

DEFINE_EVENT(icm_pending_class, icm_pending_end,
	     TP_PROTO(const struct cm_pending *msg, unsigned int value), TP_ARGS(msg, value));

#define DEFINE_CM_PENDING_EVENT(name, format, shown)					\
	DEFINE_EVENT_PRINT(icm_pending_class, name,					\
		TP_PROTO(const struct cm_pending *msg, unsigned int value),		\
		TP_ARGS(msg, value),							\
		TP_printk("%s ca_guid=0x%016llx remote_id=%u " format,			\
			  __entry->is_req ? "REQ" : "REP", __entry->ca_guid,		\
			  __entry->comm_id, shown))

DEFINE_CM_PENDING_EVENT(icm_pending_add, "ahead=%u", __entry->value);
DEFINE_CM_PENDING_EVENT(icm_pending_duplicate, "waited_ms=%u", __entry->value);
DEFINE_CM_PENDING_EVENT(icm_pending_mra, "service_timeout=%u", __entry->value);
DEFINE_CM_PENDING_EVENT(icm_pending_park, "waited_ms=%u", __entry->value);
DEFINE_CM_PENDING_EVENT(icm_pending_drop, "reason=%s",
			__print_symbolic(__entry->value,
					 { CM_PENDING_DROP_FULL, "full" },
					 { CM_PENDING_DROP_REPLACED, "replaced" },
					 { CM_PENDING_DROP_REJECTED, "rejected" },
					 { CM_PENDING_DROP_SILENT, "silent" },
					 { CM_PENDING_DROP_CLOSED, "closed" }));

#endif /* CM_PENDING_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE cm_pending_trace

#include <trace/define_trace.h>
