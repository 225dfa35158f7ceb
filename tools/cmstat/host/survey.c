// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "host/ids.h"
#include "host/netlink.h"
#include "host/regions.h"
#include "host/survey.h"
#include "input/sysfs/snapshot.h"

#define MAX_OS_RELEASE_BYTES 65536

static const char *read_system(const struct tree *tree)
{
	g_autofree char *path = g_strconcat(tree->root, "/etc/os-release", NULL);
	struct text *text = text_read(path, MAX_OS_RELEASE_BYTES, NULL);
	g_autoptr(GString) ids = g_string_new(NULL);

	for (unsigned int i = 0; text && i < text->n_lines; i++) {
		const char *line = text->lines[i];
		g_autofree char *value = NULL;

		if (g_str_has_prefix(line, "ID=") || g_str_has_prefix(line, "ID_LIKE="))
			value = g_shell_unquote(strchr(line, '=') + 1, NULL);
		if (value)
			g_string_append_printf(ids, "%s%s", ids->len ? " " : "", value);
	}
	text_free(text);
	return ids->len ? intern(ids->str) : NULL;
}

static const char *list_storage(const struct tree *tree)
{
	static const char *const modules[] = {
		"ko2iblnd", "nvme_rdma", "rpcrdma", "ib_srp", "ib_iser", "rtrs_client", "beegfs", "cifs",
	};
	g_autoptr(GString) list = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(modules); i++)
		if (tree_has(tree, "/sys/module/%s", modules[i]))
			g_string_append_printf(list, "%s%s", list->len ? ", " : "", modules[i]);
	return list->len ? intern(list->str) : NULL;
}

static void read_setup(struct cm_host *host)
{
	struct cm_setup *setup = &host->setup;
	struct tree *tree = &host->tree;

	setup->known = true;
	setup->live = tree_is_live(tree);
	setup->has_core = tree_has(tree, "/sys/module/ib_core");
	setup->ofed = tree_has(tree, "/sys/module/mlx_compat");
	setup->system = read_system(tree);
	setup->storage = list_storage(tree);
	setup->has_cma_timeout =
		tree_has(tree, "/sys/module/rdma_cm/parameters/cma_response_timeout");
	setup->recv_queue_size = tree_number(tree, INT_MIN, INT_MAX,
					     "/sys/module/ib_core/parameters/recv_queue_size");
	if (setup->live && tree_has(tree, "/sys/module/nvme_rdma"))
		setup->nvme_queues = nvme_default_queues(tree);
	setup->has_smc = tree_has(tree, "/proc/sys/net/smc");
	setup->smc_send_wr = tree_number(tree, 0, INT_MAX, "/proc/sys/net/smc/smcr_max_send_wr");
	setup->smc_recv_wr = tree_number(tree, 0, INT_MAX, "/proc/sys/net/smc/smcr_max_recv_wr");
	modprobe_read(tree, setup);
	installed_read(host);

	/* To ask for SMC's statistics would load its module. */
	if (setup->live && setup->has_smc)
		host->smc_fallbacks = netlink_smc_fallbacks();
}

/**
 * survey_host - as cm_host_read(), with the host's setup and all about its ports
 * @root: the directory of a copy, or "" for this host
 * @error: why it cannot be read
 *
 * Return: the host, or NULL.
 */
struct cm_host *survey_host(const char *root, GError **error)
{
	struct cm_host *host = cm_host_read(root, error);

	if (!host)
		return NULL;
	read_setup(host);
	for (guint i = 0; i < host->ports->len; i++)
		survey_port(host, host->ports->pdata[i]);
	if (host->setup.live && host->module != MODULE_ABSENT)
		ids_read_stuck(host);
	if (host->tree.error) {
		g_propagate_error(error, host->tree.error);
		g_clear_pointer(&host, cm_host_free);
	}
	return host;
}
