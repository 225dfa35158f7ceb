// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The traces that each way of installing the patched ib_cm leaves, and what keeps it from loading. */
#include <string.h>

#include "base/text.h"
#include "host/survey.h"

/* Deep enough for a vendor's updates/drivers/infiniband/core, and no loop of links. */
#define MAX_DEPTH 5

#define PACKAGED_MODULE "/usr/lib/ib-cm/ib_cm.ko"

/* The path of the first file below @directory whose name matches @pattern, or NULL. */
static const char *find_file(const struct tree *tree, const char *directory, const char *pattern,
			     int depth)
{
	g_auto(GStrv) names = tree_list(tree, "%s", directory);
	const char *found = NULL;

	for (char **name = names; *name && !found; name++) {
		g_autofree char *path = g_build_filename(directory, *name, NULL);

		if (g_pattern_match_simple(pattern, *name))
			found = intern_printable(path);
		else if (depth < MAX_DEPTH)
			found = find_file(tree, path, pattern, depth + 1);
	}
	return found;
}

/* A link in weak-updates does not count: the kernel's own module wins over it. */
static const char *find_patched(const struct tree *tree, const char *release)
{
	static const char *const directories[] = { "updates/ib-cm", "updates", "extra" };
	const char *found = NULL;

	for (size_t i = 0; !found && i < G_N_ELEMENTS(directories); i++) {
		g_autofree char *path = g_build_filename("/lib/modules", release, directories[i], NULL);
		bool has_core = find_file(tree, path, "ib_core.ko*", 0);

		/* An ib_cm beside its own ib_core is a vendor's, unless theirs has been put aside. */
		found = find_file(tree, path, has_core ? "ib_cm.ko*.stock" : "ib_cm.ko*", 0);
	}
	return found;
}

static const char *find_package(const struct tree *tree)
{
	g_auto(GStrv) names = tree_list(tree, "/usr/src");

	if (tree_has(tree, PACKAGED_MODULE))
		return PACKAGED_MODULE;
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_strdup_printf("/usr/src/%s/dkms.conf", *name);

		if (g_str_has_prefix(*name, "ib-cm-") && tree_has(tree, "%s", path))
			return intern_printable(path);
	}
	return NULL;
}

static void find_installed(struct cm_host *host)
{
	g_auto(GStrv) releases = tree_list(&host->tree, "/lib/modules");
	struct cm_setup *setup = &host->setup;

	if (host->release)
		setup->installed = find_patched(&host->tree, host->release);
	if (setup->installed)
		return;
	setup->installed = find_package(&host->tree);
	for (char **release = releases; *release && !setup->installed; release++)
		setup->installed = find_patched(&host->tree, *release);
	setup->installed_elsewhere = setup->installed && host->release;
	if (setup->installed_elsewhere)
		setup->refusal = tree_line(&host->tree, "/var/lib/ib-cm/refused/%s", host->release);
}

/**
 * installed_read - find out whether the patched ib_cm is installed, if another or none is loaded
 * @host: has its module, release and has_core, and gets the rest in its setup
 */
void installed_read(struct cm_host *host)
{
	const struct tree *tree = &host->tree;
	const char *lockdown = tree_line(tree, "/sys/kernel/security/lockdown");
	const char *enforced = tree_line(tree, "/sys/module/module/parameters/sig_enforce");

	host->setup.signed_only = (lockdown && !strstr(lockdown, "[none]")) || !g_strcmp0(enforced, "Y");
	/* A copy may have only the sysctl of rdma_ucm, which needs rdma_cm. */
	host->setup.lacks_rdma_cm = host->setup.has_core && host->max_backlog == TREE_ABSENT &&
				    !tree_has(tree, "/sys/module/rdma_cm");
	if (host->module != MODULE_PATCHED)
		find_installed(host);
}
