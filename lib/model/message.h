/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The CM's messages. */
#ifndef CMSTORM_CM_MESSAGE_H
#define CMSTORM_CM_MESSAGE_H

/* In the order of their attribute IDs, from UMAD_CM_ATTR_REQ. */
enum cm_message {
	CM_REQ,
	CM_MRA,
	CM_REJ,
	CM_REP,
	CM_RTU,
	CM_DREQ,
	CM_DREP,
	CM_SIDR_REQ,
	CM_SIDR_REP,
	CM_LAP,
	CM_APR,
	CM_MESSAGES
};

/* As sysfs and JSON have them, "sidr_req"; and as people do, "SIDR REQ". */
extern const char *const cm_message_names[CM_MESSAGES];
extern const char *const cm_message_labels[CM_MESSAGES];

/* The reasons for a REJ that the programs act on, as the specification numbers them. */
enum cm_rej_code {
	REJ_NO_RESOURCES = 3,
	REJ_TIMEOUT = 4,
	REJ_INVALID_COMM_ID = 6,
	REJ_INVALID_SERVICE_ID = 8,
	REJ_STALE_CONNECTION = 10,
	REJ_CONSUMER = 28,
	REJ_CODES = 36
};

/* In words; NULL for a code that the specification does not use. */
extern const char *const cm_rej_reasons[REJ_CODES];

static inline const char *cm_rej_reason(unsigned int code)
{
	return code < REJ_CODES && cm_rej_reasons[code] ? cm_rej_reasons[code] : "unknown reason";
}

#endif /* CMSTORM_CM_MESSAGE_H */
