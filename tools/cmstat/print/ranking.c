// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The listeners of a capture, by what they have cost their clients. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/numbers.h"
#include "base/table.h"
#include "print/print.h"

#define MOST_ROWS 10

/**
 * struct listener - the passive side of some connections
 * @address: as text
 * @name: its host's, or NULL
 * @requests: how many it got
 * @lost: how many of those did not come up
 * @slow: how many others have a cause
 * @waited_us: the sum of the durations of both
 * @signs: how often each sign occurs
 * @sign: the most frequent
 * @cause: what that points to
 */
struct listener {
	char address[CM_ADDRESS_TEXT];
	const char *name;
	uint64_t requests;
	uint64_t lost;
	uint64_t slow;
	double waited_us;
	GHashTable *signs;
	const char *sign;
	enum cause cause;
};

static void free_listener(void *data)
{
	struct listener *listener = data;

	g_hash_table_unref(listener->signs);
	g_free(listener);
}

/**
 * ranking_new - begin a ranking
 *
 * Return: a table of the listeners by their addresses, for g_hash_table_unref().
 */
GHashTable *ranking_new(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_listener);
}

static struct listener *find_listener(GHashTable *ranking, GHashTable *names,
				      const struct cm_address *address)
{
	char text[CM_ADDRESS_TEXT];
	struct listener *listener = g_hash_table_lookup(ranking, cm_address_text(address, text));

	if (listener)
		return listener;
	listener = g_new0(struct listener, 1);
	memcpy(listener->address, text, sizeof(text));
	listener->name = g_hash_table_lookup(names, text);
	listener->signs = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_insert(ranking, listener->address, listener);
	return listener;
}

static size_t count_of(const struct listener *listener, const char *sign)
{
	return sign ? GPOINTER_TO_SIZE(g_hash_table_lookup(listener->signs, sign)) : 0;
}

/**
 * ranking_add - charge a connection to its listener
 * @ranking: the ranking
 * @names: hosts' names by their addresses as text; it must outlive @ranking
 * @connection: the connection
 * @judgement: what became of it
 */
void ranking_add(GHashTable *ranking, GHashTable *names, const struct connection *connection,
		 const struct judgement *judgement)
{
	struct listener *listener = find_listener(ranking, names, &connection->key.passive);
	size_t count = count_of(listener, judgement->sign) + 1;

	listener->requests++;
	if (!judgement->sign || !strcmp(judgement->sign, "slow-rtu"))
		return;
	if (count > count_of(listener, listener->sign)) {
		listener->sign = judgement->sign;
		listener->cause = judgement->cause;
	}
	g_hash_table_insert(listener->signs, (char *)judgement->sign, GSIZE_TO_POINTER(count));
	if (outcome_is_loss(judgement->outcome))
		listener->lost++;
	else
		listener->slow++;
	listener->waited_us += (double)MAX(judgement->duration_us, 0);
}

static int by_cost(const void *a, const void *b)
{
	const struct listener *one = *(struct listener *const *)a, *other = *(struct listener *const *)b;

	return COMPARE(other->lost, one->lost) ?: COMPARE(other->waited_us, one->waited_us) ?:
	       strverscmp(one->address, other->address);
}

/* The listeners that have cost anything, worst first. */
static GPtrArray *list_troubled(GHashTable *ranking)
{
	g_autoptr(GList) all = g_hash_table_get_values(ranking);
	GPtrArray *troubled = g_ptr_array_new();

	for (const GList *each = all; each; each = each->next)
		if (((const struct listener *)each->data)->sign)
			g_ptr_array_add(troubled, each->data);
	g_ptr_array_sort(troubled, by_cost);
	return troubled;
}

static void add_row(struct table *table, const struct listener *listener)
{
	table_add(table, listener->name ? "%s (%s)" : "%s", listener->name ?: listener->address,
		  listener->address);
	table_add(table, "%s", listener->sign);
	table_add(table, "%s", figure_count((double)listener->requests).text);
	table_add(table, "%s", figure_count((double)listener->lost).text);
	table_add(table, "%s", figure_count((double)listener->slow).text);
	table_add(table, "%s", figure_seconds(listener->waited_us / G_USEC_PER_SEC).text);
}

/**
 * ranking_print - print the worst listeners, if any has cost anything
 * @ranking: the ranking
 */
void ranking_print(GHashTable *ranking)
{
	g_autoptr(GString) out = g_string_new("\n");
	g_autoptr(GPtrArray) troubled = list_troubled(ranking);
	const struct listener *worst;
	struct table *table;

	if (!troubled->len)
		return;
	table = table_new(6, 2);
	table_add_texts(table, "Listener", "Main cause", "Requests", "Lost", "Slow", "Waited in all", NULL);
	for (guint i = 0; i < MIN(troubled->len, MOST_ROWS); i++)
		add_row(table, troubled->pdata[i]);
	table_to_text(table, "", out);
	table_free(table);
	fputs(out->str, stdout);
	if (troubled->len > MOST_ROWS)
		printf("and %u more; --json has all\n", troubled->len - MOST_ROWS);
	worst = troubled->pdata[0];
	g_string_printf(out, "%s%s: ", causes[worst->cause].role == ROLE_VICTIM ? "Clients of " : "",
			worst->name ?: worst->address);
	cause_say(out, worst->cause);
	putchar('\n');
	cmstat_print_wrapped("", out->str);
}

/**
 * ranking_json - describe every listener that has cost anything
 * @ranking: the ranking
 *
 * Return: a new array, worst first.
 */
json_t *ranking_json(GHashTable *ranking)
{
	g_autoptr(GPtrArray) troubled = list_troubled(ranking);
	json_t *list = json_array();

	for (guint i = 0; i < troubled->len; i++) {
		const struct listener *one = troubled->pdata[i];

		json_array_append_new(list, json_pack("{ss ss? ss ss sI sI sI sf}", "address", one->address,
						      "hostname", one->name, "cause", one->sign,
						      "finding", causes[one->cause].id,
						      "requests", (json_int_t)one->requests,
						      "lost", (json_int_t)one->lost,
						      "slow", (json_int_t)one->slow,
						      "waited_s", one->waited_us / G_USEC_PER_SEC));
	}
	return list;
}
