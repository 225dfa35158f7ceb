// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "base/error.h"
#include "engine/guest/run.h"

bool out_of_turn(const struct storm_header *header, GError **error)
{
	return error_broken(error, "the guest sent message %u, of %u, out of turn; is it of another build?",
			    header->type, header->count);
}

static bool serve_cables(struct guest_run *run, GError **error)
{
	unsigned int cables[STORM_BATCH], i;
	struct storm_event event = { 0 };

	for (i = 0; i < run->header.count; i++) {
		if (!machine_read(run->guest, &event, sizeof(event), error))
			return false;
		cables[i] = event.host;
	}
	return fabric_set_cables(run->fabric, cables, i, event.action == STORM_RELINK, error) &&
	       machine_write(run->guest, &run->header.count, sizeof(run->header.count), error);
}

static bool take_log(struct guest_run *run, GError **error)
{
	g_autofree char *text = NULL;
	struct storm_log log;

	if (!machine_read(run->guest, &log, sizeof(log), error))
		return false;
	text = g_utf8_make_valid(log.text, (gssize)strnlen(log.text, sizeof(log.text)));
	g_ptr_array_add(run->raw->log, g_strdup_printf("host %u: %s", log.host, text));
	return true;
}

static bool take_sample(struct guest_run *run, GError **error)
{
	struct storm_sample sample;

	if (!machine_read(run->guest, &sample, sizeof(sample), error))
		return false;
	g_array_append_val(run->raw->samples, sample);
	return true;
}

static bool take_results(struct guest_run *run, GError **error)
{
	struct raw_result *raw = run->raw;
	const struct plan *plan = run->plan;
	struct storm_totals totals;

	raw->outcomes = g_new(struct storm_outcome, plan->n_requests);
	raw->hosts = g_new(struct storm_host_stats, plan->n_hosts);
	if (!machine_read(run->guest, &totals, sizeof(totals), error) ||
	    !machine_read(run->guest, raw->outcomes, plan->n_requests * sizeof(*raw->outcomes),
			  error) ||
	    !machine_read(run->guest, raw->hosts, plan->n_hosts * sizeof(*raw->hosts),
			  error))
		return false;
	raw->dropped += totals.dropped;
	raw->end_ns = run->header.now_ns;
	return true;
}

bool serve_message(struct guest_run *run, GError **error)
{
	if (run->header.count > STORM_BATCH)
		return out_of_turn(&run->header, error);
	switch (run->header.type) {
	case STORM_PROGRESS:
		return true;
	case STORM_LOADED:
		return serve_loaded(run, error);
	case STORM_MADS:
		return serve_mads(run, error);
	case STORM_PATH:
		return serve_path(run, error);
	case STORM_CABLES:
		return serve_cables(run, error);
	case STORM_LOG:
		return take_log(run, error);
	case STORM_SAMPLE:
		return take_sample(run, error);
	case STORM_FILES:
		return serve_files(run, error);
	case STORM_DONE:
		return take_results(run, error);
	default:
		return out_of_turn(&run->header, error);
	}
}
