// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/hostlist.h"
#include "input/scenario/expect.h"
#include "input/scenario/pattern.h"
#include "input/scenario/service.h"
#include "lead/run.h"
#include "model/result_fields.h"

/* Rank 0 holds about 100 bytes for each. */
#define MAX_REQUESTS 50000000

static const char *const actions[] = { "stall", "disconnect", "abort", NULL };

#define note(notes, ...) g_ptr_array_add(notes, g_strdup_printf(__VA_ARGS__))

static bool is_zero(const struct entry *entry)
{
	unsigned int ppm;

	return value_share(entry->value, &ppm, NULL) && !ppm;
}

static bool check_entry(const struct section *section, const struct entry *entry, GError **error)
{
	g_autofree char *what = NULL;

	if (section->kind == SECTION_SCRIPT) {
		what = g_strndup(entry->value, strcspn(entry->value, " \t"));
		if (value_find_word(what, actions) >= 0)
			return true;
	} else if (!entry->key || entry->key->real != KEY_REFUSED || is_zero(entry)) {
		return true;
	}
	return error_refuse(error,
			    "%s: only the simulator can do \"%s\", and without it this is another storm. Remove it, or use cmstorm run",
			    entry->origin, what ?: entry->name);
}

static bool is_left_out(const struct entry *entry, GPtrArray *notes)
{
	const struct result_field *field = entry->key ? NULL : result_field_find(entry->name, NULL);

	if (entry->key && entry->key->real == KEY_IGNORED)
		note(notes, "%s: %s is for the simulator; the hosts are used as they are",
		     entry->origin, entry->name);
	else if (field && field->simulated)
		note(notes, "%s: %s is not checked, since only the simulator can know it",
		     entry->origin, entry->name);
	else
		return false;
	return true;
}

bool fit_scenario(struct scenario *scenario, GPtrArray *notes, GError **error)
{
	if (!expect_validate(scenario, error))
		return false;
	for (unsigned int i = 0; i < scenario->sections->len; i++) {
		const struct section *section = section_at(scenario, i);

		for (unsigned int j = 0; j < section->entries->len;) {
			if (!check_entry(section, entry_at(section, j), error))
				return false;
			if (is_left_out(entry_at(section, j), notes))
				g_array_remove_index(section->entries, j);
			else
				j++;
		}
	}
	return true;
}

static bool set_size(struct scenario *scenario, enum section_kind kind, const char *name,
		     unsigned int written, unsigned int given, GPtrArray *notes, GError **error)
{
	g_autofree char *assignment = g_strdup_printf("%s.%s=%u", section_names[kind], name, given);
	const struct entry *entry = section_find(section_at(scenario, kind), name);

	if (entry && written && written != given)
		note(notes, "%s: %s is %u, as the launcher has it", entry->origin, name, given);
	return scenario_set(scenario, assignment, error);
}

/* rdma_cm lets no program choose the response timeout or the retries. */
static bool check_wait(const struct section *section, const char *name, unsigned int written,
		       unsigned int actual, const char *hostname, GError **error)
{
	const struct entry *entry = section_find(section, name);

	return !entry || written == actual ||
	       error_refuse(error,
			    "%s: %s is %u, but %s uses %u, and a program cannot change that. Remove the key, or set the module's parameter",
			    entry->origin, name, written, hostname, actual);
}

static bool check_waits(const struct section *section, const struct storm_job *written,
			const struct real_job *job, GError **error)
{
	for (unsigned int i = 0; i < topology_hosts(job->topology); i++) {
		const char *name = topology_host_name(job->topology, i);
		struct cm_waits waits = cm_port_waits(job->hosts[i], real_port(job->hosts[i]));

		if (!check_wait(section, "response_timeout", written->response_timeout,
				waits.timeout_exp, name, error) ||
		    !check_wait(section, "retries", written->retries, waits.tries - 1, name, error))
			return false;
	}
	return true;
}

/* A process has one listener, so each port of a service takes one on every host. */
static bool fit_ranks(struct scenario *scenario, const struct settings *written,
		      const struct real_job *job, GPtrArray *notes, GError **error)
{
	unsigned int ports = 0, least = written->pattern != PATTERN_NONE;
	const struct section *section;

	for (unsigned int i = 1; (section = scenario_service(scenario, i)); i++) {
		struct service_settings own;

		service_settings(section, written, &own);
		if (!check_waits(section, &own.service.job, job, error))
			return false;
		ports += own.service.job.ports.count;
	}
	if (job->ranks_per_host < ports + least)
		return error_refuse(error,
				    "%s: each host needs a process for each of the services' %u ports%s, and has %u. Use srun --ntasks-per-node %u, or mpirun -N %u",
				    scenario_service(scenario, 1)->origin, ports,
				    least ? " and for each of the job's ranks" : "", job->ranks_per_host,
				    ports + written->job.ranks_per_host,
				    ports + written->job.ranks_per_host);
	if (!least && !scenario_set(scenario, "job.pattern=none", error))
		return false;
	if (job->ranks_per_host == ports)
		return scenario_set(scenario, "job.ranks_per_host=", error);
	return set_size(scenario, SECTION_JOB, "ranks_per_host", written->job.ranks_per_host,
			job->ranks_per_host - ports, notes, error);
}

static bool admit(G_GNUC_UNUSED void *data, G_GNUC_UNUSED const struct plan *outline,
		  uint64_t requests, GError **error)
{
	return requests <= MAX_REQUESTS ||
	       error_refuse(error, "%llu connections pass the limit of %d",
			    (unsigned long long)requests, MAX_REQUESTS);
}

/* For the job and each service, whether one of its listeners is slow, and not in user space. */
static bool *find_slow_in_kernel(const struct plan *plan)
{
	g_autofree uint64_t *stalled = g_new0(uint64_t, plan->n_hosts);	/* a bit for each service */
	g_autofree bool *all_stalled = g_new0(bool, plan->n_hosts);
	bool *slow = g_new0(bool, plan->n_services + 1);

	for (unsigned int i = 0; i < plan->n_events; i++) {
		const struct storm_event *event = &plan->events[i];

		if (event->action == STORM_STALL && event->service)
			stalled[event->host] |= 1ULL << (event->service - 1);
		else if (event->action == STORM_STALL)
			all_stalled[event->host] = true;
	}
	plan_for_each_request(request, plan) {
		unsigned int host = request->to / plan->job.ranks_per_host;
		struct storm_role role = plan_role(plan, request->to);

		if (role.listener != STORM_LISTENER_USER)
			slow[role.service] |= request->accept_ns || all_stalled[host] ||
					      (role.service && stalled[host] >> (role.service - 1) & 1);
	}
	return slow;
}

/* A scenario with a slow service in the kernel tests how it blocks the others, which no rank can do. */
static bool check_listeners(const struct scenario *scenario, const struct plan *plan, GPtrArray *notes,
			    GError **error)
{
	g_autofree bool *slow = find_slow_in_kernel(plan);

	for (unsigned int i = 1; i <= plan->n_services; i++) {
		const struct section *section = scenario_service(scenario, i);
		const struct entry *entry = section_find(section, "listener");

		if (slow[i] && entry)
			return error_refuse(error,
					    "%s: only the simulator can make %s slow with listener = %s, since a real rank listens in user space. Use listener = user, remove the service, or use cmstorm run",
					    entry->origin, section->label, entry->value);
	}
	if (memchr(slow, true, plan->n_services + 1))
		note(notes, "%s",
		     "a real rank listens in user space, where it is slow with less harm; cmstorm simulates this run only with listener = user");
	return true;
}

/* Notes the hosts that allow a shorter backlog than the scenario has. */
static void note_backlogs(const struct plan *plan, const struct real_job *job, GPtrArray *notes)
{
	g_autofree unsigned int *backlogs = g_new0(unsigned int, plan->n_hosts);
	g_autoptr(GPtrArray) capped = g_ptr_array_new();

	for (unsigned int i = 0; i < plan->n_requests; i++) {
		unsigned int *most = &backlogs[plan->requests[i].to / job->ranks_per_host];

		*most = MAX(*most, plan_role(plan, plan->requests[i].to).backlog);
	}
	for (unsigned int host = 0; host < plan->n_hosts; host++)
		if (job->hosts[host]->max_backlog > 0 && job->hosts[host]->max_backlog < backlogs[host])
			g_ptr_array_add(capped, (char *)topology_host_name(job->topology, host));
	if (capped->len) {
		g_autofree char *names = hostlist_fold(capped);

		note(notes, "net.rdma_ucm.max_backlog is under the scenario's backlog on %s", names);
	}
}

struct plan *fit_plan(struct scenario *scenario, const struct real_job *job, uint64_t seed,
		      GPtrArray *notes, GError **error)
{
	const struct planner planner = { scenario, job->topology, seed, notes, .admit = admit };
	unsigned int hosts = topology_hosts(job->topology);
	struct settings written;
	struct plan *plan;

	planner_settings(scenario, &written);
	if (!check_waits(section_at(scenario, SECTION_JOB), &written.job, job, error) ||
	    !set_size(scenario, SECTION_FABRIC, "hosts", written.hosts, hosts, notes, error) ||
	    !fit_ranks(scenario, &written, job, notes, error))
		return NULL;
	plan = planner_plan(&planner, error);
	if (!plan || !check_listeners(scenario, plan, notes, error)) {
		plan_free(plan);
		return NULL;
	}
	note_backlogs(plan, job, notes);
	for (unsigned int i = 0; i < plan->n_services; i++)
		plan->services[i].listener = STORM_LISTENER_USER;
	for (unsigned int i = 0; i < hosts; i++) {
		g_autoptr(GString) options = g_string_new(NULL);

		cm_host_options(job->hosts[i], options, " ");
		plan->hosts[i].listener = STORM_LISTENER_USER;
		plan_set_module(&plan->hosts[i],
				job->hosts[i]->module == MODULE_PATCHED ? g_strchug(options->str) : NULL);
	}
	return plan;
}
