// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* A fleet's verdict: on one screen, or all of it as JSON. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "advice/host/advise.h"
#include "base/hostlist.h"
#include "base/table.h"
#include "print/print.h"

#define MOST_CULPRITS 10
#define MOST_FIXES 2
#define MOST_GROUPS 6

/* Hosts of which the same is to be said. @finding is that of the first, or NULL. */
struct group {
	char *text;
	const struct finding *finding;
	GPtrArray *names;
};

static void free_group(void *data)
{
	struct group *group = data;

	g_free(group->text);
	g_ptr_array_unref(group->names);
	g_free(group);
}

/* Hosts differ in few ways, so the list of groups is short. */
static void groups_add(GPtrArray *groups, const char *text, const struct member *member,
		       const struct finding *finding)
{
	struct group *group = NULL;

	for (guint i = 0; !group && i < groups->len; i++)
		if (g_str_equal(((struct group *)groups->pdata[i])->text, text))
			group = groups->pdata[i];
	if (!group) {
		group = g_new(struct group, 1);
		*group = (struct group){ g_strdup(text), finding, g_ptr_array_new() };
		g_ptr_array_add(groups, group);
	}
	if (!group->names->len || group->names->pdata[group->names->len - 1] != member->name)
		g_ptr_array_add(group->names, member->name);
}

static char *describe_setup(const struct cm_host *host)
{
	GString *text = g_string_new(host->module == MODULE_ABSENT ? "no ib_cm" :
				     cm_module_names[host->module]);

	if (host->setup.ofed)
		g_string_append(text, " on DOCA or MLNX_OFED");
	if (host->release)
		g_string_append_printf(text, ", Linux %s", host->release);
	cm_host_options(host, text, ", ");
	if (host->max_backlog != TREE_ABSENT)
		g_string_append_printf(text, ", max_backlog=%" PRId64, host->max_backlog);
	if (host->setup.recv_queue_size != TREE_ABSENT)
		g_string_append_printf(text, ", recv_queue_size=%" PRId64, host->setup.recv_queue_size);
	return g_string_free(text, false);
}

static int by_size(const void *a, const void *b)
{
	const struct group *one = *(struct group *const *)a, *other = *(struct group *const *)b;

	return (int)other->names->len - (int)one->names->len;
}

static GPtrArray *group_setups(const struct fleet *fleet)
{
	GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);

	for (guint i = 0; i < fleet->members->len; i++) {
		const struct member *member = fleet->members->pdata[i];
		g_autofree char *text = NULL;

		if (!member->diagnosis.host)
			continue;
		text = describe_setup(member->diagnosis.host);
		groups_add(groups, text, member, NULL);
	}
	g_ptr_array_sort(groups, by_size);
	return groups;
}

static bool is_cause(const struct member *member, const struct finding *finding)
{
	return member->standing == STANDING_CULPRIT && finding->weight == FINDING_PROBLEM &&
	       finding->role >= ROLE_UNCLEAR;
}

static bool is_doubt(const struct member *member, const struct finding *finding)
{
	return member->standing == STANDING_UNKNOWN && finding->weight == FINDING_UNKNOWN;
}

static bool is_other(const struct member *member G_GNUC_UNUSED, const struct finding *finding)
{
	return finding->weight == FINDING_PROBLEM && finding->role == ROLE_NONE;
}

/* With @by_fix, it is the lines that keep hosts apart, and not the summaries. */
static GPtrArray *group_findings(const struct fleet *fleet, bool by_fix,
				 bool (*wanted)(const struct member *, const struct finding *))
{
	g_autoptr(GString) text = g_string_new(NULL);
	GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);

	for (guint i = 0; i < fleet->members->len; i++) {
		const struct member *member = fleet->members->pdata[i];

		for (guint each = 0; each < member->diagnosis.findings->len; each++) {
			const struct finding *finding = member->diagnosis.findings->pdata[each];

			if (!wanted(member, finding))
				continue;
			g_string_printf(text, "%s [%s]", by_fix ? "" : finding->summary, finding->cause->id);
			for (guint line = 0; by_fix && line < finding->lines->len; line++)
				g_string_append(text, g_array_index(finding->lines, struct fix_line,
								    line).text);
			groups_add(groups, text->str, member, finding);
		}
	}
	return groups;
}

static void print_names(const char *lead, GPtrArray *names, const char *text)
{
	g_autofree char *folded = hostlist_fold(names);
	g_autofree char *line = g_strconcat(hostlist_shorten(folded), text ? ": " : NULL, text, NULL);

	cmstat_print_wrapped(lead, line);
}

static void print_groups(const char *heading, const GPtrArray *groups)
{
	if (groups->len)
		puts(heading);
	for (guint i = 0; i < MIN(groups->len, MOST_GROUPS); i++) {
		const struct group *group = groups->pdata[i];

		print_names("  ", group->names, group->text);
	}
	if (groups->len > MOST_GROUPS)
		printf("  and %u more kinds; --json has all\n", groups->len - MOST_GROUPS);
}

/* A finding that names a process says more than the worst. */
static void add_culprit(struct table *table, const struct member *member)
{
	const GPtrArray *findings = member->diagnosis.findings;
	const struct finding *shown = findings->pdata[0];
	g_autofree char *who = NULL;

	for (guint i = 0; i < findings->len && !who; i++) {
		const struct finding *finding = findings->pdata[i];

		if (finding->id && is_cause(member, finding)) {
			shown = finding;
			who = process_text(&finding->id->process);
		}
	}
	table_add(table, who ? "%s: %s" : "%s", member->name, who);
	table_add(table, "%s", cm_module_names[member->diagnosis.host->module]);
	table_add(table, "%s", shown->cause->summary);
}

static void print_culprits(const struct fleet *fleet)
{
	unsigned int count = fleet_count(fleet, STANDING_CULPRIT), shown = 0;
	struct table *table = table_new(3, 3);
	g_autoptr(GString) out = g_string_new(NULL);

	table_add_texts(table, "Culprit", "ib_cm", "Cause", NULL);
	for (guint i = 0; i < fleet->members->len && shown < MOST_CULPRITS; i++) {
		const struct member *member = fleet->members->pdata[i];

		if (member->standing != STANDING_CULPRIT)
			continue;
		add_culprit(table, member);
		shown++;
	}
	table_to_text(table, "", out);
	table_free(table);
	if (count > shown)
		g_string_append_printf(out, "and %u more; --json has all\n", count - shown);
	if (count)
		puts(out->str);
}

static void print_fixes(const struct fleet *fleet)
{
	g_autoptr(GPtrArray) groups = group_findings(fleet, true, is_cause);

	for (guint i = 0; i < MIN(groups->len, MOST_FIXES); i++) {
		const struct group *group = groups->pdata[i];
		g_autofree char *worst = g_strdup(group->names->pdata[0]);
		g_autofree char *folded = hostlist_fold(group->names);
		struct finding finding = *group->finding;

		finding.doubt = NULL;
		finding.hosts = hostlist_shorten(folded);
		printf("%s: %s [%s]\n", worst, finding.cause->summary, finding.cause->id);
		finding_print_body(&finding);
	}
	if (groups->len > MOST_FIXES)
		printf("%u more fixes apply; \"cmstat check --snapshot\" or --json has them.\n\n",
		       groups->len - MOST_FIXES);
}

static void print_victims(const struct fleet *fleet)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();

	for (guint i = 0; i < fleet->members->len; i++) {
		const struct member *member = fleet->members->pdata[i];

		if (member->standing == STANDING_VICTIM)
			g_ptr_array_add(names, member->name);
	}
	if (names->len)
		print_names("Victims: ", names, NULL);
}

/**
 * fleet_print - print the culprits, their fixes, and the other hosts as lists
 * @fleet: a fleet that is judged
 */
void fleet_print(const struct fleet *fleet)
{
	g_autoptr(GPtrArray) doubts = group_findings(fleet, false, is_doubt);
	g_autoptr(GPtrArray) others = group_findings(fleet, false, is_other);
	g_autoptr(GPtrArray) setups = group_setups(fleet);
	unsigned int culprits = fleet_count(fleet, STANDING_CULPRIT);
	unsigned int victims = fleet_count(fleet, STANDING_VICTIM);
	bool healthy = fleet_verdict(fleet) == CMSTAT_HEALTHY;

	printf("%u host%s, since %s: ", fleet->members->len, plural(fleet->members->len),
	       fleet->diagnosis.since ? "the earlier snapshots" : "ib_cm was loaded");
	if (healthy)
		puts("healthy.\n");
	else
		printf("%u culprit%s, %u victim%s, %u unknown.\n\n", culprits, plural(culprits),
		       victims, plural(victims), fleet_count(fleet, STANDING_UNKNOWN));
	print_culprits(fleet);
	print_fixes(fleet);
	for (guint i = 0; i < fleet->diagnosis.findings->len; i++)
		finding_print(fleet->diagnosis.findings->pdata[i]);
	print_victims(fleet);
	print_groups("Cannot tell:", doubts);
	print_groups("Other findings, for \"cmstat check --snapshot\":", others);
	print_groups("Modules and settings:", setups);
	if (healthy)
		cmstat_print_wrapped("", ADVICE_OUTSIDE_CM);
}

static json_t *all_findings_json(const struct diagnosis *diagnosis)
{
	json_t *list = findings_json(diagnosis, FINDING_PROBLEM);
	json_auto_t *unknown = findings_json(diagnosis, FINDING_UNKNOWN);

	json_array_extend(list, unknown);
	return list;
}

static json_t *members_json(const struct fleet *fleet, enum standing standing)
{
	json_t *list = json_array();

	for (guint i = 0; i < fleet->members->len; i++) {
		const struct member *member = fleet->members->pdata[i];
		const struct cm_host *host = member->diagnosis.host;

		if (member->standing != standing)
			continue;
		json_array_append_new(list, json_pack("{ss ss? sI so}", "hostname", member->name,
						      "module", host ? cm_module_names[host->module] : NULL,
						      "blame", (json_int_t)member->blame,
						      "findings", all_findings_json(&member->diagnosis)));
	}
	return list;
}

static json_t *setups_json(const struct fleet *fleet)
{
	g_autoptr(GPtrArray) groups = group_setups(fleet);
	json_t *list = json_array();

	for (guint i = 0; i < groups->len; i++) {
		const struct group *group = groups->pdata[i];
		g_autofree char *folded = hostlist_fold(group->names);

		json_array_append_new(list, json_pack("{ss ss}", "hosts", folded, "setup", group->text));
	}
	return list;
}

/**
 * fleet_json - describe the verdict on every host that is not healthy
 * @fleet: a fleet that is judged
 *
 * Return: a new document.
 */
json_t *fleet_json(const struct fleet *fleet)
{
	return json_pack("{ss si so so so so so so}",
			 "verdict", verdict_names[fleet_verdict(fleet)],
			 "hosts", fleet->members->len,
			 "findings", all_findings_json(&fleet->diagnosis),
			 "culprits", members_json(fleet, STANDING_CULPRIT),
			 "victims", members_json(fleet, STANDING_VICTIM),
			 "unknown", members_json(fleet, STANDING_UNKNOWN),
			 "others", members_json(fleet, STANDING_OTHER),
			 "setups", setups_json(fleet));
}
