/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Sets the results of one storm under stock, a long timeout and the module side by side. */
#ifndef CMSTORM_VERDICT_H
#define CMSTORM_VERDICT_H

#include "advice/storm/loss.h"
#include "base/table.h"
#include "model/result.h"
#include "model/timeouts.h"

enum variant {
	VARIANT_STOCK,		/* every host stock */
	VARIANT_LONG_TIMEOUT,	/* every host stock, and the ranks ask for OFED_TIMEOUT_EXP */
	VARIANT_PATCHED,	/* the scenario as written */
	VARIANTS
};

/* Their names in JSON and CSV, and for people. */
extern const char *const variant_keys[VARIANTS];
extern const char *const variant_labels[VARIANTS];

/* How patched fares against stock. Connections count first, then time. */
enum verdict {
	VERDICT_BETTER,
	VERDICT_SAME,
	VERDICT_WORSE,
};

/* Their names in JSON. */
extern const char *const verdict_keys[];

/* Appends a space and a sentence on a cause, unless it has no connections. */
void verdict_say_cause(GString *text, struct loss loss);

/*
 * How @after fares against @before, as a whole and in each service. Times within 5 % or 0.1 s of
 * each other count as equal.
 */
enum verdict verdict_weigh(const struct result *before, const struct result *after);

/* The same for patched against stock, among a result for each variant. */
static inline enum verdict verdict_judge(struct result *const results[VARIANTS])
{
	return verdict_weigh(results[VARIANT_STOCK], results[VARIANT_PATCHED]);
}

/* What to call a run beside stock's: "patched", a variant's name, or "the mix" of several. */
const char *verdict_label(const struct result *result);

/* Appends what a change did to connections, time and MADs. With @is_module, it is named so. */
void verdict_say_change(GString *text, const struct result *before, const struct result *after, bool is_module);

/**
 * verdict_text - say what the results mean
 * @results: one for each variant; that of the long timeout may be NULL
 * @patched_hosts: how many hosts have the module in the last
 * @loss: the main reason for the losses of the last, from loss_main()
 *
 * Return: a paragraph, for g_free().
 */
char *verdict_text(struct result *const results[VARIANTS], unsigned int patched_hosts, struct loss loss);

/* A sentence on what one storm came to, for g_free(). */
char *verdict_summary(const struct result *result);

/**
 * verdict_table - the main figures of some results, a column each
 * @results: the results
 * @labels: their headings
 * @count: how many
 *
 * Return: the table, without the lesser rows that are zero throughout.
 */
struct table *verdict_table(struct result *const *results, const char *const *labels, unsigned int count);

#endif /* CMSTORM_VERDICT_H */
