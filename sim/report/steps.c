// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "report/steps.h"

#include "advice/fix.h"
#include "base/hostlist.h"

static const char switch_off[] =
	"cd /sys/module/ib_cm/parameters\n"
	"echo N | tee auto_mra mra_lease\n"
	"echo -1 | tee cm_response_timeout failover_timeout max_cm_retries max_timeout\n";

char *steps_lines(const GArray *lines)
{
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < lines->len; i++)
		g_string_append_printf(text, "# %s\n%s\n", g_array_index(lines, struct fix_line, i).where,
				       g_array_index(lines, struct fix_line, i).text);
	return g_string_free(text, false);
}

void steps_add(struct page *page, const struct change *change)
{
	g_autofree char *lines = steps_lines(change->lines);
	bool reboot = change->module || change->ring;
	bool sysctl = strstr(lines, BACKLOG_CONF);
	const struct page_step out[] = {
		{ "Take a few of these hosts first. Changed and unchanged hosts work together, so the order does not matter.",
		  change->hosts },
		{ change->module ? "Install the module's package for your system, as cm-install.rst says." : NULL, NULL },
		{ *lines ? "Add each line to the file that is named above it." : NULL, lines },
		{ sysctl ? "Apply the backlog. It holds for programs that begin to listen afterwards." : NULL,
		  "sysctl -p " BACKLOG_CONF },
		{ change->program ? "Change the backlog that the program gives to listen(), and restart it." : NULL, NULL },
		{ !reboot ? NULL : change->storage ?
		  "Rebuild the initramfs, and reboot. Take storage servers one at a time, and move their targets to a partner first." :
		  "Rebuild the initramfs, and reboot.", NULL },
		{ "See that each host reports no problem.", "cmstat check" },
		{ "Do the same on the other hosts, a few at a time. Judge the result only when all have the change.", NULL },
	};
	const struct page_step back[] = {
		{ change->module ? "At once and with no reboot, this makes the module behave as the stock one does." : NULL,
		  switch_off },
		{ *lines ? "Take the lines out of their files again." : NULL, NULL },
		{ sysctl ? "Set the backlog to what it was; this is the kernel's default." : NULL,
		  "sysctl net.rdma_ucm.max_backlog=" G_STRINGIFY(DEFAULT_BACKLOG) },
		{ change->program ? "Go back to the earlier program." : NULL, NULL },
		{ change->module ? "Remove the package: see \"the way back\" for your system in cm-install.rst." : NULL, NULL },
		{ reboot ? "Rebuild the initramfs, and reboot." : NULL, NULL },
	};

	page_steps(page, "Rolling it out", out, G_N_ELEMENTS(out));
	page_steps(page, "Rolling it back", back, G_N_ELEMENTS(back));
}

/* Where the hosts' options differ, no one line is right for all, and the scenario has them. */
static void list_options(const struct plan *plan, GArray *lines)
{
	const char *options = NULL;

	for (const struct storm_host *host = plan->hosts; host < plan->hosts + plan->n_hosts; host++) {
		if (host->module != STORM_PATCHED)
			continue;
		if (options && !g_str_equal(options, host->options)) {
			fix_lines_add(lines, IB_CM_CONF,
				      g_strdup("# \"options ib_cm\", and the host's own options from the scenario below"));
			return;
		}
		options = host->options;
	}
	if (options && *options)
		fix_lines_add(lines, IB_CM_CONF, g_strconcat("options ib_cm ", options, NULL));
}

void steps_of_plan(struct page *page, const struct storm *storm)
{
	const struct plan *plan = storm->plan;
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GArray) lines = fix_lines_new();
	g_autofree char *hosts = NULL;
	bool storage = false;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		if (plan->hosts[i].module == STORM_PATCHED)
			g_ptr_array_add(names, host_short_name(topology_host_name(storm->topology, i)));
	plan_for_each_request(request, plan)
		storage = storage ||
			  plan_fails_over(plan, request->to / plan->job.ranks_per_host, request);
	list_options(plan, lines);
	hosts = hostlist_fold(names);
	if (names->len)
		steps_add(page, &(struct change){ hosts, lines, .module = true, .storage = storage });
}
