// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "input/scenario/hostset.h"
#include "input/scenario/service.h"

void service_settings(const struct section *section, const struct settings *job,
		      struct service_settings *settings)
{
	*settings = (struct service_settings){
		.service = { .job = job->job, .listen_ns = STORM_AS_HOST, .listener = STORM_AS_HOST,
			     .backlog = STORM_AS_HOST },
		.connections = 1,
		.skew_ns = job->skew_ns,
	};
	settings->service.job.datagram = false;
	settings->service.job.ports = (struct storm_ports){};
	section_apply(section, settings);
	settings->service.job.ranks_per_host = settings->service.job.ports.count;
	g_strlcpy(settings->service.name, section->label, sizeof(settings->service.name));
}

static void service_clear(void *data)
{
	struct service *service = data;

	g_clear_pointer(&service->servers, g_array_unref);
	g_clear_pointer(&service->clients, g_array_unref);
}

static unsigned int host_at(const GArray *hosts, unsigned int index)
{
	return g_array_index(hosts, unsigned int, index);
}

/* @draw tells the shares of the hosts apart. */
static GArray *list_hosts(const struct planner *planner, const struct plan *plan,
			  const struct entry *entry, unsigned int draw, GError **error)
{
	const char *set = hostset_normalize(entry->value, &(unsigned int){ 0 }, NULL);
	GArray *hosts = hostset_list(set, STORM_PPM, planner->topology, plan,
				     CHANCE_SERVICE_HOSTS, draw, error);

	if (!hosts)
		g_prefix_error(error, "%s: %s: ", entry->origin, entry->name);
	return hosts;
}

static bool find_hosts(const struct planner *planner, const struct plan *plan,
		       struct service *service, GError **error)
{
	const struct section *section = service->section;
	g_autofree bool *serves = g_new0(bool, plan->n_hosts);
	unsigned int draw = 2 * plan->n_services;
	uint64_t pairs = 0;

	service->servers = list_hosts(planner, plan, section_find(section, "servers"), draw, error);
	if (!service->servers)
		return false;
	for (unsigned int i = 0; i < service->servers->len; i++)
		serves[host_at(service->servers, i)] = true;
	service->clients = service->settings.clients ?
		list_hosts(planner, plan, section_find(section, "clients"), draw + 1, error) :
		g_array_new(false, false, sizeof(unsigned int));
	if (!service->clients)
		return false;
	for (unsigned int host = 0; !service->settings.clients && host < plan->n_hosts; host++)
		if (!serves[host])
			g_array_append_val(service->clients, host);

	for (unsigned int i = 0; i < service->clients->len; i++)
		pairs += service->servers->len - serves[host_at(service->clients, i)];
	service->requests = pairs * service->settings.service.job.ports.count *
			 service->settings.connections;
	return pairs ||
	       error_refuse(error,
			    "%s: [service %s] has no client and server on different hosts, among the %u of [fabric]",
			    section->origin, section->label, plan->n_hosts);
}

static bool needs(const struct section *section, const char *key, const char *example,
		  GError **error)
{
	return section_find(section, key) ||
	       error_refuse(error, "%s: [service %s] needs the key %s, as in %s = %s",
			    section->origin, section->label, key, key, example);
}

GArray *services_plan(const struct planner *planner, const struct settings *job, struct plan *plan,
		      GError **error)
{
	g_autoptr(GArray) services = g_array_new(false, true, sizeof(struct service));
	const struct section *section;

	g_array_set_clear_func(services, service_clear);
	while ((section = scenario_service(planner->scenario, services->len + 1))) {
		struct service *service;

		g_array_set_size(services, services->len + 1);
		service = &g_array_index(services, struct service, services->len - 1);
		service->section = section;
		service_settings(section, job, &service->settings);
		if (!needs(section, "port", "4420", error) || !needs(section, "servers", "0-3", error) ||
		    !find_hosts(planner, plan, service, error))
			return NULL;
		service->settings.service.job.seed = planner->seed;
		service->settings.service.first_rank = plan->job.ranks_per_host;
		plan->job.ranks_per_host += service->settings.service.job.ranks_per_host;
		plan->services = g_renew(struct storm_service, plan->services, services->len);
		plan->services[plan->n_services++] = service->settings.service;
	}
	return g_steal_pointer(&services);
}

/* A client makes one connection to every listener, and then the next. */
static void list_round(const struct service *service, unsigned int client, struct plan *plan)
{
	const struct storm_service *own = &service->settings.service;
	unsigned int per_host = plan->job.ranks_per_host;

	for (unsigned int i = 0; i < service->servers->len; i++) {
		unsigned int server = host_at(service->servers, i);

		for (unsigned int port = 0; server != client && port < own->job.ports.count; port++)
			plan->requests[plan->n_requests++] = (struct storm_request){
				.from = client * per_host + own->first_rank,
				.to = server * per_host + own->first_rank + port,
			};
	}
}

void service_list_requests(const struct service *service, struct plan *plan)
{
	for (unsigned int i = 0; i < service->clients->len; i++)
		for (unsigned int round = 0; round < service->settings.connections; round++)
			list_round(service, host_at(service->clients, i), plan);
}

static bool refuse_port(const GArray *services, struct storm_role one, struct storm_role other,
			unsigned int host, GError **error)
{
	const struct service *all = (const void *)services->data;
	const struct section *later = all[MAX(one.service, other.service) - 1].section;
	unsigned int earlier = MIN(one.service, other.service);

	return error_refuse(error, "%s: on host %u, port %u is taken by [%s%s]",
			    section_find(later, "port")->origin, host, one.port,
			    earlier ? "service " : "job", earlier ? all[earlier - 1].section->label : "");
}

bool services_check_ports(const GArray *services, const struct plan *plan, GError **error)
{
	g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);

	for (unsigned int i = 0; services->len && i < plan->n_requests; i++) {
		unsigned int rank = plan->requests[i].to, host = rank / plan->job.ranks_per_host;
		struct storm_role role = plan_role(plan, rank);
		void *key = GUINT_TO_POINTER(host << 16 | role.port), *owner;

		if (!role.port || role.job->datagram)
			continue;
		if (!g_hash_table_lookup_extended(ranks, key, NULL, &owner))
			g_hash_table_insert(ranks, key, GUINT_TO_POINTER(rank));
		else if (GPOINTER_TO_UINT(owner) != rank)
			return refuse_port(services, role, plan_role(plan, GPOINTER_TO_UINT(owner)),
					   host, error);
	}
	return true;
}
