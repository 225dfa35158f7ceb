// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/hostlist.h"
#include "base/numbers.h"
#include "input/scenario/hostset.h"
#include "input/scenario/pattern.h"
#include "input/scenario/planner.h"
#include "input/scenario/script.h"
#include "input/scenario/service.h"

#define FAT_TREE_HOSTS 2
#define HOSTS_PER_SERVER 16

/* The lines that gave a host its module and its options. */
struct sources {
	const struct entry *module;
	const struct entry *options;
};

/* A plan in the making. */
struct draft {
	const struct planner *planner;
	struct settings settings;
	struct host_settings *hosts;
	struct pattern pattern;
	GArray *services;
	struct plan *plan;
};

static const struct entry *find_entry(const struct scenario *scenario, enum section_kind kind,
				      const char *name)
{
	return section_find(section_at(scenario, kind), name);
}

/* Starts @error with the place of a key, or with the file if the key is not set. Returns false. */
static bool blame(const struct scenario *scenario, enum section_kind kind, const char *name,
		  GError **error)
{
	const struct entry *entry = find_entry(scenario, kind, name);

	g_prefix_error(error, "%s: ", entry ? entry->origin : scenario->path);
	return false;
}

static void note(const struct draft *draft, const struct entry *entry, const char *text)
{
	if (entry)
		g_ptr_array_add(draft->planner->notes,
				g_strconcat(entry->origin, ": ", text, NULL));
}

void planner_settings(const struct scenario *scenario, struct settings *settings)
{
	bool has_ranks = find_entry(scenario, SECTION_JOB, "ranks_per_host");

	memset(settings, 0, sizeof(*settings));
	keys_reset(SECTION_FABRIC, settings);
	keys_reset(SECTION_JOB, settings);
	section_apply(section_at(scenario, SECTION_FABRIC), settings);
	section_apply(section_at(scenario, SECTION_JOB), settings);
	if (!find_entry(scenario, SECTION_JOB, "pattern")) {
		if (settings->pairs)
			settings->pattern = PATTERN_PAIRS;
		else if (scenario_service(scenario, 1) && !has_ranks)
			settings->pattern = PATTERN_NONE;
	}
	if (settings->pattern == PATTERN_NONE && !has_ranks)
		settings->job.ranks_per_host = 0;
}

static unsigned int count_hosts(const struct settings *settings, const struct topology *topology)
{
	g_auto(GStrv) nodes = settings->nodes ? hostlist_expand(settings->nodes, NULL) : NULL;

	return nodes ? g_strv_length(nodes) : settings->hosts ?: topology_hosts(topology);
}

struct topology *planner_topology(const struct scenario *scenario, GError **error)
{
	g_auto(GStrv) nodes = NULL;
	struct topology *topology;
	struct settings settings;
	unsigned int needed;

	planner_settings(scenario, &settings);
	nodes = settings.nodes ? hostlist_expand(settings.nodes, NULL) : NULL;
	needed = settings.hosts ?: nodes && !settings.topology ? g_strv_length(nodes) : FAT_TREE_HOSTS;
	topology = settings.topology ? topology_read(settings.topology, error) :
				       topology_fat_tree(needed, error);
	if (!topology) {
		blame(scenario, SECTION_FABRIC, settings.topology ? "topology" : "hosts", error);
		return NULL;
	}
	/* A tree that is generated for some nodes gets their names. Any other has to have them. */
	for (unsigned int i = 0; nodes && !settings.topology && !settings.hosts && nodes[i]; i++)
		topology_rename_host(topology, i, nodes[i]);
	if (nodes && !topology_put_first(topology, nodes, error)) {
		blame(scenario, SECTION_FABRIC, "nodes", error);
	} else if (topology_hosts(topology) < needed) {
		error_refuse(error, "the storm needs %u hosts, but %s has %u", needed, settings.topology,
			     topology_hosts(topology));
		blame(scenario, SECTION_FABRIC, settings.hosts ? "hosts" : "topology", error);
	} else {
		return topology;
	}
	topology_free(topology);
	return NULL;
}

/* Sets the @values of one section's keys on @hosts, and records their @sources. */
static void apply_section(struct draft *draft, const struct section *section,
			  const struct host_settings *values, const GArray *hosts, struct sources *sources)
{
	for (unsigned int i = 0; i < section->entries->len; i++) {
		const struct entry *entry = entry_at(section, i);
		size_t offset = entry->key->offset;

		for (unsigned int j = 0; j < hosts->len; j++) {
			unsigned int host = g_array_index(hosts, unsigned int, j);

			memcpy((char *)&draft->hosts[host] + offset, (const char *)values + offset,
			       entry->key->size);
			if (entry->key->type == KEY_OPTIONS)
				sources[host].options = entry;
			if (entry->key->type == KEY_MODULE)
				sources[host].module = entry;
		}
	}
}

static bool takes_share(const struct section *section)
{
	return (section->label && strchr(section->label, '%')) || section_find(section, "share");
}

static bool check_draws(const struct scenario *scenario, GError **error)
{
	for (unsigned int i = SECTION_KINDS, draws = 0; i < scenario->sections->len; i++)
		if (takes_share(section_at(scenario, i)) && ++draws > HOSTSET_MAX_DRAWS)
			return error_refuse(error, "%s: more than %d sections take a share of the hosts",
					    section_at(scenario, i)->origin, HOSTSET_MAX_DRAWS);
	return true;
}

/* Who types --set hosts.KEY or job.KEY often means every host and service. */
static void note_overruled(const struct draft *draft, enum section_kind kind,
			   const struct section *narrower)
{
	for (unsigned int i = 0; i < narrower->entries->len; i++) {
		const struct entry *own = entry_at(narrower, i);
		const struct entry *all = find_entry(draft->planner->scenario, kind, own->name);

		if (all && entry_was_set(all) && !entry_was_set(own) &&
		    g_ascii_strcasecmp(all->value, own->value))
			g_ptr_array_add(draft->planner->notes,
					g_strdup_printf("%s: [%s %s] keeps its own %s, from %s",
							all->origin, section_names[narrower->kind],
							narrower->label, own->name, own->origin));
	}
}

static bool plan_module(const struct draft *draft, struct host_settings *host,
			const struct entry *source, GError **error)
{
	const struct planner *planner = draft->planner;
	unsigned int known = draft->plan->n_variants;

	if (module_assign(draft->plan, &host->host, host->module, error) &&
	    (known == draft->plan->n_variants || !planner->admit_variant ||
	     planner->admit_variant(planner->data, draft->plan, known, error)))
		return true;
	g_prefix_error(error, "%s: ", source->origin);
	return false;
}

static bool finish_hosts(struct draft *draft, const struct sources *sources, GError **error)
{
	g_autoptr(GHashTable) noted = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; i < draft->plan->n_hosts; i++) {
		struct host_settings *host = &draft->hosts[i];

		if (host->reject_ppm + host->reject_enomem_ppm + host->refuse_ppm > STORM_PPM)
			return error_refuse(error,
					    "%s: on host %u, reject, reject_enomem and refuse add up to more than 100%%",
					    draft->planner->scenario->path, i);
		if (host->notify_ppm + host->reject_after_rep_ppm > STORM_PPM)
			return error_refuse(error,
					    "%s: on host %u, notify and reject_after_rep add up to more than 100%%",
					    draft->planner->scenario->path, i);
		if (!plan_module(draft, host, sources[i].module, error))
			return false;
		if (host->host.module != STORM_PATCHED && *host->host.options) {
			memset(host->host.options, 0, sizeof(host->host.options));
			if (g_hash_table_add(noted, (void *)sources[i].options))
				note(draft, sources[i].options,
				     host->module.path ? "options are ignored on a variant" :
							 "options are ignored on a stock host");
		}
		draft->plan->hosts[i] = host->host;
	}
	return true;
}

static bool plan_hosts(struct draft *draft, GError **error)
{
	const struct scenario *scenario = draft->planner->scenario;
	unsigned int n_hosts = draft->plan->n_hosts, draws = 0;
	g_autofree struct sources *sources = g_new0(struct sources, n_hosts);

	draft->plan->hosts = g_new0(struct storm_host, n_hosts);
	draft->hosts = g_new0(struct host_settings, n_hosts);
	keys_reset(SECTION_HOSTS, draft->hosts);
	for (unsigned int i = 1; i < n_hosts; i++)
		draft->hosts[i] = draft->hosts[0];

	for (unsigned int i = 0; i < scenario->sections->len; i++) {
		const struct section *section = section_at(scenario, i);
		struct host_settings values = { .share_ppm = STORM_PPM };
		g_autoptr(GArray) hosts = NULL;

		if (section->kind != SECTION_HOSTS)
			continue;
		section_apply(section, &values);
		hosts = hostset_list(section->label ?: "all", values.share_ppm, draft->planner->topology,
				     draft->plan, CHANCE_SECTION_HOSTS, draws, error);
		if (!hosts) {
			g_prefix_error(error, "%s: ", section->origin);
			return false;
		}
		/* Each section that takes a share has a draw of its own. */
		draws += takes_share(section);
		apply_section(draft, section, &values, hosts, sources);
		if (section->label)
			note_overruled(draft, SECTION_HOSTS, section);
	}
	return finish_hosts(draft, sources, error);
}

static bool plan_services(struct draft *draft, GError **error)
{
	static const char *const jobs_own[] = { "port", "dial", "transport", NULL };
	const struct scenario *scenario = draft->planner->scenario;
	const struct section *section;

	if (draft->settings.pattern == PATTERN_NONE && !scenario_service(scenario, 1)) {
		error_refuse(error, "with no job and no [service NAME], there is nothing to run");
		return blame(scenario, SECTION_JOB, "pattern", error);
	}
	for (unsigned int i = 0; draft->settings.pattern == PATTERN_NONE && jobs_own[i]; i++)
		note(draft, find_entry(scenario, SECTION_JOB, jobs_own[i]),
		     "this is ignored, as there is no job unless [job] has a pattern");
	for (unsigned int i = 1; (section = scenario_service(scenario, i)); i++) {
		note_overruled(draft, SECTION_HOSTS, section);
		note_overruled(draft, SECTION_JOB, section);
	}
	draft->services = services_plan(draft->planner, &draft->settings, draft->plan, error);
	return draft->services;
}

static bool plan_pairs(struct draft *draft, GError **error)
{
	const struct scenario *scenario = draft->planner->scenario;
	struct pattern *pattern = &draft->pattern;
	uint64_t ranks = (uint64_t)pattern->hosts * pattern->ranks_per_host;

	if (!draft->settings.pairs) {
		error_refuse(error, "this pattern needs the key pairs = FILE");
		return blame(scenario, SECTION_JOB, "pattern", error);
	}
	pattern->pairs = pattern_read_pairs(draft->settings.pairs, ranks, error);
	if (!pattern->pairs)
		return blame(scenario, SECTION_JOB, "pairs", error);
	if (pattern_count(pattern) < pattern->pairs->len)
		note(draft, find_entry(scenario, SECTION_JOB, "pairs"),
		     "pairs of ranks on one host are left out, as they need no CM");
	return true;
}

static bool plan_pattern(struct draft *draft, GError **error)
{
	const struct scenario *scenario = draft->planner->scenario;
	const struct settings *settings = &draft->settings;
	unsigned int hosts = draft->plan->n_hosts;

	draft->pattern = (struct pattern){
		.kind = settings->pattern,
		.hosts = hosts,
		.ranks_per_host = settings->job.ranks_per_host,
		.servers = settings->servers ?: MAX(hosts / HOSTS_PER_SERVER, 1),
	};
	if (settings->pattern != PATTERN_CLIENT_SERVER) {
		note(draft, find_entry(scenario, SECTION_JOB, "servers"),
		     "servers is ignored unless pattern = client-server");
	} else if (settings->servers >= hosts) {
		error_refuse(error, "%u servers among %u hosts leave no client", settings->servers,
			     hosts);
		return blame(scenario, SECTION_JOB, "servers", error);
	}
	if (settings->pattern == PATTERN_PAIRS)
		return plan_pairs(draft, error);
	if (settings->pairs)
		note(draft, find_entry(scenario, SECTION_JOB, "pairs"),
		     "pairs is ignored unless pattern = pairs");
	return true;
}

static void add_pair(void *data, struct rank_pair pair)
{
	const struct draft *draft = data;
	struct plan *plan = draft->plan;

	plan->requests[plan->n_requests++] =
		(struct storm_request){ pair.start_ns, .from = pair.from, .to = pair.to };
	if (draft->settings.both_request)
		plan->requests[plan->n_requests++] =
			(struct storm_request){ pair.start_ns, .from = pair.to, .to = pair.from };
}

static int by_client(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const struct storm_request *x = a, *y = b;

	return COMPARE(x->from, y->from) ?: COMPARE(x->start_ns, y->start_ns);
}

static enum storm_answer choose_answer(const struct host_settings *listener, double draw)
{
	double ppm = draw * STORM_PPM;

	if (ppm < listener->reject_ppm)
		return STORM_ANSWER_REJECT;
	if (ppm < listener->reject_ppm + listener->reject_enomem_ppm)
		return STORM_ANSWER_REJECT_ENOMEM;
	if (ppm < listener->reject_ppm + listener->reject_enomem_ppm + listener->refuse_ppm)
		return STORM_ANSWER_ENOMEM;
	return STORM_ANSWER_ACCEPT;
}

static enum storm_follow_up choose_follow_up(const struct host_settings *client,
					     const struct host_settings *listener, uint64_t seed,
					     uint64_t request)
{
	double ppm = chance_draw(seed, CHANCE_FOLLOW_UP, request) * STORM_PPM;

	if (chance_draw(seed, CHANCE_DECLINE, request) * STORM_PPM < client->reject_rep_ppm)
		return STORM_FOLLOW_DECLINE;
	if (ppm < listener->notify_ppm)
		return STORM_FOLLOW_NOTIFY;
	if (ppm < listener->notify_ppm + listener->reject_after_rep_ppm)
		return STORM_FOLLOW_REJECT;
	return STORM_FOLLOW_NOTHING;
}

/* Unlike qsort(), this sort is stable, so that each rank keeps its order. */
static void sort_requests(struct plan *plan)
{
	g_qsort_with_data(plan->requests, (int)plan->n_requests, sizeof(*plan->requests), by_client, NULL);
}

/* @index is that of the request's draws. @accept_time is NULL for the listening host's. */
static void draw_request(const struct draft *draft, struct storm_request *request, uint64_t index,
			 const struct spread *accept_time)
{
	unsigned int per_host = draft->plan->job.ranks_per_host;
	const struct host_settings *host = &draft->hosts[request->to / per_host];
	uint64_t seed = draft->planner->seed;

	request->accept_ns =
		chance_duration(seed, CHANCE_ACCEPT_TIME, index, accept_time ?: &host->accept_time);
	request->answer = choose_answer(host, chance_draw(seed, CHANCE_ANSWER, index));
	request->follow_up = choose_follow_up(&draft->hosts[request->from / per_host], host, seed, index);
}

static long long draw_skew(const struct draft *draft, uint64_t index, long long most_ns)
{
	const struct spread skew = { SPREAD_UNIFORM, 0, most_ns };

	return chance_duration(draft->planner->seed, CHANCE_SKEW, index, &skew);
}

/* The plan's number for one of the job's ranks, as each host has the services' too. */
static unsigned int place_rank(const struct draft *draft, unsigned int rank)
{
	unsigned int own = draft->pattern.ranks_per_host;

	return rank / own * draft->plan->job.ranks_per_host + rank % own;
}

static void list_job_requests(struct draft *draft)
{
	struct plan *plan = draft->plan;

	pattern_walk(&draft->pattern, add_pair, draft);
	if (draft->settings.both_request || draft->pattern.pairs)
		sort_requests(plan);
	for (unsigned int i = 0; i < plan->n_requests; i++) {
		struct storm_request *request = &plan->requests[i];

		request->start_ns += draw_skew(draft, request->from, draft->settings.skew_ns);
		request->from = place_rank(draft, request->from);
		request->to = place_rank(draft, request->to);
		draw_request(draft, request, i, NULL);
	}
}

/*
 * Each service has draws of its own, so that it changes none of the job's or of an earlier
 * service's. But a host that is late is so for all its services.
 */
static void list_service_requests(const struct draft *draft, unsigned int number)
{
	const struct service *service = &g_array_index(draft->services, struct service, number - 1);
	bool has_time = section_find(service->section, "accept_time");
	struct plan *plan = draft->plan;
	struct storm_request *request = plan->requests + plan->n_requests;

	service_list_requests(service, plan);
	for (uint64_t i = 0; i < service->requests; i++, request++) {
		request->start_ns = draw_skew(draft, 1ULL << 32 | request->from / plan->job.ranks_per_host,
					      service->settings.skew_ns);
		draw_request(draft, request, (uint64_t)number << 32 | i,
			     has_time ? &service->settings.accept_time : NULL);
	}
}

static void list_requests(struct draft *draft)
{
	list_job_requests(draft);
	for (unsigned int i = 0; i < draft->services->len; i++)
		list_service_requests(draft, i + 1);
	if (draft->services->len)
		sort_requests(draft->plan);
}

static bool plan_requests(struct draft *draft, GError **error)
{
	const struct planner *planner = draft->planner;
	uint64_t ranks = (uint64_t)draft->plan->n_hosts * draft->plan->job.ranks_per_host;
	uint64_t requests = pattern_count(&draft->pattern) << draft->settings.both_request;

	for (unsigned int i = 0; i < draft->services->len; i++)
		requests += g_array_index(draft->services, struct service, i).requests;
	if (planner->admit && !planner->admit(planner->data, draft->plan, requests, error)) {
		g_prefix_error(error, "%s: ", planner->scenario->path);
		return false;
	}
	if (ranks > PATTERN_MAX_RANKS || requests > G_MAXINT) {
		error_refuse(error, "%llu ranks with %llu connections pass the limits of %u and %d",
			     (unsigned long long)ranks, (unsigned long long)requests,
			     PATTERN_MAX_RANKS, G_MAXINT);
		return blame(planner->scenario, SECTION_JOB, "ranks_per_host", error);
	}
	if (draft->pattern.ranks_per_host &&
	    storm_rank_port(&draft->plan->job, draft->pattern.ranks_per_host - 1) > UINT16_MAX) {
		error_refuse(error, "%u ranks from port %u pass the last port, %u",
			     draft->pattern.ranks_per_host, draft->plan->job.ports.list[0], UINT16_MAX);
		return blame(planner->scenario, SECTION_JOB, "port", error);
	}
	if (!requests) {
		error_refuse(error, "no pair of ranks spans two hosts, so there is nothing to run");
		return blame(planner->scenario, SECTION_JOB, "pairs", error);
	}
	draft->plan->requests = g_new(struct storm_request, requests);
	list_requests(draft);
	return services_check_ports(draft->services, draft->plan, error);
}

/* Every key has a default, but an empty file is more often an accident. */
static void note_if_empty(const struct planner *planner)
{
	for (unsigned int i = 0; i < planner->scenario->sections->len; i++)
		if (section_at(planner->scenario, i)->entries->len)
			return;
	g_ptr_array_add(planner->notes, g_strconcat(planner->scenario->path,
						    " sets no key; the defaults apply", NULL));
}

struct plan *planner_plan(const struct planner *planner, GError **error)
{
	struct plan *plan = g_new0(struct plan, 1);
	struct draft draft = { .planner = planner, .plan = plan };

	planner_settings(planner->scenario, &draft.settings);
	note_if_empty(planner);
	plan->kernel = draft.settings.kernel;
	plan->job = draft.settings.job;
	plan->job.seed = planner->seed;
	plan->noise = draft.settings.noise;
	plan->sa = draft.settings.sa;
	plan->n_hosts = count_hosts(&draft.settings, planner->topology);
	if (draft.settings.nodes && draft.settings.topology)
		note(&draft, find_entry(planner->scenario, SECTION_FABRIC, "hosts"),
		     "hosts is ignored, since nodes names them");

	if (!check_draws(planner->scenario, error) || !plan_hosts(&draft, error) ||
	    !plan_pattern(&draft, error) || !plan_services(&draft, error) ||
	    !script_plan(planner->scenario, planner->topology, plan, planner->notes, error) ||
	    !plan_requests(&draft, error))
		g_clear_pointer(&plan, plan_free);
	g_clear_pointer(&draft.pattern.pairs, g_array_unref);
	g_clear_pointer(&draft.services, g_array_unref);
	g_free(draft.hosts);
	return plan;
}

void planner_print_notes(const GPtrArray *notes)
{
	for (unsigned int i = 0; i < notes->len; i++)
		fprintf(stderr, "note: %s\n", (const char *)g_ptr_array_index(notes, i));
}
