/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The stock kernel's settings that matter in a storm, and the lines that change them. */
#ifndef CMSTORM_CM_SETTINGS_H
#define CMSTORM_CM_SETTINGS_H

#define IB_CM_CONF "/etc/modprobe.d/ib_cm.conf"

#define MIN_RECV_QUEUE_SIZE 64
#define DEFAULT_RECV_QUEUE_SIZE 512
#define MAX_RECV_QUEUE_SIZE 8192
#define RECV_QUEUE_CONF "/etc/modprobe.d/ib_core.conf"
#define RECV_QUEUE_LINE "options ib_core recv_queue_size=%d"
#define RECV_QUEUE_COST "A reboot, and up to 8 MiB for each port."

#define DEFAULT_BACKLOG 1024
#define BACKLOG_CONF "/etc/sysctl.d/rdma_ucm.conf"
#define BACKLOG_LINE "net.rdma_ucm.max_backlog = %d"
#define BACKLOG_COST "A few KiB for each request that waits."

/* At boot, sysctl.d is applied before rdma_ucm is loaded, so the load must apply it again. */
#define BACKLOG_HOOK_CONF "/etc/modprobe.d/rdma_ucm.conf"
#define BACKLOG_HOOK_LINE \
	"install rdma_ucm /sbin/modprobe --ignore-install rdma_ucm && { /sbin/sysctl -q -p " \
	BACKLOG_CONF " || true; }"

#endif /* CMSTORM_CM_SETTINGS_H */
