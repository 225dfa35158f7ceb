// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "advice/fix.h"

#define WAITING_COST "A few KiB for each request that waits."

/* A parameter of the module, or else a name that @line sets in the file @where. */
static const struct {
	enum cm_param_id parameter;
	const char *name, *where, *line, *cost;
} fixes[FIXES] = {
	[FIX_RESPONSE_TIMEOUT] = { .parameter = CM_PARAM_RESPONSE_TIMEOUT },
	[FIX_MRA_TIMEOUT] = { .parameter = CM_PARAM_MRA_TIMEOUT },
	[FIX_RETRIES] = { .parameter = CM_PARAM_MAX_RETRIES },
	[FIX_MAX_PENDING] = { CM_PARAM_MAX_PENDING, .cost = WAITING_COST },
	[FIX_FAILOVER_TIMEOUT] = { .parameter = CM_PARAM_FAILOVER_TIMEOUT },
	[FIX_RING] = { .name = "recv_queue_size", "/etc/modprobe.d/ib_core.conf",
		       "options ib_core recv_queue_size=", "A reboot, and a few MiB for each port." },
	[FIX_BACKLOG] = { .name = "max_backlog", BACKLOG_CONF, "net.rdma_ucm.max_backlog = ",
			  WAITING_COST },
};

const char *fix_name(enum fix fix)
{
	return fixes[fix].name ?: cm_params[fixes[fix].parameter].name;
}

const char *fix_cost(enum fix fix)
{
	return fixes[fix].cost;
}

static void clear_line(void *line)
{
	g_free(((struct fix_line *)line)->text);
}

GArray *fix_lines_new(void)
{
	GArray *lines = g_array_new(false, false, sizeof(struct fix_line));

	g_array_set_clear_func(lines, clear_line);
	return lines;
}

void fix_lines_add(GArray *lines, const char *where, char *text)
{
	struct fix_line line = { .where = where };

	line.text = text;
	g_array_append_val(lines, line);
}

void fix_lines_of_setting(GArray *lines, enum fix fix, int value)
{
	fix_lines_add(lines, fixes[fix].where, g_strdup_printf("%s%d", fixes[fix].line, value));
	/* At boot, sysctl.d is applied before rdma_ucm is loaded, so the load must apply it again. */
	if (fix == FIX_BACKLOG)
		fix_lines_add(lines, "/etc/modprobe.d/rdma_ucm.conf", g_strdup(
			"install rdma_ucm /sbin/modprobe --ignore-install rdma_ucm && { /sbin/sysctl -q -p " BACKLOG_CONF " || true; }"));
}
