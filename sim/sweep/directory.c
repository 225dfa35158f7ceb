// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * A sweep's directory:
 *
 *   sweep.json                    the format's version; digests of the scenario and the guest
 *   sweep.lock                    locked while a sweep works here
 *   runs/ID.ini, .json, .log      a job's scenario, result and standard error
 *   results.csv, results.json     all runs of the last sweep
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/output.h"
#include "engine/guest/modules.h"
#include "input/result.h"
#include "render/comparison.h"
#include "sweep/sweep.h"

#define MANIFEST "sweep.json"
#define FORMAT "cmstorm-sweep"

/* What all runs of a directory have in common, as digests. */
struct origin {
	const char *scenario;
	const char *guest;
};

static bool turn_away(const struct sweep *sweep, const char *cause, GError **error)
{
	return error_refuse(error, "%s: %s; name another with --output", sweep->directory, cause);
}

char *sweep_job_path(const struct sweep *sweep, const struct sweep_job *job, const char *suffix)
{
	return g_strdup_printf("%s/runs/%s.%s", sweep->directory, job->id, suffix);
}

char *sweep_job_command(const struct sweep *sweep, const struct sweep_job *job)
{
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *quoted = g_shell_quote(program ?: "cmstorm");

	return g_strdup_printf("%s run runs/%s.ini --json --seed %llu%s 2>runs/%s.log >runs/%s.json",
			       quoted, job->id, (unsigned long long)job->seed,
			       sweep->debug_guest ? " --debug-guest" : "", job->id, job->id);
}

bool sweep_write(const struct sweep *sweep, const char *name, const char *text, GError **error)
{
	g_autofree char *path = g_build_filename(sweep->directory, name, NULL);

	return output_write(path, text, error);
}

static bool load_result(struct sweep *sweep, struct sweep_job *job)
{
	g_autofree char *path = sweep_job_path(sweep, job, "json");

	job->result = result_read(path, NULL);
	sweep->finished += !!job->result;
	return job->result;
}

bool sweep_collect(struct sweep *sweep, struct sweep_job *job)
{
	if (!load_result(sweep, job))
		return false;
	fprintf(stderr, "[%u/%u] %s: %s lost, %s, %s MADs\n", sweep->finished, sweep->jobs->len,
		job->label, figure_count(result_lost(job->result)).text,
		figure_seconds(job->result->time_s).text,
		figure_count(job->result->mads.total).text);
	return true;
}

/* A sweep that was killed at its very start has left only names that begin as the manifest's. */
static bool holds_other_files(const char *directory)
{
	g_autoptr(GDir) dir = g_dir_open(directory, 0, NULL);
	const char *name;

	while (dir && (name = g_dir_read_name(dir)))
		if (!g_str_has_prefix(name, "sweep."))
			return true;
	return false;
}

static bool lock(struct sweep *sweep, GError **error)
{
	g_autofree char *path = g_build_filename(sweep->directory, "sweep.lock", NULL);

	sweep->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (sweep->lock_fd < 0)
		return output_fail(sweep->directory, errno, error);
	/* Lustre is often mounted without locks; that must not stop a sweep. */
	if (flock(sweep->lock_fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return error_refuse(error, "%s: another sweep is at work in this directory", sweep->directory);
	return true;
}

static bool check_manifest(const struct sweep *sweep, const char *path, struct origin origin,
			   GError **error)
{
	json_auto_t *manifest = json_load_file(path, 0, NULL);
	const char *format, *release;
	struct origin its;
	int version;

	if (json_unpack(manifest, "{ss si}", "format", &format, "version", &version) ||
	    strcmp(format, FORMAT))
		return turn_away(sweep, "this directory's " MANIFEST " is damaged", error);
	if (version != SWEEP_VERSION ||
	    json_unpack(manifest, "{ss ss ss}", "scenario", &its.scenario, "guest", &its.guest,
			"cmstorm", &release))
		return turn_away(sweep, "this cmstorm does not know the directory's format", error);
	if (strcmp(its.scenario, origin.scenario))
		return turn_away(sweep,
				 "this directory holds a sweep of another scenario, or of this one "
				 "before a change",
				 error);
	if (strcmp(its.guest, origin.guest))
		return turn_away(sweep,
				 "this directory holds runs of another build of the module or its "
				 "kernel",
				 error);
	if (strcmp(release, VERSION))
		fprintf(stderr, "%s: note: this sweep was begun with cmstorm %s\n", sweep->directory,
			release);
	return true;
}

static bool write_manifest(const struct sweep *sweep, struct origin origin, GError **error)
{
	json_auto_t *manifest = json_pack("{ss si ss ss ss}", "format", FORMAT,
					  "version", SWEEP_VERSION, "cmstorm", VERSION,
					  "scenario", origin.scenario, "guest", origin.guest);
	g_autofree char *text = json_dumps(manifest, JSON_INDENT(2));

	return sweep_write(sweep, MANIFEST, text, error);
}

/* An empty result is there from the start, as NFS would remember for a while that it is missing. */
static bool write_job(const struct sweep *sweep, const struct sweep_job *job, GError **error)
{
	g_autofree char *storm = scenario_text(job->scenario);
	g_autofree char *text = g_strdup_printf("# Run this with --seed %llu.\n%s",
						(unsigned long long)job->seed, storm);
	g_autofree char *ini = sweep_job_path(sweep, job, "ini");
	g_autofree char *json = sweep_job_path(sweep, job, "json");
	g_autofree char *log = sweep_job_path(sweep, job, "log");

	unlink(log);
	return output_write(ini, text, error) && output_write(json, "", error);
}

static char *default_directory(const struct scenario *scenario, struct origin origin)
{
	g_autofree char *both = g_strconcat(origin.scenario, origin.guest, NULL);
	g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
	g_autofree char *name = g_path_get_basename(scenario_path(scenario));
	char *dot = strrchr(name, '.');

	if (dot && dot != name)
		*dot = '\0';
	return g_strdup_printf("%s-%.8s.sweep", name, digest);
}

static bool claim(struct sweep *sweep, struct origin origin, GError **error)
{
	g_autofree char *manifest = g_build_filename(sweep->directory, MANIFEST, NULL);
	g_autofree char *runs = g_build_filename(sweep->directory, "runs", NULL);

	if (g_mkdir_with_parents(sweep->directory, 0777))
		return output_fail(sweep->directory, errno, error);
	if (access(manifest, F_OK) && holds_other_files(sweep->directory))
		return turn_away(sweep, "this directory holds other files and no sweep", error);
	if (!lock(sweep, error))
		return false;
	if (access(manifest, F_OK) ? !write_manifest(sweep, origin, error) :
				     !check_manifest(sweep, manifest, origin, error))
		return false;
	return !g_mkdir_with_parents(runs, 0777) || output_fail(sweep->directory, errno, error);
}

bool sweep_open(struct sweep *sweep, const struct scenario *scenario, GError **error)
{
	g_autofree char *digest = scenario_digest(scenario);
	const struct guest_modules *modules =
		guest_modules(&(struct guest_options){ .debug = sweep->debug_guest }, error);
	g_autofree char *guest =
		modules ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, modules->initramfs) : NULL;
	const struct origin origin = { digest, guest };

	if (!guest)
		return false;
	sweep->directory = g_strdup(sweep->args->directory) ?: default_directory(scenario, origin);
	if (!claim(sweep, origin, error))
		return false;
	for (unsigned int i = 0; i < sweep->jobs->len; i++) {
		struct sweep_job *job = sweep->jobs->pdata[i];

		if (!load_result(sweep, job) && !write_job(sweep, job, error))
			return false;
	}
	return true;
}
