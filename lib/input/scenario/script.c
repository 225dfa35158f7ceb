// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include "base/numbers.h"
#include "base/text.h"
#include "input/scenario/hostset.h"
#include "input/scenario/script.h"
#include "model/parameters.h"

#define MAX_EVENTS (1 << 20)
#define MAX_SWITCH_PORT 254

/* What follows "hosts" or "switch". Group 1 is the target, and group 2 the argument. */
#define TARGET_ALONE "^(.+)()$"
#define TARGET_SERVICE_FOR "^(.+?)(?=\\s+(?:service|for)\\s)(?:\\s+service\\s+\\S+)?\\s+for\\s+(.+)$"
#define TARGET_FOR_REUSING "^(.+?)\\s+for\\s+(.+?)(\\s+reusing\\s+ids)?$"
#define TARGET_PARAMETERS "^(.*?[^,\\s])\\s+([a-z].*)$"
#define SWITCH_AND_PORT "^\"?(.+?)\"?(?|\\s+port\\s+(\\S+)|())$"

static const struct verb {
	const char *name;
	const char *syntax;
	const char *usage;
	const char *help;
} verbs[] = {
	[STORM_STALL] = { "stall", TARGET_SERVICE_FOR, "hosts RANGE [service NAME] for DURATION",
		"the ranks take no request; a kernel listener blocks in its callback" },
	[STORM_CRASH] = { "crash", TARGET_ALONE, "hosts RANGE",
		"nothing goes in or out, for good" },
	[STORM_REBOOT] = { "reboot", TARGET_FOR_REUSING, "hosts RANGE for DURATION [reusing ids]",
		"a crash for that long; then the ranks connect again, with new or the same CM IDs" },
	[STORM_DISCONNECT] = { "disconnect", TARGET_ALONE, "hosts RANGE",
		"a DREQ on each of the host's established connections" },
	[STORM_ABORT] = { "abort", TARGET_ALONE, "hosts RANGE",
		"the ranks exit, and destroy every CM ID in whatever state" },
	[STORM_UNLOAD] = { "unload", TARGET_ALONE, "hosts RANGE",
		"an abort, after which ib_cm is unloaded" },
	[STORM_UNPLUG] = { "unplug", TARGET_ALONE, "hosts RANGE",
		"the HCA is removed under the ranks" },
	[STORM_SET] = { "set", TARGET_PARAMETERS, "hosts RANGE NAME=VALUE...",
		"writes module parameters, as through /sys" },
	[STORM_UNLINK] = { "unlink", TARGET_ALONE, "hosts RANGE | switch NAME [port N]",
		"pulls the cables, and OpenSM reroutes" },
	[STORM_RELINK] = { "relink", TARGET_ALONE, "hosts RANGE | switch NAME [port N]",
		"plugs them in again, and OpenSM reroutes" },
};

/* A line, understood. It has either @hosts or @switch_name. */
struct step {
	enum storm_action action;
	long long duration_ns;
	bool reuses_ids;
	const char *hosts;
	const char *service;
	const char *switch_name;
	unsigned int port;
	unsigned int service_number;
	char **parameters;
	unsigned int named;
};

static bool moves_cables(enum storm_action action)
{
	return action == STORM_UNLINK || action == STORM_RELINK;
}

/* The whole match and then each group, or NULL. */
static char **match(const char *pattern, const char *text)
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) info = NULL;

	return g_regex_match(regex, text, 0, &info) ? g_match_info_fetch_all(info) : NULL;
}

static bool read_time(const char *key, long long *at_ns, GError **error)
{
	g_auto(GStrv) parts = match("^at\\s+(.+)$", key);

	if (!parts)
		return error_refuse(error, "unknown key \"%s\"; a script line starts as \"at 10s\"",
				    key);
	return value_duration(parts[1], at_ns, error);
}

char *script_normalize_time(const char *key, GError **error)
{
	long long at_ns = 0;

	if (!read_time(key, &at_ns, error))
		return NULL;
	return g_strdup_printf("at %lld.%09llds", at_ns / NS_PER_S, at_ns % NS_PER_S);
}

static bool read_verb(const char *word, struct step *step, GError **error)
{
	const char *names[G_N_ELEMENTS(verbs) + 1] = {};
	int action;

	for (unsigned int i = 0; i < G_N_ELEMENTS(verbs); i++)
		names[i] = verbs[i].name;
	action = value_find_word(word, names);
	if (action < 0)
		return value_unknown(error, "action", word, names);
	step->action = action;
	return true;
}

static bool read_parameters(const char *text, struct step *step, GError **error)
{
	const size_t room = sizeof(((struct storm_event *)NULL)->text);

	step->parameters = parameters_parse(text, error);
	if (!step->parameters)
		return false;
	for (unsigned int i = 0; step->parameters[i]; i++)
		if (strlen(step->parameters[i]) >= room)
			return error_refuse(error, "\"%s\" is too long", step->parameters[i]);
	return step->parameters[0] || error_refuse(error, "\"%s\" sets no parameter", text);
}

static bool read_step(const char *text, struct step *step, GError **error)
{
	g_autofree char *word = g_strndup(text, strcspn(text, " \t"));
	g_auto(GStrv) head = match("^\\S+\\s+(hosts?|switch)\\s+(.+)$", text);
	bool on_switch = head && g_ascii_tolower(head[1][0]) == 's';
	g_auto(GStrv) tail = NULL;

	if (!read_verb(word, step, error))
		return false;
	if (head && (!on_switch || moves_cables(step->action)))
		tail = match(on_switch ? SWITCH_AND_PORT : verbs[step->action].syntax, head[2]);
	if (!tail)
		return error_refuse(error, "\"%s\" is not of the form \"%s %s\"", text,
				    verbs[step->action].name, verbs[step->action].usage);

	if (on_switch) {
		step->switch_name = intern(tail[1]);
		return !*tail[2] || value_number(tail[2], 1, MAX_SWITCH_PORT, &step->port, error);
	}
	step->hosts = hostset_normalize(tail[1], &step->named, error);
	if (!step->hosts)
		return false;
	if (step->action == STORM_SET)
		return read_parameters(tail[2], step, error);
	if (step->action == STORM_STALL) {
		g_auto(GStrv) named = match("^\\s+service\\s+(\\S+)", head[2] + strlen(tail[1]));

		step->service = named ? intern(named[1]) : NULL;
	}
	step->reuses_ids = tail[3];
	return !*tail[2] || value_duration(tail[2], &step->duration_ns, error);
}

bool script_check(const char *action, unsigned int *named, GError **error)
{
	struct step step = { .named = *named };
	bool good = read_step(action, &step, error);

	*named = step.named;
	g_strfreev(step.parameters);
	return good;
}

/* The hosts or cables that a step acts on. */
static GArray *list_targets(const struct step *step, const struct topology *topology,
			    const struct plan *plan, GError **error)
{
	GArray *targets;

	if (step->switch_name)
		return topology_switch_cables(topology, step->switch_name, step->port, error);
	/* One draw for the whole script, so that "relink hosts 5%" undoes "unlink hosts 5%". */
	targets = hostset_list(step->hosts, STORM_PPM, topology, plan, CHANCE_SCRIPT_HOSTS, 0, error);
	for (unsigned int i = 0; targets && moves_cables(step->action) && i < targets->len; i++) {
		unsigned int *target = &g_array_index(targets, unsigned int, i);

		*target = topology_host_cable(topology, *target);
	}
	return targets;
}

/* Returns how many of the targets ignore the step. */
static unsigned int add_events(GArray *events, const struct step *step, long long at_ns,
			       const GArray *targets, const struct plan *plan)
{
	unsigned int ignored = 0;

	for (unsigned int i = 0; i < targets->len; i++) {
		struct storm_event event = {
			.at_ns = at_ns,
			.duration_ns = step->duration_ns,
			.action = step->action,
			.host = g_array_index(targets, unsigned int, i),
			.service = step->service_number,
		};

		if (step->reuses_ids)
			g_strlcpy(event.text, "reusing ids", sizeof(event.text));
		if (!step->parameters) {
			g_array_append_val(events, event);
		} else if (plan->hosts[event.host].module != STORM_PATCHED) {
			ignored++;
		} else {
			for (char **parameter = step->parameters; *parameter; parameter++) {
				g_strlcpy(event.text, *parameter, sizeof(event.text));
				g_array_append_val(events, event);
			}
		}
	}
	return ignored;
}

static bool find_service(const struct scenario *scenario, struct step *step, GError **error)
{
	if (step->service)
		step->service_number = scenario_find_service(scenario, step->service, error);
	return !step->service || step->service_number;
}

static bool plan_line(const struct scenario *scenario, const struct entry *line,
		      const struct topology *topology, const struct plan *plan, GArray *events,
		      GPtrArray *notes, GError **error)
{
	g_autoptr(GArray) targets = NULL;
	struct step step = {};
	long long at_ns = 0;

	if (read_time(line->name, &at_ns, error) && read_step(line->value, &step, error) &&
	    find_service(scenario, &step, error))
		targets = list_targets(&step, topology, plan, error);
	if (targets && add_events(events, &step, at_ns, targets, plan))
		g_ptr_array_add(notes, g_strdup_printf("%s: set is ignored on a stock host%s", line->origin,
						       plan->n_variants ? ", and on a variant" : ""));
	g_strfreev(step.parameters);
	if (targets && events->len > MAX_EVENTS)
		return error_refuse(error, "the script passes the limit of %d events", MAX_EVENTS);
	return targets;
}

bool script_plan(const struct scenario *scenario, const struct topology *topology, struct plan *plan,
		 GPtrArray *notes, GError **error)
{
	const struct section *script = section_at(scenario, SECTION_SCRIPT);
	g_autoptr(GArray) events = g_array_new(false, false, sizeof(struct storm_event));
	unsigned int draws = 0;

	for (unsigned int i = 0; i < script->entries->len; i++)
		if (strchr(entry_at(script, i)->value, '%') && ++draws > HOSTSET_MAX_DRAWS)
			return error_refuse(error, "%s: more than %d lines take a share of the hosts",
					    entry_at(script, i)->origin, HOSTSET_MAX_DRAWS);
	for (unsigned int i = 0; i < script->entries->len; i++) {
		if (!plan_line(scenario, entry_at(script, i), topology, plan, events, notes, error)) {
			g_prefix_error(error, "%s: ", entry_at(script, i)->origin);
			return false;
		}
	}
	G_STATIC_ASSERT(!offsetof(struct storm_event, at_ns));
	g_array_sort(events, by_int64);
	plan->n_events = events->len;
	plan->events = g_array_steal(events, NULL);
	return true;
}

void script_print_help(FILE *out)
{
	for (unsigned int i = 0; i < G_N_ELEMENTS(verbs); i++)
		fprintf(out, "  at TIME = %s %s\n      %s\n", verbs[i].name, verbs[i].usage,
			verbs[i].help);
}
