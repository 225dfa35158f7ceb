// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat nvme: whether so many subsystems fit into a device's memory regions. */
#include <inttypes.h>
#include <stdio.h>

#include "cmd/command.h"
#include "host/regions.h"

#define MAX_CHOICES 2

/* What advice leaves to the kernel's other users, when no device was asked about them. */
#define SPARE_REGIONS 16

static const struct nvme_shape least = { 1, NVME_MIN_QUEUE_SIZE };

/**
 * struct budget - the question and its answer
 * @device: the device that was asked, or NULL
 * @regions: what it has
 * @subsystems: how many are wanted
 * @shape: how each is to be connected
 * @room: the regions that NVMe may take
 * @choices: shapes that fit, the best first
 * @choice_count: how many
 */
struct budget {
	char *device;
	struct device_regions regions;
	int64_t subsystems;
	struct nvme_shape shape;
	int64_t room;
	struct nvme_shape choices[MAX_CHOICES];
	int choice_count;
};

static int64_t used_by_others(const struct device_regions *regions)
{
	return regions->in_use - regions->by_nvme;
}

static int64_t room_in(const struct device_regions *regions)
{
	return MAX(regions->max_mr - used_by_others(regions), 0);
}

static bool choose_device(const struct cmstat_options *options, struct tree *tree,
			  struct budget *budget, GError **error)
{
	g_auto(GStrv) names = tree_list(tree, "/sys/class/infiniband");
	g_autofree char *list = g_strjoinv(", ", names);

	if (!tree_is_live(tree))
		return error_refuse(error,
				    "a copy has no device to ask; give --max-mr alone, from \"ibv_devinfo -v\" on that host");
	for (char **name = names; *name; name++) {
		struct device_regions regions = { .max_mr = options->max_mr };

		if (options->device && g_strcmp0(options->device, *name))
			continue;
		if (!device_regions_read(tree, *name, &regions, error))
			return false;
		if (budget->device && room_in(&regions) >= room_in(&budget->regions))
			continue;
		g_free(budget->device);
		budget->device = text_printable(*name);
		budget->regions = regions;
	}
	if (budget->device)
		return true;
	if (*list)
		return error_refuse(error, "no RDMA device \"%s\"; this host has %s",
				    options->device, list);
	return error_refuse(error,
			    "this host has no RDMA device; give --max-mr alone to plan for another");
}

static bool pose(const struct cmstat_options *options, struct budget *budget, GError **error)
{
	struct tree tree = { .root = options->root };
	int64_t cpus = nvme_default_queues(&tree);
	bool found = true;

	if (!options->queues && !cpus)
		return error_refuse(error,
				    "cannot count the CPUs in %s/sys/devices/system/cpu/online; give --queues",
				    options->root);

	budget->regions.max_mr = options->max_mr;
	if (options->device || !options->max_mr)
		found = choose_device(options, &tree, budget, error);
	g_clear_error(&tree.error);

	budget->shape.queue_size = options->queue_size;
	budget->shape.queues = options->queues ? options->queues : cpus;
	/* The kernel makes no more than one for each CPU; a plan may be for a larger host. */
	if (budget->device && cpus)
		budget->shape.queues = MIN(budget->shape.queues, cpus);
	budget->room = room_in(&budget->regions);
	return found;
}

static int64_t needed(const struct budget *budget, struct nvme_shape shape)
{
	return budget->subsystems * nvme_regions(shape);
}

static bool fits(const struct budget *budget)
{
	return needed(budget, budget->shape) <= budget->room;
}

static void solve(struct budget *budget)
{
	bool spares = !budget->device && !fits(budget) &&
		      needed(budget, least) + SPARE_REGIONS <= budget->room;
	int64_t share = (budget->room - (spares ? SPARE_REGIONS : 0)) / budget->subsystems;
	struct nvme_shape shorter = nvme_fit(budget->shape, share, NVME_MIN_QUEUE_SIZE);
	struct nvme_shape fewer = nvme_fit(budget->shape, share, budget->shape.queue_size);

	if (shorter.queues)
		budget->choices[budget->choice_count++] = shorter;
	if (fewer.queues && fewer.queues != shorter.queues)
		budget->choices[budget->choice_count++] = fewer;
}

static char *connect_options(struct nvme_shape shape)
{
	return g_strdup_printf("--nr-io-queues=%" PRId64 " --queue-size=%" PRId64, shape.queues,
			       shape.queue_size);
}

static void print_text(const struct budget *budget, int64_t queues_asked)
{
	if (queues_asked > budget->shape.queues)
		printf("The kernel makes only %" PRId64 " I/O queues here, one for each CPU.\n",
		       budget->shape.queues);
	printf("Needed:    %" PRId64 " memory regions = %" PRId64 " subsystems x (%" PRId64
	       " queues x %" PRId64 " + %d)\n", needed(budget, budget->shape), budget->subsystems,
	       budget->shape.queues, budget->shape.queue_size, NVME_ADMIN_QUEUE_SIZE);
	printf("Available: %" PRId64, budget->room);
	if (budget->device)
		printf(" = max_mr %" PRId64 " of %s - %" PRId64 " in other use",
		       budget->regions.max_mr, budget->device, used_by_others(&budget->regions));
	putchar('\n');

	if (fits(budget))
		printf("They fit; up to %" PRId64 " would. Connect each with:\n",
		       budget->room / nvme_regions(budget->shape));
	else
		printf("They do not fit: only %" PRId64 " do.%s\n",
		       budget->room / nvme_regions(budget->shape),
		       budget->choice_count ? " All fit if each is connected with:" : "");
	for (int i = 0; i < budget->choice_count; i++) {
		g_autofree char *words = connect_options(budget->choices[i]);

		printf("%s  nvme connect -t rdma %s ...\n", i ? "or\n" : "", words);
	}
	if (!budget->choice_count)
		printf("No options help: with one queue of %d, %" PRId64 " fit.\n",
		       NVME_MIN_QUEUE_SIZE, budget->room / nvme_regions(least));
}

static void print_json(const struct budget *budget)
{
	json_t *choices = json_array();

	for (int i = 0; i < budget->choice_count; i++) {
		struct nvme_shape shape = budget->choices[i];
		g_autofree char *words = connect_options(shape);

		json_array_append_new(choices,
				      json_pack("{sI sI sI ss}", "queues", (json_int_t)shape.queues,
						"queue_size", (json_int_t)shape.queue_size,
						"mr_needed", (json_int_t)needed(budget, shape),
						"options", words));
	}
	cmstat_print_json(json_pack("{sb ss? sI sI sI sI sI sI sI so}", "fits", fits(budget),
				    "device", budget->device,
				    "subsystems", (json_int_t)budget->subsystems,
				    "queues", (json_int_t)budget->shape.queues,
				    "queue_size", (json_int_t)budget->shape.queue_size,
				    "max_mr", (json_int_t)budget->regions.max_mr,
				    "mr_other_use", (json_int_t)used_by_others(&budget->regions),
				    "mr_needed", (json_int_t)needed(budget, budget->shape),
				    "max_subsystems", (json_int_t)(budget->room / nvme_regions(budget->shape)),
				    "choices", choices), false);
}

/**
 * cmstat_nvme - say whether subsystems fit, and with which options they do
 * @options: the command line
 * @error: why there is no answer
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_nvme(const struct cmstat_options *options, GError **error)
{
	enum cmstat_exit status = CMSTAT_CANNOT_TELL;
	struct budget budget = { .subsystems = options->subsystems };

	if (!options->subsystems) {
		error_refuse(error, "nvme needs --subsystems N");
	} else if (pose(options, &budget, error)) {
		solve(&budget);
		if (options->json)
			print_json(&budget);
		else
			print_text(&budget, options->queues);
		status = fits(&budget) ? CMSTAT_HEALTHY : CMSTAT_FINDINGS;
	}
	g_free(budget.device);
	return status;
}
