// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "engine/fabric/opensm.h"

#include <errno.h>
#include <glob.h>
#include <string.h>

#include "base/error.h"
#include "engine/progress/progress.h"

#define MAX_SWEEPS 3

static const char settings[] =
	/* Sweep when the console says so, and only then. */
	"console local\n"
	"sweep_interval 0\n"
	"sweep_on_trap FALSE\n"
	/* A port that an earlier OpenSM ran on still claims to have one. */
	"ignore_other_sm TRUE\n"
	/* Answer every query, however busy this machine is. */
	"max_msg_fifo_timeout 0\n"
	/* These only save time. */
	"max_wire_smps 64\n"
	"max_wire_smps2 64\n"
	"single_thread TRUE\n"
	"disable_multicast TRUE\n"
	"fsync_high_avail_files FALSE\n"
	/* OpenSM tells the system log too that it is master. */
	"log_prefix cmstorm\n"
	/* Neither read nor write the files of an OpenSM that runs this machine's real fabric. */
	"log_file stdout\n"
	"force_log_flush TRUE\n"
	"dump_files_dir .\n"
	"partition_config_file none\n"
	"qos_policy_file none\n"
	"prefix_routes_file none\n"
	"per_module_logging_file none\n"
	"torus_config none\n";

char *opensm_config(const char *routing)
{
	return g_strdup_printf("%srouting_engine %s\n", settings, routing);
}

/* Without this library OpenSM would take over the machine's real fabric. */
static char *preload_setting(GError **error)
{
	char *setting = NULL;
	glob_t found;

	if (!glob("/usr/{lib/*,lib*,local/lib*}/umad2sim/libumad2sim.so", GLOB_BRACE, NULL, &found))
		setting = g_strconcat("LD_PRELOAD=", found.gl_pathv[0], NULL);
	else
		error_broken(error, "cannot find libumad2sim.so; install the package libumad2sim0");
	globfree(&found);
	return setting;
}

static bool spawn(struct opensm *sm, const struct ibsim *sim, const struct node *node,
		  const char *routing, GError **error)
{
	g_autofree char *config = opensm_config(routing);
	g_autofree char *preload = preload_setting(error);
	g_autofree char *sockets = g_strconcat("IBSIM_SOCKNAME=", sim->name, NULL);
	g_autofree char *host = g_strconcat("SIM_HOST=", ibsim_name(node).text, NULL);
	/* Were the library not loaded after all, no real port would have this GUID. */
	g_autofree char *guid = g_strdup_printf("0x%" G_GINT64_MODIFIER "x", ibsim_port_guid(node));
	const char *argv[] = { "opensm", "-F", DAEMON_INPUT, "-g", guid, NULL };
	const char *const env[] = { preload, sockets, host, "IBSIM_SERVER_NAME=", "OSM_TMP_DIR=.",
				    "OSM_CACHE_DIR=.", NULL };

	return preload && daemon_start(&sm->daemon, argv, env, config, error);
}

static FILE *open_file(const struct opensm *sm, const char *name, GError **error)
{
	g_autofree char *path = g_build_filename(sandbox_dir(sm->daemon.box), name, NULL);
	FILE *file = fopen(path, "re");

	if (!file)
		error_broken(error, "cannot read %s: %s", path, g_strerror(errno));
	return file;
}

/* Reads the log's next whole line, waiting for it if need be. */
static bool next_line(struct opensm *sm, struct daemon_watch *watch, GString *line, GError **error)
{
	int c;

	g_string_truncate(line, 0);
	while ((c = getc(sm->log)) != '\n') {
		if (c != EOF) {
			g_string_append_c(line, c);
			continue;
		}
		clearerr(sm->log);
		progress_show(0, 0, "OpenSM is routing the fabric, for %lld s so far",
			      watch->waited_ms / 1000);
		if (!daemon_pause(&sm->daemon, watch, error))
			return false;
	}
	return true;
}

static void note_routing(struct opensm *sm, char *line)
{
	char *end = strstr(line, " tables configured on all switches");
	const char *start;

	if (!end)
		return;
	*end = '\0';
	start = strrchr(line, ' ');
	sm->routing_used = g_intern_string(start ? start + 1 : line);
}

static bool request_sweep(struct opensm *sm, GError **error)
{
	/* SIGHUP would do too, but can go unnoticed for ten seconds. */
	return daemon_tell(&sm->daemon, "resweep heavy", error);
}

static bool await_subnet_up(struct opensm *sm, GError **error)
{
	struct daemon_watch watch = {};
	g_autoptr(GString) line = g_string_new(NULL);

	for (int sweeps = 1; sweeps <= MAX_SWEEPS;) {
		if (!next_line(sm, &watch, line, error))
			return false;
		if (strstr(line->str, "cmstorm: SUBNET UP"))
			return true;
		/* Left to itself, OpenSM would try again at its next periodic sweep. */
		if (strstr(line->str, "cmstorm: Errors during initialization") &&
		    sweeps++ < MAX_SWEEPS && !request_sweep(sm, error))
			return false;
		note_routing(sm, line->str);
	}
	return sandbox_fail(sm->daemon.box,
			    "opensm could not bring the subnet up in " G_STRINGIFY(MAX_SWEEPS) " sweeps",
			    error);
}

struct opensm *opensm_start(struct ibsim *sim, const struct node *node, const char *routing,
			    GError **error)
{
	struct opensm *sm = g_new0(struct opensm, 1);

	if (ibsim_reserve_sm(sim, node, error) && spawn(sm, sim, node, routing, error))
		sm->log = open_file(sm, "opensm.log", error);
	if (!sm->log || !await_subnet_up(sm, error))
		g_clear_pointer(&sm, opensm_stop);
	return sm;
}

void opensm_stop(struct opensm *sm)
{
	if (!sm)
		return;
	daemon_stop(&sm->daemon);
	if (sm->log)
		fclose(sm->log);
	g_free(sm);
}

bool opensm_sweep(struct opensm *sm, GError **error)
{
	return request_sweep(sm, error) && await_subnet_up(sm, error);
}

/* OpenSM keeps them in its cache, a line a port: GUID, lowest LID, highest LID. */
bool opensm_read_lids(const struct opensm *sm, const struct topology *topology, uint16_t *lids,
		      GError **error)
{
	FILE *file = open_file(sm, "guid2lid", error);
	char line[80], *end;

	if (!file)
		return false;
	while (fgets(line, sizeof(line), file)) {
		uint64_t guid = g_ascii_strtoull(line, &end, 16);
		/* This undoes ibsim_port_guid(). An adapter's other ports are passed over. */
		uint64_t index = (uint32_t)GUINT64_SWAP_LE_BE(guid) - 1ULL;

		if (index < topology->n_switches + topology->n_hosts &&
		    guid == ibsim_port_guid(topology_node(topology, index)))
			lids[index] = g_ascii_strtoull(end, NULL, 16);
	}
	fclose(file);
	return true;
}
