/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sets the results of one storm under stock, a long timeout and the module side by side. */
#ifndef CMSTORM_VERDICT_H
#define CMSTORM_VERDICT_H

#include <jansson.h>

#include "base/table.h"
#include "cm/timeouts.h"
#include "result/cause.h"

enum variant {
	VARIANT_STOCK,		/* every host stock */
	VARIANT_LONG_TIMEOUT,	/* every host stock, and the ranks ask for OFED_TIMEOUT_EXP */
	VARIANT_PATCHED,	/* the scenario as written */
	VARIANTS
};

/* Its name in JSON and CSV, and for people. */
const char *variant_key(enum variant variant);
const char *variant_label(enum variant variant);

/* How patched fares against stock. Connections count first, then time. */
enum verdict {
	VERDICT_BETTER,
	VERDICT_SAME,
	VERDICT_WORSE,
};

/* The connections of a result that were requested and not established. */
double result_lost(const json_t *result);

/* The reason for most of a storm's losses; it has no connections if none was lost. */
struct cause verdict_cause(const struct plan *plan, const struct topology *topology,
			   const struct outcome *outcome);

/* Appends a space and a sentence on a cause, unless it has no connections. */
void verdict_say_cause(GString *text, struct cause cause);

/* How @after fares against @before. Times within 5 % or 0.1 s of each other count as equal. */
enum verdict verdict_weigh(const json_t *before, const json_t *after);

/* The same for patched against stock, among a result for each variant. */
static inline enum verdict verdict_judge(json_t *const results[VARIANTS])
{
	return verdict_weigh(results[VARIANT_STOCK], results[VARIANT_PATCHED]);
}

/* Appends what a change did to connections, time and MADs. With @is_module, it is named so. */
void verdict_say_change(GString *text, const json_t *before, const json_t *after, bool is_module);

/* "better", "same" or "worse". */
const char *verdict_key(enum verdict verdict);

/**
 * verdict_text - say what the results mean
 * @results: one for each variant
 * @patched_hosts: how many hosts have the module in the last
 * @cause: the main reason for the losses of the last, from verdict_cause()
 *
 * Return: a paragraph, for g_free().
 */
char *verdict_text(json_t *const results[VARIANTS], unsigned int patched_hosts, struct cause cause);

/* A sentence on what one storm came to, for g_free(). */
char *verdict_summary(const json_t *result);

/**
 * verdict_table - the main figures of some results, a column each
 * @results: the results
 * @labels: their headings
 * @count: how many
 *
 * Return: the table, without the lesser rows that are zero throughout.
 */
struct table *verdict_table(json_t *const *results, const char *const *labels, unsigned int count);

#endif /* CMSTORM_VERDICT_H */
