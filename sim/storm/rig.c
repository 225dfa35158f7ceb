// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "storm/rig.h"

/* With more, unloading every host takes longer than a new guest's boot. */
#define MOST_HOSTS_TO_KEEP 32

bool rig_route(struct rig *rig, GError **error)
{
	if (!rig->fabric)
		rig->fabric = fabric_start(rig->topology, rig->routing, rig->carriage, error);
	return rig->fabric;
}

struct outcome *rig_run(struct rig *rig, const struct plan *plan, bool debug,
			const struct guest_observer *observer, GError **error)
{
	struct guest_options options = {
		.memory = guest_memory_size(plan, debug),
		.kernel = plan->kernel,
		.debug = debug,
		.reusable = rig->reuse && !debug && plan->n_hosts <= MOST_HOSTS_TO_KEEP,
	};
	struct outcome *outcome;

	if (options.memory > rig->kept.memory || options.kernel != rig->kept.kernel)
		g_clear_pointer(&rig->guest, guest_stop);
	if (!rig->guest) {
		/* Modules need whole blocks of memory, and earlier storms have broken those up. */
		options.memory *= options.reusable ? 2 : 1;
		rig->guest = guest_start(&options, error);
		rig->kept = options;
		rig->kept.memory /= options.reusable ? 2 : 1;
	}
	outcome = rig->guest ? guest_run(rig->guest, rig->fabric, plan, observer, error) : NULL;
	if (!outcome || !rig->kept.reusable)
		g_clear_pointer(&rig->guest, guest_stop);
	return outcome;
}

void rig_stop(struct rig *rig)
{
	g_clear_pointer(&rig->guest, guest_stop);
	g_clear_pointer(&rig->fabric, fabric_stop);
}
