// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <stddef.h>

#include "model/message.h"

const char *const cm_message_names[CM_MESSAGES] = {
	"req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep", "lap", "apr",
};

const char *const cm_message_labels[CM_MESSAGES] = {
	"REQ", "MRA", "REJ", "REP", "RTU", "DREQ", "DREP", "SIDR REQ", "SIDR REP", "LAP", "APR",
};

const char *const cm_rej_reasons[REJ_CODES] = {
	[1] = "no queue pair is available",
	[2] = "no EE context is available",
	[REJ_NO_RESOURCES] = "no resources",
	[REJ_TIMEOUT] = "timeout",
	[5] = "unsupported request",
	[REJ_INVALID_COMM_ID] = "invalid communication ID",
	[7] = "invalid communication instance",
	[REJ_INVALID_SERVICE_ID] = "invalid service ID: nothing listens there",
	[9] = "invalid transport type",
	[REJ_STALE_CONNECTION] =
		"stale connection: the queue pair number is still in use, as after a reboot",
	[11] = "the RDC does not exist",
	[12] = "invalid GID",
	[13] = "invalid LID",
	[14] = "invalid service level",
	[15] = "invalid traffic class",
	[16] = "invalid hop limit",
	[17] = "invalid packet rate",
	[18] = "invalid alternate GID",
	[19] = "invalid alternate LID",
	[20] = "invalid alternate service level",
	[21] = "invalid alternate traffic class",
	[22] = "invalid alternate hop limit",
	[23] = "invalid alternate packet rate",
	[24] = "redirected to another port and CM",
	[25] = "redirected to another port",
	[26] = "invalid path MTU",
	[27] = "too few responder resources",
	[REJ_CONSUMER] = "the program refused",
	[29] = "invalid RNR retry count",
	[30] = "duplicate communication ID",
	[31] = "unsupported class version",
	[32] = "invalid flow label",
	[33] = "invalid alternate flow label",
	[35] = "unsupported vendor option",
};
