/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The table of causes. Its rows are in cause_defs.h. */
#ifndef ADVICE_CAUSE_H
#define ADVICE_CAUSE_H

#include <glib.h>

enum finding_weight {
	FINDING_NOTE,		/* worth knowing; the host may still be healthy */
	FINDING_UNKNOWN,	/* something could not be seen */
	FINDING_PROBLEM,
	FINDING_WEIGHTS
};

/* The host's part in connections that were slow or lost. */
enum finding_role {
	ROLE_NONE,
	ROLE_VICTIM,
	ROLE_UNCLEAR,	/* only a comparison with its peers can tell */
	ROLE_CULPRIT,
};

enum cause {
	CAUSE_NONE,
#define CAUSE(name, ...) CAUSE_##name,
#include "advice/cause_defs.h"
#undef CAUSE
	CAUSES
};

/**
 * struct cause_info - what is said of a cause, wherever it is found
 * @id: its name, which scripts rely on
 * @weight: what it does to a verdict, unless the evidence is weak
 * @role: whose fault it is, likewise
 * @summary: what is wrong, in one line
 * @fix: what to do, or NULL. A detector may add what holds for its host.
 */
struct cause_info {
	const char *id;
	enum finding_weight weight;
	enum finding_role role;
	const char *summary;
	const char *fix;
};

extern const struct cause_info causes[CAUSES];

/* Appends its summary, its ID and its fix, as sentences. */
void cause_say(GString *text, enum cause cause);

#endif
