// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Runs each fabric twice at once, one for each carriage, on the real ibsim and
 * OpenSM. Whatever is done to the cables, both must deliver the same.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "engine/fabric/fabric.h"
#include "topology/dump.h"

#define MAD_SIZE 256
#define CARRIAGES 2

/* Three leaves with hosts 0-17, 18-35 and 36-37, under two spines. */
#define TREE_HOSTS 38

static struct topology *topology;
static struct fabric *fabrics[CARRIAGES];
static unsigned int n_hosts;

#define must(call)                                    \
	do {                                          \
		GError *error = NULL;                 \
		if (!(call))                          \
			fail_msg("%s", error->message); \
	} while (0)

static void start(struct topology *cabling, const char *routing)
{
	topology = cabling;
	n_hosts = topology_hosts(topology);
	for (int i = 0; i < CARRIAGES; i++)
		must(fabrics[i] = fabric_start(topology, routing, i, &error));
	for (unsigned int host = 0; host < n_hosts; host++)
		assert_int_equal(fabric_host_lid(fabrics[0], host),
				 fabric_host_lid(fabrics[1], host));
}

static void start_net(const char *net)
{
	struct text *text = text_decode("net", net, strlen(net), NULL);
	struct topology *cabling;

	must(cabling = dump_parse(text, &error));
	text_free(text);
	start(cabling, "minhop");
}

static int stop(void **state G_GNUC_UNUSED)
{
	for (int i = 0; i < CARRIAGES; i++)
		g_clear_pointer(&fabrics[i], fabric_stop);
	g_clear_pointer(&topology, topology_free);
	return 0;
}

/* The header of a REQ, then bytes that differ from one MAD to the next. */
static void fill(uint8_t *mad, unsigned int seed)
{
	for (unsigned int i = 0; i < MAD_SIZE; i++)
		mad[i] = seed * 31 + (seed >> 8) + i;
	memcpy(mad, "\1\7\2\3", 4);
	memcpy(mad + 16, "\0\x10", 2);
}

/* Sends from every host to every host; returns for each pair whether the MAD arrived. */
static bool *send_all(struct fabric *fabric)
{
	unsigned int count = n_hosts * n_hosts;
	g_autofree struct fabric_packet *packets = g_new0(struct fabric_packet, count);
	g_autofree uint8_t *mads = g_malloc_n(count, MAD_SIZE);
	bool *arrived = g_new(bool, count);
	uint8_t sent[MAD_SIZE];

	for (size_t i = 0; i < count; i++) {
		packets[i].from = i / n_hosts;
		packets[i].dlid = fabric_host_lid(fabric, i % n_hosts);
		packets[i].mad = mads + i * MAD_SIZE;
		fill(packets[i].mad, i);
	}
	must(fabric_carry(fabric, packets, count, &error));
	for (unsigned int i = 0; i < count; i++) {
		arrived[i] = packets[i].to >= 0;
		assert_int_equal(packets[i].to, arrived[i] ? (int)(i % n_hosts) : -1);
		fill(sent, i);
		assert_memory_equal(packets[i].mad, sent, MAD_SIZE);
	}
	return arrived;
}

/* The ordered pairs of hosts between which MADs are lost, on which the carriages must agree. */
static unsigned int lost_pairs(void)
{
	g_autofree bool *through_ibsim = send_all(fabrics[FABRIC_IBSIM]);
	g_autofree bool *by_tables = send_all(fabrics[FABRIC_TABLES]);
	unsigned int lost = 0;

	for (unsigned int i = 0; i < n_hosts * n_hosts; i++) {
		if (through_ibsim[i] != by_tables[i])
			fail_msg("from host %u to %u, only %s delivers", i / n_hosts, i % n_hosts,
				 by_tables[i] ? "tables" : "ibsim");
		lost += !by_tables[i];
	}
	return lost;
}

static bool has_path(unsigned int from, unsigned int to)
{
	struct storm_path paths[CARRIAGES];

	for (int i = 0; i < CARRIAGES; i++)
		must(fabric_query_path(fabrics[i], from, to, &paths[i], &error));
	/* Some engines spread paths over the SLs, and two runs of OpenSM need not agree. */
	if (strcmp(fabric_routing_used(fabrics[0]), "minhop") != 0)
		paths[1].sl = paths[0].sl;
	assert_memory_equal(&paths[0], &paths[1], sizeof(paths[0]));
	return paths[0].found;
}

static void set_cables(const unsigned int *cables, unsigned int count, bool up)
{
	for (int i = 0; i < CARRIAGES; i++)
		must(fabric_set_cables(fabrics[i], cables, count, up, &error));
}

static void set_host(unsigned int host, bool up)
{
	unsigned int cable = topology_host_cable(topology, host);

	set_cables(&cable, 1, up);
}

static void set_switch(const char *name, unsigned int port, bool up)
{
	g_autoptr(GArray) cables = topology_switch_cables(topology, name, port, NULL);

	set_cables((unsigned int *)cables->data, cables->len, up);
}

static void paths_and_lids_come_from_opensm(void **state G_GNUC_UNUSED)
{
	static const uint16_t nobody[] = { 0, 1, 0x3000, 0xc000, 0xffff };
	const struct node *host;
	struct storm_path path;
	uint8_t mad[MAD_SIZE];

	start(topology_read("tests/dumps/lab.ibnetdiscover", NULL), "minhop");
	assert_int_equal(lost_pairs(), 0);
	host = topology_host(topology, 3);
	assert_int_equal(host->guid, 0x200000000003000);
	assert_int_equal(host_port(host)->guid, 0x200000000003002);
	must(fabric_query_path(fabrics[0], 3, 2, &path, &error));
	assert_true(path.found);
	assert_int_equal(path.packet_life, 18);
	assert_int_equal(path.mtu, 4);
	assert_int_equal(path.rate, 3);
	fill(mad, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(nobody) * CARRIAGES; i++) {
		struct fabric_packet packet = { .dlid = nobody[i / CARRIAGES], .mad = mad };

		must(fabric_carry(fabrics[i % CARRIAGES], &packet, 1, &error));
		assert_int_equal(packet.to, -1);
	}
	/* Host 1's other port has a cable too, but is not the one that it uses. */
	set_host(1, false);
	assert_int_equal(lost_pairs(), 2 * 5);
}

/* The first routes cross at least one of the spines, so only new ones can survive both tries. */
static void opensm_routes_round_a_lost_spine(void **state G_GNUC_UNUSED)
{
	start(topology_fat_tree(TREE_HOSTS, NULL), "ftree");
	assert_int_equal(lost_pairs(), 0);
	set_switch("spine0", 0, false);
	assert_int_equal(lost_pairs(), 0);
	set_switch("spine0", 0, true);
	set_switch("spine1", 0, false);
	assert_int_equal(lost_pairs(), 0);
	set_switch("spine1", 0, true);
	assert_string_equal(fabric_routing_used(fabrics[0]), "ftree");
	set_switch("spine1", 1, false);
	assert_string_equal(fabric_routing_used(fabrics[0]), "minhop");
	assert_int_equal(lost_pairs(), 0);
}

static void a_pulled_host_alone_is_cut_off(void **state G_GNUC_UNUSED)
{
	start(topology_fat_tree(4, NULL), "ftree");
	set_host(0, false);
	set_host(0, false);
	assert_int_equal(lost_pairs(), 2 * 3);
	assert_false(has_path(0, 1));
	assert_false(has_path(1, 0));
	assert_true(has_path(1, 2));
	set_switch("leaf0", 0, false);
	assert_int_equal(lost_pairs(), 4 * 3);
	set_switch("leaf0", 0, true);
	assert_int_equal(lost_pairs(), 0);
	assert_true(has_path(1, 0));
}

static void opensm_moves_when_its_switch_is_lost(void **state G_GNUC_UNUSED)
{
	start(topology_fat_tree(TREE_HOSTS, NULL), "ftree");
	set_switch("leaf0", 0, false);
	set_switch("spine0", 0, false);
	assert_int_equal(lost_pairs(), TREE_HOSTS * (TREE_HOSTS - 1) - 20 * 19);
	assert_true(has_path(18, 37));
	assert_false(has_path(18, 0));
	/* Nobody is there to bring these two ports up. */
	set_host(0, true);
	set_host(1, true);
	assert_int_equal(lost_pairs(), TREE_HOSTS * (TREE_HOSTS - 1) - 20 * 19);
	set_switch("leaf0", 0, true);
	assert_int_equal(lost_pairs(), 0);
	assert_true(has_path(18, 0));
}

static void a_part_without_opensm_keeps_its_routes(void **state G_GNUC_UNUSED)
{
	start(topology_read("tests/dumps/lab.net", NULL), "minhop");
	set_switch("spine", 0, false);
	assert_int_equal(lost_pairs(), 2 * 3 * 3);
}

static void random_cables_never_part_the_carriages(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	unsigned int links, lost = 0;

	start(topology_read("tests/dumps/lab.ports", NULL), "ftree");
	links = topology->cables->len;
	for (int i = 0; i < 60; i++) {
		unsigned int cable = g_rand_int_range(random, 0, links);

		set_cables(&cable, 1, g_rand_boolean(random));
		lost += lost_pairs();
	}
	assert_int_not_equal(lost, 0);
	for (unsigned int cable = 0; cable < links; cable++)
		set_cables(&cable, 1, true);
	assert_int_equal(lost_pairs(), 0);
}

static void two_hosts_need_no_switch(void **state G_GNUC_UNUSED)
{
	start_net("Ca 2 \"a\"\n[2] \"b\"[1]\nCa 1 \"b\"\n[1] \"a\"[2]\n");
	assert_int_equal(lost_pairs(), 0);
	assert_true(has_path(1, 0));
	set_host(1, false);
	assert_int_equal(lost_pairs(), 2);
	assert_false(has_path(1, 0));
	set_host(1, true);
	assert_int_equal(lost_pairs(), 0);
}

static void a_loopback_plug_does_no_harm(void **state G_GNUC_UNUSED)
{
	start_net("Switch 254 \"s\"\n[1] \"a\"\n[3] \"s\"[3]\n[254] \"b\"\n"
		  "Ca 1 \"a\"\n[1] \"s\"[1]\nCa 1 \"b\"\n[1] \"s\"[254]\nCa 1 \"spare\"\n");
	set_switch("s", 3, false);
	set_switch("s", 3, true);
	assert_int_equal(lost_pairs(), 0);
}

static void both_stop_after_sixteen_switches(void **state G_GNUC_UNUSED)
{
	g_autoptr(GString) net = g_string_new(NULL);

	for (int i = 0; i < 17; i++) {
		g_string_append_printf(net, "Ca 1 \"h%d\"\n[1] \"s%d\"[1]\n", i, i);
		g_string_append_printf(net, "Switch 3 \"s%d\"\n[1] \"h%d\"[1]\n", i, i);
		if (i > 0)
			g_string_append_printf(net, "[2] \"s%d\"[3]\n", i - 1);
		if (i < 16)
			g_string_append_printf(net, "[3] \"s%d\"[2]\n", i + 1);
	}
	start_net(net->str);
	assert_int_equal(lost_pairs(), 2);
}

static void every_engine_routes(void **state)
{
	for (const char *const *engine = fabric_routing_engines; *engine; engine++) {
		start(topology_fat_tree(TREE_HOSTS, NULL), *engine);
		assert_string_equal(fabric_routing_used(fabrics[0]), *engine);
		assert_int_equal(lost_pairs(), 0);
		set_switch("spine0", 0, false);
		set_host(0, false);
		assert_int_equal(lost_pairs(), 2 * (TREE_HOSTS - 1));
		assert_true(has_path(1, TREE_HOSTS - 1));
		stop(state);
	}
}

/* Host 0's path to itself differs from the others. */
static void recalled_paths_are_the_live_ones(void **state G_GNUC_UNUSED)
{
	g_setenv("XDG_CACHE_HOME", "/dev/null", true);
	topology = topology_fat_tree(TREE_HOSTS, NULL);
	must(fabrics[0] = fabric_start(topology, "minhop", FABRIC_TABLES, &error));
	must(fabrics[1] = fabric_recall(topology, "minhop", &error));
	assert_true(has_path(0, 0));
	assert_true(has_path(1, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(paths_and_lids_come_from_opensm, stop),
		cmocka_unit_test_teardown(opensm_routes_round_a_lost_spine, stop),
		cmocka_unit_test_teardown(a_pulled_host_alone_is_cut_off, stop),
		cmocka_unit_test_teardown(opensm_moves_when_its_switch_is_lost, stop),
		cmocka_unit_test_teardown(a_part_without_opensm_keeps_its_routes, stop),
		cmocka_unit_test_teardown(random_cables_never_part_the_carriages, stop),
		cmocka_unit_test_teardown(two_hosts_need_no_switch, stop),
		cmocka_unit_test_teardown(a_loopback_plug_does_no_harm, stop),
		cmocka_unit_test_teardown(both_stop_after_sixteen_switches, stop),
		cmocka_unit_test_teardown(every_engine_routes, stop),
		cmocka_unit_test_teardown(recalled_paths_are_the_live_ones, stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
