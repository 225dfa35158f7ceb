// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Looks up a scenario's sections and their entries. */
#include <string.h>

#include "input/scenario/section.h"

struct entry *section_find(const struct section *section, const char *name)
{
	for (unsigned int i = 0; i < section->entries->len; i++)
		if (!strcmp(entry_at(section, i)->name, name))
			return entry_at(section, i);
	return NULL;
}

void section_apply(const struct section *section, void *settings)
{
	for (unsigned int i = 0; i < section->entries->len; i++)
		key_parse(entry_at(section, i)->key, entry_at(section, i)->value, settings, NULL);
}

const struct section *scenario_service(const struct scenario *scenario, unsigned int number)
{
	for (unsigned int i = SECTION_KINDS; i < scenario->sections->len; i++)
		if (section_at(scenario, i)->kind == SECTION_SERVICE && !--number)
			return section_at(scenario, i);
	return NULL;
}

unsigned int scenario_find_service(const struct scenario *scenario, const char *name,
				   GError **error)
{
	const char *names[STORM_MAX_SERVICES + 1] = {};
	const struct section *service;

	for (unsigned int i = 0; (service = scenario_service(scenario, i + 1)); i++) {
		if (!g_ascii_strcasecmp(service->label, name))
			return i + 1;
		names[i] = service->label;
	}
	if (*names)
		return value_unknown(error, "service", name, names);
	return error_refuse(error, "there is no [service %s]", name);
}
