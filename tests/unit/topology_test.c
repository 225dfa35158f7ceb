// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Generated fat trees, and dumps in the forms and states in which people keep them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "base/error.h"
#include "topology/dump.h"

#define LAB_OUTLINE                                                                              \
	"14 links; MF0;leaf-a:SX6036/U1; rack 2 # top, size=1 'new'; spine; node1 HCA-1 0:1; "   \
	"node2 HCA-1 0:2; node9 <b>&amp; $(date) %s - one of the longest names there are 1:2; " \
	"node10 HCA-1 0:3; unnamed ConnectX 1:4; unnamed ConnectX 1:3"

#define PAIR "Switch 4 \"s\"\n[1] \"a\"[1]\n[2] \"b\"[1]\nCa 1 \"a\"\n[1] \"s\"[1]\n"
#define PAIR_END "Ca 1 \"b\"\n[1] \"s\"[2]\n"

static const char *const lab_files[] = { "tests/dumps/lab.net", "tests/dumps/lab.ibnetdiscover",
					 "tests/dumps/lab.grouped", "tests/dumps/lab.ports" };

static char *contents_of(const char *path)
{
	char *contents;

	assert_true(g_file_get_contents(path, &contents, NULL, NULL));
	return contents;
}

/* The links, the switches and where each host is plugged in; or else the error. */
static char *outline(const char *bytes, size_t size)
{
	struct text *text = text_decode("f", bytes, size, NULL);
	g_autoptr(GError) error = NULL;
	struct topology *topology = dump_parse(text, &error);
	GString *out;

	text_free(text);
	if (!topology) {
		assert_int_equal(error->code, STORM_EXIT_INPUT);
		return g_strdup(error->message);
	}
	out = g_string_new(NULL);
	g_string_printf(out, "%u links", topology->cables->len);
	for (unsigned int i = 0; i < topology_switches(topology); i++)
		g_string_append_printf(out, "; %s", topology_node(topology, i)->description);
	for (unsigned int i = 0; i < topology_hosts(topology); i++) {
		const struct port *own = host_port(topology_host(topology, i));
		int leaf = own->peer->type == NODE_SWITCH ? (int)own->peer->index : -1;

		g_string_append_printf(out, "; %s %d:%u", topology_host_name(topology, i), leaf,
				       own->peer_port);
	}
	topology_free(topology);
	return g_string_free(out, false);
}

static void check(const char *dump, const char *expected)
{
	g_autofree char *got = outline(dump, strlen(dump));

	assert_string_equal(got, expected);
}

static void fat_trees_fit_their_hosts(void **state G_GNUC_UNUSED)
{
	static const unsigned int cases[][3] = {
		{ 1, 1, 1 },	      { 36, 1, 36 },	      { 37, 5, 91 },
		{ 648, 54, 1296 },    { 649, 129, 2323 },     { 11664, 1620, 34992 },
		{ 11665, 1600, 35665 }, { 45000, 3840, 135112 },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct topology *topology = topology_fat_tree(cases[i][0], NULL);
		g_autofree unsigned int *parts = topology_parts(topology, NULL);

		assert_int_equal(topology_hosts(topology), cases[i][0]);
		assert_int_equal(topology_switches(topology), cases[i][1]);
		assert_int_equal(topology->cables->len, cases[i][2]);
		for (unsigned int node = 0; node < cases[i][0] + cases[i][1]; node++)
			assert_int_equal(parts[node], 0);
		topology_free(topology);
	}
}

static void a_tree_past_the_lids_is_refused(void **state G_GNUC_UNUSED)
{
	g_autoptr(GError) error = NULL;

	assert_null(topology_fat_tree(G_MAXUINT, NULL));
	assert_null(topology_fat_tree(46000, &error));
	assert_string_equal(error->message,
			    "46000 hosts and their 3904 switches need 49904 LIDs, but a subnet has 49151");
}

static void every_form_reads_alike(void **state G_GNUC_UNUSED)
{
	static const char *const edits[][2] = {
		{ "^", "" },
		{ "\n", "\r\n" },
		{ "\t", "    " },
		{ "[ \t]+", " " },
		{ "^", "  " },
		{ "\n\n", "\n" },
		{ "\n", "\n\n" },
		{ "\"\\[(\\d)\\]", "\"[\\1][ext 1\\1]" },
		{ "^\\[(\\d)\\]", "[\\1][ext 2\\1]" },
		{ "\"([^\"\n]*)\"", "\u201c\\1\u201d" },
		{ "' - '", "\u2019 \u2013 \u2018" },
		{ "^(Switch|Ca|Hca|SW|CA)", "\\L\\1" },
		{ "\\A", "\033[1m[root@node1 ~]#\033[0m ibnetdiscover\n[1] 4711\n" },
		{ "\\z", "[1]+  Done  sleep 1\nSwitch 3 is in rack 2\nroot@node1:~$ " },
		{ "^\\[7\\]", "ibwarn: [81] mad_rpc: _do_madrpc failed; dport (DR path 0,1)\n[7]" },
	};

	for (size_t file = 0; file < G_N_ELEMENTS(lab_files); file++) {
		g_autofree char *dump = contents_of(lab_files[file]);

		for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
			g_autoptr(GRegex)
				regex = g_regex_new(edits[i][0], G_REGEX_MULTILINE, 0, NULL);
			g_autofree char *edited =
				g_regex_replace(regex, dump, -1, 0, edits[i][1], 0, NULL);

			check(edited, LAB_OUTLINE);
		}
	}
}

/* What is left can be a whole fabric in itself: a switch with its first host. */
static void check_damaged(const char *bytes, size_t size)
{
	g_autofree char *got = outline(bytes, size);

	if (strcmp(got, LAB_OUTLINE) && !g_str_has_prefix(got, "1 links") &&
	    !g_str_has_prefix(got, "f: lists no ") &&
	    !(g_str_has_prefix(got, "f:") && g_ascii_isdigit(got[2])))
		fail_msg("read as \"%s\":\n%.*s", got, (int)size, bytes);
}

static void a_cut_is_never_misread(void **state G_GNUC_UNUSED)
{
	for (size_t file = 0; file < G_N_ELEMENTS(lab_files); file++) {
		g_autofree char *dump = contents_of(lab_files[file]);
		size_t size = strlen(dump);

		for (size_t cut = 0; cut < size; cut++) {
			check_damaged(dump, cut);
			check_damaged(dump + cut, size - cut);
		}
	}
}

static void odd_records_are_read(void **state G_GNUC_UNUSED)
{
	check("Ca 1 \"a\"\n[1] \"b\"\nHca 2 \"b\" # a remark\n[1] \"a\" [1] w=4\n",
	      "1 links; a -1:1; b -1:1");
	check(PAIR "Ca 1 \"b\" # \" 19\" rack\t\007\" (scp)\n[1] \"s\"[2]\n",
	      "2 links; s; 19\" rack 0:2; a 0:1");
	check("Switch 1 \"S-0002c90300001000\" # ISR9024 Voltaire base port 0 lid 6 lmc 0\n"
	      "[1] \"a\"[1]\nCa 1 \"a\"\n[1] \"S-0002c90300001000\"[1]\n",
	      "1 links; ISR9024 Voltaire; a 0:1");
	check(PAIR PAIR_END "Ca 2 \"spare\"\n", "2 links; s; a 0:1; b 0:2");
	check("Switch 1 \"n010\"\nSwitch 1 \"n9\"\n[1] \"a\"[1]\nSwitch 1 \"n100000000000000000000\"\n"
	      "Ca 1 \"a\"\n[1] \"n9\"[1]\n",
	      "1 links; n9; n010; n100000000000000000000; a 0:1");
}

static void bad_dumps_are_named_by_line(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "ibwarn: no port\n", "f: lists no switch or adapter" },
		{ PAIR, "f:3: this cable leads to \"b\", which the dump does not list" },
		{ PAIR "Ca 1 \"b\"\n", "f:3: this cable leads to port 1 of \"b\" (line 6)" },
		{ PAIR "Ca 1 \"b\"\n[1] \"s", "f:7: the dump is cut off in this line" },
		{ PAIR "Ca 1 \"b\" # \"Aggreg\nation Node\"\n", "f:6: this line is cut off" },
		{ "[1] \"s\"[1]\n" PAIR PAIR_END, "f:1: this port belongs to no Switch or Ca" },
		{ PAIR PAIR_END PAIR, "f:8: \"s\" is already on line 1" },
		{ PAIR PAIR_END "[1] \"s\"[2]\n", "f:8: port 1 of \"b\" is already on line 7" },
		{ PAIR PAIR_END "[2] \"s\"[3]\n", "f:8: \"b\" (line 6) has ports 1 to 1" },
		{ PAIR "Ca 1 \"b\"\n[1] \"s\"[1]\n",
		  "f:3: this cable leads to port 1 of \"b\", but line 7 has another cable" },
		{ "Switch 255 \"s\"\n", "f:1: a node has 1 to 254 ports, not 255" },
		{ PAIR PAIR_END "Ca 1 \"c\"\n[1] \"d\"\nCa 1 \"d\"\n[1] \"c\"\n",
		  "f:9: no cables lead from \"c\" to \"a\" (line 5)" },
		{ PAIR PAIR_END "SW 1 1 0x1 4x SDR 's'\n",
		  "f:8: this is from \"ibnetdiscover -p\"" },
		{ "SW 1 1 0x1 4x SDR 's'\nCA 2 2 0x1 4x SDR 'a'\n", "f:2: line 1 gives this GUID" },
		{ "include \"pod.net\"\n", "f:1: ibsim's include, module and alias lines" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		g_autofree char *got = outline(cases[i][0], strlen(cases[i][0]));

		if (!g_str_has_prefix(got, cases[i][1]))
			fail_msg("expected \"%s\", got \"%s\"", cases[i][1], got);
	}
}

static void switches_are_found_by_any_name(void **state G_GNUC_UNUSED)
{
	static const char *const names[] = { "0", "0x20000000000A000", "S-020000000000a000",
					     "020000000000a000", "MF0;leaf-a:SX6036/U1", "Leaf-A" };
	struct topology *lab = topology_read(lab_files[1], NULL);
	g_autoptr(GArray) spine = topology_switch_cables(lab, "spine", 0, NULL);
	g_autoptr(GError) no_switch = NULL;
	g_autoptr(GError) no_cable = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autoptr(GArray) cables = topology_switch_cables(lab, names[i], 3, NULL);

		assert_int_equal(cables->len, 1);
		assert_int_equal(g_array_index(cables, unsigned int, 0),
				 topology_host_cable(lab, 3));
	}
	/* One of its cables has both ends there. */
	assert_int_equal(spine->len, 5);
	assert_null(topology_switch_cables(lab, "3", 0, &no_switch));
	assert_true(
		g_str_has_prefix(no_switch->message, "no switch \"3\"; give a number from 0 to 2"));
	assert_null(topology_switch_cables(lab, "spine", 7, &no_cable));
	assert_string_equal(no_cable->message, "switch 2 (\"spine\") has no cable on port 7");
	topology_free(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fat_trees_fit_their_hosts),
		cmocka_unit_test(a_tree_past_the_lids_is_refused),
		cmocka_unit_test(every_form_reads_alike),
		cmocka_unit_test(a_cut_is_never_misread),
		cmocka_unit_test(odd_records_are_read),
		cmocka_unit_test(bad_dumps_are_named_by_line),
		cmocka_unit_test(switches_are_found_by_any_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
