/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The settings that can fix a storm, the lines that make them, and what they cost. */
#ifndef ADVICE_FIX_H
#define ADVICE_FIX_H

#include "model/parameters.h"

#define MIN_RECV_QUEUE_SIZE 64
#define DEFAULT_RECV_QUEUE_SIZE 512
#define MAX_RECV_QUEUE_SIZE 8192
#define DEFAULT_BACKLOG 1024

#define IB_CM_CONF "/etc/modprobe.d/ib_cm.conf"
#define BACKLOG_CONF "/etc/sysctl.d/rdma_ucm.conf"

/* What the module costs with its defaults. The manual has the measured times. */
#define MODULE_COST \
	"A listener that hangs is noticed many minutes later than on stock, unless its port is in failover_services, as the usual ports of storage are. See ib_cm(7)."

/* What shortens the wait for a peer that is gone to a few seconds */
#define QUICK_TEARDOWN_EXP 18
#define QUICK_TEARDOWN_RETRIES 3
#define QUICK_TEARDOWN \
	"cm_response_timeout=" G_STRINGIFY(QUICK_TEARDOWN_EXP) \
	" max_cm_retries=" G_STRINGIFY(QUICK_TEARDOWN_RETRIES)

/* The module's parameters that can save a connection, and then the stock kernel's settings. */
enum fix {
	FIX_RESPONSE_TIMEOUT,
	FIX_MRA_TIMEOUT,
	FIX_RETRIES,
	FIX_MAX_PENDING,
	FIX_FAILOVER_TIMEOUT,
	FIX_PARAMETERS,
	FIX_RING = FIX_PARAMETERS,
	FIX_BACKLOG,
	FIXES
};

/* @where is a file, or "shell". */
struct fix_line {
	const char *where;
	char *text;
};

/* The setting's name, such as "recv_queue_size". */
const char *fix_name(enum fix fix);

/* What it costs; NULL if that depends on its value. */
const char *fix_cost(enum fix fix);

/* An empty array of struct fix_line. */
GArray *fix_lines_new(void);

/* Appends a line, and takes over @text. @where is a constant. */
void fix_lines_add(GArray *lines, const char *where, char *text);

/* Appends the lines for a setting of the stock kernel. */
void fix_lines_of_setting(GArray *lines, enum fix fix, int value);

#endif
