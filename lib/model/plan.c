// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <cmstorm/service.h>
#include <string.h>

#include <glib.h>
#include <rdma/cm_services.h>

#include "model/plan.h"

const char *const plan_kernel_names[] = { "6.12", "latest", NULL };
const char *const plan_module_names[] = { "patched", "stock", "variant", NULL };

bool plan_fails_over(const struct plan *plan, unsigned int host, const struct storm_request *request)
{
	static const char name[] = "failover_services=";
	const char *option = g_strrstr(plan->hosts[host].options, name);
	struct storm_role role = plan_role(plan, request->to);
	struct cm_services list = CM_SERVICES_DEFAULT;

	if (option) {
		const char *value = option + strlen(name);
		g_autofree char *text = g_strndup(value, strcspn(value, " "));

		cm_services_parse(&list, text);
	}
	return cm_services_has(&list, storm_service_id(&role, request->to), role.port);
}

void plan_free(struct plan *plan)
{
	if (!plan)
		return;
	g_free(plan->services);
	g_free(plan->hosts);
	g_free(plan->requests);
	g_free(plan->events);
	g_free(plan);
}

bool plan_loses_mads(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_hosts; i++)
		if (plan->hosts[i].loss_in_ppm || plan->hosts[i].loss_out_ppm)
			return true;
	return plan->noise.loss_ppm;
}

bool plan_moves_cables(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action == STORM_UNLINK || plan->events[i].action == STORM_RELINK)
			return true;
	return false;
}

/* A rank accepts one request at a time, and the ranks of a host accept side by side. */
long long plan_accept_limit_ns(const struct plan *plan)
{
	unsigned int per_host = plan->job.ranks_per_host;
	g_autofree double *ranks = g_new0(double, (size_t)plan->n_hosts * per_host);
	double limit_ns = 0;

	plan_for_each_request(request, plan) {
		if (request->answer == STORM_ANSWER_ENOMEM)
			continue;
		ranks[request->to] += (double)request->accept_ns;
		limit_ns = MAX(limit_ns, ranks[request->to]);
	}
	return (long long)MIN(limit_ns, 0x1p62);
}

const char *plan_module_name(const struct plan *plan, unsigned int host)
{
	const struct storm_host *own = &plan->hosts[host];

	return own->module == STORM_VARIANT ? plan->variants[own->variant].name :
					      plan_module_names[own->module];
}

void plan_set_module(struct storm_host *host, const char *options)
{
	host->module = options ? STORM_PATCHED : STORM_STOCK;
	host->variant = 0;
	g_strlcpy(host->options, options ?: "", sizeof(host->options));
}

void plan_set_modules(struct plan *plan, const char *options)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < plan->n_hosts; i++)
		plan_set_module(&plan->hosts[i], options);
	for (unsigned int i = 0; i < plan->n_events; i++)
		if (plan->events[i].action != STORM_SET)
			plan->events[kept++] = plan->events[i];
	plan->n_events = kept;
	plan->n_variants = 0;
}
