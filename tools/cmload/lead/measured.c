// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The hosts' paces, which a scenario would otherwise have to guess. */
#include <math.h>

#include "base/numbers.h"
#include "lead/run.h"

/* A host gets a section of its own if it is so much slower or faster than the median host. */
#define OUTLIER_FACTOR 1.5

enum pace { ACCEPT_P50_NS, ACCEPT_P99_NS, MAD_RATE, PATH_NS, PACES };

/* What was not measured is 0. */
struct paces {
	int64_t of[PACES];
};

static struct paces host_paces(const struct real_run *run, unsigned int host)
{
	return (struct paces){ {
		[ACCEPT_P50_NS] = percentile_of(run->accept_ns[host], 50),
		[ACCEPT_P99_NS] = percentile_of(run->accept_ns[host], 99),
		[MAD_RATE] = (int64_t)run->paces[host].mad_rate,
		[PATH_NS] = run->paces[host].path_ns,
	} };
}

static struct paces median_paces(const struct paces *hosts, unsigned int count)
{
	struct paces median;

	for (enum pace pace = 0; pace < PACES; pace++) {
		g_autoptr(GArray) values = g_array_new(false, false, sizeof(int64_t));

		for (unsigned int i = 0; i < count; i++)
			if (hosts[i].of[pace])
				g_array_append_val(values, hosts[i].of[pace]);
		median.of[pace] = median_of(values);
	}
	return median;
}

static json_t *count_or_null(int64_t count)
{
	return count > 0 ? json_integer(count) : json_null();
}

static json_t *seconds_or_null(int64_t ns)
{
	return ns ? json_real((double)ns / NS_PER_S) : json_null();
}

json_t *measured_hosts(const struct real_run *run)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < run->plan->n_hosts; i++) {
		const struct cm_host *host = run->job.hosts[i];
		const struct cm_port *port = real_port(host);
		struct paces paces = host_paces(run, i);

		json_array_append_new(list, json_pack(
			"{si ss ss ss ss ss si ss so s{so so} so so}", "host", i,
			"name", topology_host_name(run->job.topology, i),
			"module", plan_module_name(run->plan, i), "options", run->plan->hosts[i].options,
			"kernel", host->release ?: "", "device", port->name, "port", port->number,
			"link", port_link_names[port->link],
			"max_backlog", count_or_null(host->max_backlog),
			"accept_time_s", "p50", seconds_or_null(paces.of[ACCEPT_P50_NS]),
			"p99", seconds_or_null(paces.of[ACCEPT_P99_NS]),
			"mad_rate", count_or_null(paces.of[MAD_RATE]),
			"path_record_s", seconds_or_null(paces.of[PATH_NS])));
	}
	return list;
}

static double whole_us(int64_t ns)
{
	return ceil((double)ns / 1000);
}

/* With @usual, only what differs much from that. */
static bool is_worth_a_line(const struct paces *paces, const struct paces *usual, enum pace pace)
{
	double own = (double)paces->of[pace], other = usual ? (double)usual->of[pace] : 0;

	return own && (own > other * OUTLIER_FACTOR || own < other / OUTLIER_FACTOR);
}

static void add_section(GString *text, const char *heading, const struct paces *paces,
			const struct paces *usual)
{
	bool accept = is_worth_a_line(paces, usual, ACCEPT_P50_NS);
	bool rate = is_worth_a_line(paces, usual, MAD_RATE);
	bool path = is_worth_a_line(paces, usual, PATH_NS);
	double p50_us = whole_us(paces->of[ACCEPT_P50_NS]);
	double p99_us = whole_us(paces->of[ACCEPT_P99_NS]);

	if (accept || rate || path)
		g_string_append_printf(text, "%s\n", heading);
	if (accept && p99_us > p50_us)
		g_string_append_printf(text, "accept_time = lognormal %.0fus p99 %.0fus\n", p50_us,
				       p99_us);
	else if (accept)
		g_string_append_printf(text, "accept_time = %.0fus\n", p50_us);
	if (rate)
		g_string_append_printf(text, "mad_rate = %lld    # at least\n",
				       (long long)paces->of[MAD_RATE]);
	if (path)
		g_string_append_printf(text, "# A path record takes %.0f us.\n",
				       whole_us(paces->of[PATH_NS]));
}

char *measured_lines(const struct real_run *run)
{
	unsigned int count = run->plan->n_hosts;
	g_autofree struct paces *hosts = g_new(struct paces, count);
	GString *text = g_string_new(NULL);
	struct paces median;

	for (unsigned int i = 0; i < count; i++)
		hosts[i] = host_paces(run, i);
	median = median_paces(hosts, count);

	/* Every host had one query with the SA at a time. RoCE has no SA. */
	if (median.of[PATH_NS] && real_port(*run->job.hosts)->link == LINK_INFINIBAND)
		g_string_append_printf(text, "[fabric]\nsa_service_time = %.0fus    # at most\n",
				       ceil(whole_us(median.of[PATH_NS]) / count));
	add_section(text, "[hosts all]", &median, NULL);
	for (unsigned int i = 0; i < count; i++) {
		g_autofree char *heading = g_strdup_printf("[hosts %u]    # %s", i,
							   topology_host_name(run->job.topology, i));

		add_section(text, heading, &hosts[i], &median);
	}
	return g_string_free(text, false);
}
