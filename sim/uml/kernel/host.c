// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A host's life: its HCA, its own copy of ib_cm, and its ranks. */
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/jhash.h>

#include "uml.h"

/* Above those of the core's own clients. */
#define HOST_CLIENT_ID 32
/* With failing allocations, so many tries to load are made before one without. */
#define HOST_LOAD_TRIES 8

static struct host *to_host(struct shim *shim)
{
	return container_of(shim, struct host, shim);
}

static void host_shim_count(struct shim *shim, int received, int sent)
{
	sample_count_mads(to_host(shim), received, sent);
}

/* The MAD poller wakes on any CPU, and stays there for all that arrives at one time. */
static u32 host_pick_lane(struct shim *shim)
{
	s64 now_ns = clock_now();

	return jhash_3words(upper_32_bits(now_ns), lower_32_bits(now_ns), to_host(shim)->index,
			    hash_64(storm.setup.job.seed, 32)) % shim->lanes;
}

static void host_log(struct shim *shim, const char *line)
{
	struct storm_log log = { .host = to_host(shim)->index };

	if (to_host(shim)->silent)
		return;
	strscpy(log.text, line);
	link_begin(STORM_LOG, 1);
	link_write(&log, sizeof(log));
}

static void host_attach(struct shim *shim)
{
	struct host *host = to_host(shim);
	struct ib_device *device = hca_device(host->hca);

	shim->client->client_id = HOST_CLIENT_ID;
	host->attached = !shim->client->add(device);
	if (!host->attached)
		xa_erase(&device->client_data, HOST_CLIENT_ID);
}

static void host_detach(struct shim *shim)
{
	struct host *host = to_host(shim);
	struct ib_device *device;

	if (!host->attached)
		return;
	host->attached = false;
	wire_silence(host);
	device = hca_device(host->hca);
	shim->client->remove(device, ib_get_client_data(device, shim->client));
	xa_erase(&device->client_data, HOST_CLIENT_ID);
}

static void host_check_leaks(const struct host *host)
{
	if (host->shim.allocations || host->mads_received || host->mads_sent)
		storm_die("host %u: ib_cm leaked %ld allocations, %d received and %d sent MADs",
			  host->index, host->shim.allocations, host->mads_received,
			  host->mads_sent);
}

void host_unload(struct host *host)
{
	int ret;

	host_stop_ranks(host);
	if (!host->loaded)
		return;
	ret = command_run("unload %u", host->index);
	if (ret)
		storm_die("host %u: ib_cm did not unload (%d)", host->index, ret);
	host->loaded = false;
	host_check_leaks(host);
}

static void host_load(struct host *host)
{
	struct shim *shim = &host->shim;
	int tries, ret;

	for (tries = 0; !host->attached; tries++) {
		host_unload(host);
		shim->failure_ppm = tries < HOST_LOAD_TRIES ? host->config.alloc_failure_ppm : 0;
		ret = command_run("load %u %u shim_address=%lu %s", host->index,
				  host->config.module + host->config.variant,
			     (unsigned long)shim, host->config.options);
		host->loaded = !ret;
		if (!host->attached && !shim->failure_ppm)
			storm_die("host %u: ib_cm did not load with options \"%s\" (%d)",
				  host->index, host->config.options, ret);
	}
}

/* Starts a host that has no ib_cm loaded. */
void host_boot(struct host *host)
{
	u64 seed = storm.setup.job.seed;
	struct rank *rank;

	host->boots++;
	if (!host->reuse_ids)
		host->shim.id_operand = jhash_3words(host->index, host->boots,
						     upper_32_bits(seed), lower_32_bits(seed));
	host->next_qpn = 0;
	host->silent = false;
	if (!host->hca)
		host->hca = hca_plug(host, wire_send);
	host_load(host);

	host->running = true;
	for_each_rank(rank, host)
		passive_start(rank);
	host->shim.failure_ppm = host->config.alloc_failure_ppm;
}

static void host_rebooted(struct timer *timer)
{
	struct host *host = container_of(timer, struct host, boot);
	struct rank *rank;

	host_boot(host);
	for_each_rank(rank, host)
		active_start(rank);
}

/* The ranks exit. Their listeners go last, so requests that are parked stay so. */
void host_stop_ranks(struct host *host)
{
	struct rank *rank;

	if (!host->running)
		return;
	host->running = false;
	for_each_rank(rank, host) {
		active_stop(rank);
		passive_release(rank);
	}
	clock_settle();
	conn_destroy_all(host);
	for_each_rank(rank, host)
		passive_stop(rank);
}

/* As the core does it: ib_cm's consumers first, then ib_cm, then the MAD layer. */
void host_unplug(struct host *host)
{
	host_stop_ranks(host);
	host_detach(&host->shim);
	if (host->hca)
		hca_unplug(host->hca);
	host->hca = NULL;
}

static struct file *host_open(const char *path, int mode)
{
	struct file *file = NULL;

#if GUEST_LATEST
	/* A kernel thread has no root of its own. */
	scoped_with_init_fs()
#endif
		file = filp_open(path, mode, 0600);
	return file;
}

/* Returns the bytes that were read into @text, or written from it, or an errno. */
static ssize_t host_transfer(const char *path, int mode, char *text, size_t size)
{
	struct file *file = host_open(path, mode);
	loff_t position = 0;
	ssize_t ret;

	if (IS_ERR(file))
		return PTR_ERR(file);
	if (mode == O_RDONLY)
		ret = kernel_read(file, text, size, &position);
	else
		ret = kernel_write(file, text, size, &position);
	/* A later close would keep the module's directory in use. */
	__fput_sync(file);
	return ret;
}

/* Hands init a module for the hosts to come. */
void host_store_variant(u32 index, char *image, size_t size)
{
	if (host_transfer("/variant.ko", O_WRONLY | O_CREAT | O_TRUNC, image, size) != size ||
	    command_run("variant %u", STORM_VARIANT + index))
		storm_die("cannot store variant %u", index);
}

/* A value that the module refuses is no fault of the guest's: the log tells of it. */
void host_set_parameter(struct host *host, const char *assignment)
{
	char name[sizeof_field(struct storm_event, text) + 1], path[128], *value = name;
	ssize_t ret;

	if (!host->loaded || host->config.module != STORM_PATCHED)
		return;
	/* As echo writes it: sysfs passes an empty write on to nobody. */
	snprintf(name, sizeof(name), "%s\n", assignment);
	strsep(&value, "=");
	snprintf(path, sizeof(path), "/sys/module/ib_cm_%05u/parameters/%s", host->index,
		 strreplace(name, '-', '_'));
	ret = value ? host_transfer(path, O_WRONLY, value, strlen(value)) : -ENOENT;
	if (ret < 0 && ret != -EINVAL)
		storm_die("host %u: cannot set %s (%zd)", host->index, assignment, ret);
}

void host_read_counters(struct host *host)
{
	char path[128];
	int i;

	if (!host->attached || host->config.module != STORM_PATCHED)
		return;
	for (i = 0; i < PENDING_COUNTERS; i++) {
		char text[24] = "";

		snprintf(path, sizeof(path), "/sys/class/infiniband/hca%u/ports/1/cm_pending/%s",
			 host->index, pending_counters[i].name);
		if (host_transfer(path, O_RDONLY, text, sizeof(text) - 1) < 0 ||
		    kstrtou64(text, 10, &host->stats.counters[i]))
			storm_die("cannot read %s", path);
	}
}

void host_offer_files(struct host *host, bool after)
{
	const struct storm_host_state state = {
		.host = host->index,
		.boots = host->boots,
		.after = after,
		.reachable = !host->silent && host->hca,
	};
	u32 count;

	link_begin(STORM_FILES, 1);
	link_write(&state, sizeof(state));
	link_read(&count, sizeof(count));
	while (count--) {
		struct storm_file path, content = {};

		link_read(&path, sizeof(path));
		host_transfer(path.text, O_RDONLY, content.text, sizeof(content.text) - 1);
		link_write(&content, sizeof(content));
	}
}

/* Needs the host's port and config. */
void host_init(struct host *host, u32 index)
{
	struct rank *rank;

	host->index = index;
	host->shim = (struct shim){
		.lanes = host->config.lanes,
		.count_mads = host_shim_count,
		.pick_lane = host_pick_lane,
		.log = host_log,
		.attach = host_attach,
		.detach = host_detach,
	};
	prandom_seed_state(&host->shim.failures,
			   hash_64(storm.setup.job.seed * U16_MAX + index + 1, 32));
	INIT_LIST_HEAD(&host->conns);
	storm_timer_init(&host->boot, host_rebooted);
	wire_init_host(host);
	for_each_rank(rank, host) {
		rank->host = host;
		rank->role = storm_rank_role(&storm.setup.job, storm.services,
					     storm.setup.n_services, &host->config,
					     rank - storm.ranks);
		active_init(rank);
		passive_init(rank);
	}
}
