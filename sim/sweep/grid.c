// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* From a scenario and the --vary options to the runs of a sweep. */
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "engine/storm/variant.h"
#include "sweep/sweep.h"

#define ID_LENGTH 16

/* Splits at commas; "\," is a comma within a value. */
static char **split_values(const char *list)
{
	char **values = g_regex_split_simple("(?<!\\\\),", list, 0, 0);

	for (char **value = values; *value; value++) {
		GString *text = g_string_new(g_strstrip(*value));

		g_string_replace(text, "\\,", ",", 0);
		g_free(*value);
		*value = g_string_free(text, false);
	}
	return values;
}

static bool refuse(GError **error, const char *option, const char *cause)
{
	return error_refuse(error, "--vary %s: %s", option, cause);
}

static bool add_axis(struct sweep *sweep, const char *option, GError **error)
{
	struct sweep_axis *axis = &sweep->axes[sweep->n_axes];
	const char *equals = strchr(option, '=');

	if (!g_utf8_validate(option, -1, NULL))
		return refuse(error, option, "this is not UTF-8");
	if (!equals || !equals[1])
		return refuse(error, option,
			      "expected SECTION.KEY=A,B,C, such as fabric.hosts=16,64,256");
	sweep->n_axes++;
	axis->key = g_strstrip(g_strndup(option, equals - option));
	axis->values = split_values(equals + 1);
	axis->count = g_strv_length(axis->values);

	for (const struct sweep_axis *other = sweep->axes; other < axis; other++)
		if (!g_ascii_strcasecmp(other->key, axis->key))
			return refuse(error, option, "this key is varied twice; give one list");
	if (axis->count > SWEEP_MAX_RUNS / sweep->n_runs)
		return refuse(error, option,
			      "the sweep passes the limit of " G_STRINGIFY(SWEEP_MAX_RUNS) " runs");
	sweep->n_runs *= axis->count;
	return true;
}

const char *sweep_value(const struct sweep *sweep, unsigned int run, unsigned int axis)
{
	for (unsigned int faster = axis + 1; faster < sweep->n_axes; faster++)
		run /= sweep->axes[faster].count;
	return sweep->axes[axis].values[run % sweep->axes[axis].count];
}

char *sweep_label(const struct sweep *sweep, unsigned int run)
{
	GString *label = g_string_new(NULL);

	for (unsigned int axis = 0; axis < sweep->n_axes; axis++)
		g_string_append_printf(label, "%s%s=%s", label->len ? ", " : "",
				       sweep->axes[axis].key, sweep_value(sweep, run, axis));
	return g_string_free(label, false);
}

static bool apply(struct scenario *scenario, const char *key, const char *value, uint64_t *seed,
		  enum variant *variant, GError **error)
{
	g_autofree char *assignment = g_strconcat(key, "=", value, NULL);

	if (!g_ascii_strcasecmp(key, SWEEP_SEED))
		return g_ascii_string_to_unsigned(value, 10, 0, STORM_MAX_SEED, seed, NULL) ||
		       refuse(error, assignment, "a seed is a whole number");
	if (!strcmp(key, SWEEP_VARIANT)) {
		for (*variant = 0; *variant < VARIANTS; (*variant)++)
			if (!strcmp(value, variant_keys[*variant]))
				return true;
		return refuse(error, assignment, "a variant is stock, long_timeout or patched");
	}
	if (scenario_set(scenario, assignment, error))
		return true;

	/* The scenario's reader blames --set, but the user gave --vary. */
	if (g_str_has_prefix((*error)->message, "--set ")) {
		char *message = g_strconcat("--vary ", (*error)->message + strlen("--set "), NULL);

		g_free((*error)->message);
		(*error)->message = message;
	}
	return false;
}

static char *job_id(const struct scenario *scenario, uint64_t seed)
{
	g_autofree char *digest = scenario_digest(scenario);
	g_autofree char *text = g_strdup_printf("%s %llu", digest, (unsigned long long)seed);
	char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);

	id[ID_LENGTH] = '\0';
	return id;
}

static void job_free(void *data)
{
	struct sweep_job *job = data;

	result_free(job->result);
	scenario_free(job->scenario);
	g_free(job->label);
	g_free(job->id);
	g_free(job);
}

/* Gives a run the job of its storm. @known maps IDs to jobs. */
static bool assign_job(struct sweep *sweep, unsigned int index, const struct storm_options *options,
		       GHashTable *known, GError **error)
{
	struct sweep_run *run = &sweep->runs[index];
	g_autofree char *id = job_id(run->scenario, options->seed);
	g_autofree char *label = sweep_label(sweep, index);
	struct storm *storm = storm_prepare(run->scenario, options, error);

	if (!storm) {
		g_prefix_error(error, "with %s: ", label);
		return false;
	}
	if (!index)
		storm_print_notes(storm);

	run->job = g_hash_table_lookup(known, id);
	if (!run->job) {
		run->job = g_new(struct sweep_job, 1);
		*run->job = (struct sweep_job){
			.id = g_steal_pointer(&id),
			.label = g_steal_pointer(&label),
			.scenario = scenario_copy(run->scenario),
			.seed = options->seed,
			.memory = storm->memory,
			/* A guest gets at most three quarters of the limit. */
			.most_memory = storm->memory - guest_memory_estimate(storm->plan, sweep->debug_guest) +
				       guest_memory_size(storm->plan, sweep->debug_guest) / 3 * 4,
		};
		scenario_clear(run->job->scenario, "expect");
		g_hash_table_insert(known, run->job->id, run->job);
		g_ptr_array_add(sweep->jobs, run->job);
	}
	storm_free(storm);
	return true;
}

static bool add_run(struct sweep *sweep, unsigned int index, const struct storm_args *args,
		    GHashTable *known, GError **error)
{
	struct scenario *scenario = scenario_copy(args->scenario);
	struct storm_options options = args->options;
	enum variant variant = VARIANT_PATCHED;
	bool good = true;

	for (unsigned int axis = 0; good && axis < sweep->n_axes; axis++)
		good = apply(scenario, sweep->axes[axis].key, sweep_value(sweep, index, axis),
			     &options.seed, &variant, error);
	if (good)
		sweep->runs[index].scenario = variant_scenario(scenario, variant);
	scenario_free(scenario);
	return good && assign_job(sweep, index, &options, known, error);
}

static bool lay_out(struct sweep *sweep, const struct storm_args *args, GError **error)
{
	g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
	char **vary = sweep->args->vary;

	if (!vary || !*vary)
		return error_refuse(error,
				    "sweep needs a key to vary, such as --vary fabric.hosts=16,64,256");
	sweep->axes = g_new0(struct sweep_axis, g_strv_length(vary) + 1);
	for (; *vary; vary++)
		if (!add_axis(sweep, *vary, error))
			return false;
	if (sweep->args->compare && !add_axis(sweep, SWEEP_VARIANT "=stock,long_timeout,patched", error))
		return false;

	sweep->runs = g_new0(struct sweep_run, sweep->n_runs);
	for (unsigned int i = 0; i < sweep->n_runs; i++)
		if (!add_run(sweep, i, args, known, error))
			return false;
	return true;
}

struct sweep *sweep_new(const struct sweep_args *sweep_args, const struct storm_args *args,
			GError **error)
{
	struct sweep *sweep = g_new(struct sweep, 1);

	*sweep = (struct sweep){
		.args = sweep_args,
		.n_runs = 1,
		.jobs = g_ptr_array_new_with_free_func(job_free),
		.debug_guest = args->options.debug_guest,
		.lock_fd = -1,
	};
	if (lay_out(sweep, args, error))
		return sweep;
	sweep_free(sweep);
	return NULL;
}

void sweep_free(struct sweep *sweep)
{
	if (!sweep)
		return;
	for (unsigned int i = 0; sweep->runs && i < sweep->n_runs; i++)
		scenario_free(sweep->runs[i].scenario);
	for (unsigned int i = 0; i < sweep->n_axes; i++) {
		g_free(sweep->axes[i].key);
		g_strfreev(sweep->axes[i].values);
	}
	if (sweep->lock_fd >= 0)
		close(sweep->lock_fd);
	g_ptr_array_unref(sweep->jobs);
	g_free(sweep->directory);
	g_free(sweep->runs);
	g_free(sweep->axes);
	g_free(sweep);
}
