// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <rdma/iba_time.h>
#include <string.h>

#include "base/hostlist.h"
#include "input/scenario/hostset.h"
#include "input/scenario/keys.h"
#include "input/scenario/pattern.h"
#include "model/parameters.h"
#include "topology/routing.h"

#define FIELD(type, field) .offset = offsetof(type, field), sizeof(((type *)NULL)->field)
#define FABRIC(name, field) .section = SECTION_FABRIC, name, FIELD(struct settings, field)
#define JOB(name, field) .section = SECTION_JOB, name, FIELD(struct settings, field)
#define HOSTS(name, field) .section = SECTION_HOSTS, name, FIELD(struct host_settings, field)
#define SERVICE(name, field) .section = SECTION_SERVICE, name, FIELD(struct service_settings, field)
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define AS_IN(section) .real = KEY_HONOURED, .help = "as in [" section "], which gives its default"

const char *const section_names[] = {
	"fabric", "job", "hosts", "service", "script", "expect", NULL
};

static const char *const listeners[] = { "kernel", "deferred", "user", NULL };

/* A KEY_WORD's default is its first word. */
static const struct key keys[] = {
	{ FABRIC("topology", topology), KEY_PATH, "fat-tree", .real = KEY_IGNORED,
	  .help = "a generated fat tree, or the dump of a real fabric" },
	{ FABRIC("hosts", hosts), KEY_NUMBER, "all", .min = 2, .max = G_MAXINT,
	  .real = KEY_HONOURED,
	  .help = "how many of the topology's hosts take part; a fat tree has 2 unless told" },
	{ FABRIC("nodes", nodes), KEY_HOST_LIST, "none", .real = KEY_IGNORED,
	  .help = "the job's hosts as a Slurm host list; rank 0 is on the first",
	  .more = "They become hosts 0, 1 and so on. A name takes one adapter each time that it is given, and so does a port's GUID. Without topology and hosts, a fat tree is generated for them." },
	{ FABRIC("kernel", kernel), KEY_WORD, .words = plan_kernel_names, .real = KEY_IGNORED,
	  .help = "the hosts' Linux; Debian's newest has flow control for MADs, and is built on demand" },
	{ FABRIC("carriage", carriage), KEY_WORD, .words = WORDS("auto", "ibsim", "tables"),
	  .real = KEY_IGNORED,
	  .help = "whether MADs cross ibsim, or follow its switches' tables, which is faster",
	  .more = "Both give the same result." },
	{ FABRIC("routing", routing), KEY_WORD, .words = fabric_routing_engines,
	  .real = KEY_IGNORED, .help = "OpenSM's routing engine",
	  .more = "OpenSM falls back to minhop where the engine cannot route. The result names the engine in force." },
	{ FABRIC("loss", noise.loss_ppm), KEY_SHARE, "0",
	  .help = "share of CM MADs that is lost" },
	{ FABRIC("duplicate", noise.duplicate_ppm), KEY_SHARE, "0",
	  .help = "share of CM MADs that arrives twice" },
	{ FABRIC("delay", noise.delay_ppm), KEY_SHARE, "0",
	  .help = "share of CM MADs that arrives late, and so out of order" },
	{ FABRIC("max_delay", noise.max_delay_ns), KEY_DURATION, "1s", .real = KEY_IGNORED,
	  .help = "a late MAD's delay is uniform up to this" },
	{ FABRIC("timer_spread", noise.timer_spread_ns), KEY_DURATION, "256ms", .real = KEY_IGNORED,
	  .help = "the hosts' timers, and so their retries, are out of step by up to this",
	  .more = "A kernel with HZ=250 times a try in steps of 256ms, and one with HZ=1000 in steps of 512ms. With 0, all hosts retry together." },
	{ FABRIC("packet_life", sa.packet_life), KEY_NUMBER, "auto", .min = 1, .max = 24,
	  .real = KEY_IGNORED,
	  .help = "the paths' packet lifetime, as an exponent; auto is what OpenSM gives",
	  .more = "A try is longer by twice the lifetime. OpenSM gives 18, and RoCE has had 16 since Linux 6.2." },
	{ FABRIC("sa_service_time", sa.service_ns), KEY_DURATION, "40us", .real = KEY_IGNORED,
	  .help = "the SA's time for one path record; it serves one at a time" },

	{ JOB("pattern", pattern), KEY_WORD, .words = pattern_names, .real = KEY_HONOURED,
	  .help = "who connects to whom",
	  .more = "In a scenario with a service, the default is none, unless ranks_per_host or pairs is set." },
	{ JOB("pairs", pairs), KEY_PATH, "none", .real = KEY_HONOURED,
	  .help = "for the pattern pairs: a client's and a listener's rank on each line",
	  .more = "Naming a file selects that pattern." },
	{ JOB("servers", servers), KEY_NUMBER, "auto", .min = 1, .max = G_MAXINT,
	  .real = KEY_HONOURED,
	  .help = "for client-server: how many hosts, from host 0, serve; auto is one in 16",
	  .more = "At least one host serves." },
	{ JOB("ranks_per_host", job.ranks_per_host), KEY_NUMBER, "1", .min = 1, .max = 65536,
	  .real = KEY_HONOURED,
	  .help = "the ranks on each host; rank r is on host r / ranks_per_host",
	  .more = "Each rank listens on a service ID of its own." },
	{ JOB("port", job.ports), KEY_PORTS, "none", .real = KEY_HONOURED,
	  .help = "the rdma_cm ports of a host's first ranks; its others count up from the last",
	  .more = "The list must rise, as 445,4420-4423 does. A rank on a port of failover_services is a failover service." },
	{ JOB("dial", both_request), KEY_WORD, .words = WORDS("one", "both"), .real = KEY_HONOURED,
	  .help = "whether one rank of a pair connects, or each to the other",
	  .more = "With both, a pair makes two connections and keeps them." },
	{ JOB("skew", skew_ns), KEY_DURATION, "0", .real = KEY_HONOURED,
	  .help = "each rank begins to connect at a random time up to this" },
	{ JOB("max_in_flight", job.max_in_flight), KEY_NUMBER, "0", .max = G_MAXINT,
	  .real = KEY_HONOURED,
	  .help = "most requests that a rank has unanswered; 0 for no limit" },
	{ JOB("response_timeout", job.response_timeout), KEY_TIMEOUT, "20", .real = KEY_HONOURED,
	  .help = "the CM response timeout that the ranks ask for",
	  .more = "The default is that of rdma_cm." },
	{ JOB("retries", job.retries), KEY_NUMBER, "15", .max = IBA_CM_MAX_RETRIES,
	  .real = KEY_HONOURED, .help = "the CM retry count that the ranks ask for" },
	{ JOB("deadline", job.deadline_ns), KEY_DURATION, "none", .real = KEY_HONOURED,
	  .help = "a rank withdraws a request that has had no answer for so long",
	  .more = "An MRA is no answer. For redials, a withdrawal counts as a timeout." },
	{ JOB("redials", job.redials), KEY_NUMBER, "0", .max = MAX_REDIALS, .real = KEY_HONOURED,
	  .help = "how often a rank connects again after a timeout or a REJ" },
	{ JOB("redial_pause", job.redial_pause_ns), KEY_DURATION, "0", .real = KEY_HONOURED,
	  .help = "time from a timeout or a REJ to the next attempt",
	  .more = "Meanwhile the connection counts against max_in_flight." },
	{ JOB("transport", job.datagram), KEY_WORD, .words = WORDS("connected", "datagram"),
	  .real = KEY_HONOURED,
	  .help = "connect with a REQ, or resolve a UD service with a SIDR REQ" },
	{ JOB("path_records", job.query_paths), KEY_WORD, .words = WORDS("cached", "asked"),
	  .real = KEY_HONOURED,
	  .help = "whether a rank knows its paths, or asks the SA before each request" },
	{ JOB("path_timeout", sa.timeout_ns), KEY_DURATION, "2s", .real = KEY_HONOURED,
	  .help = "how long a rank waits for a path record" },

	{ HOSTS("module", module), KEY_MODULE, "patched", .real = KEY_IGNORED,
	  .help = "which ib_cm the host runs; a file is one from \"make variant\"",
	  .more = "A file's name has a slash, or ends in .ko." },
	{ HOSTS("options", host.options), KEY_OPTIONS, "", .real = KEY_IGNORED,
	  .help = "the patched module's parameters, as in modprobe.d",
	  .more = "A stock host or a variant ignores them, with a note." },
	{ HOSTS("listener", host.listener), KEY_WORD, .words = listeners, .real = KEY_HONOURED,
	  .help = "where requests are accepted: in the CM's callback, in the rank, or as under rdma_ucm",
	  .more = "A kernel listener blocks a stock host's CM queue while it accepts. A deferred listener asks for no MRA. A user listener arms rdma_cm's MRA, and refuses with -ENOMEM past its backlog." },
	{ HOSTS("accept_time", accept_time), KEY_SPREAD, "0", .real = KEY_HONOURED,
	  .help = "time to accept one request; a rank accepts one at a time",
	  .more = "MIN..MAX is uniform. The TIME of lognormal is its 99th percentile." },
	{ HOSTS("listen_at", host.listen_ns), KEY_DURATION, "0", .real = KEY_HONOURED,
	  .help = "when the listeners start; an earlier request is rejected with reason 8" },
	{ HOSTS("backlog", host.backlog), KEY_NUMBER, "1024", .min = 1, .max = G_MAXINT,
	  .real = KEY_HONOURED, .help = "requests that may wait for each rank of a user listener" },
	{ HOSTS("rtu_time", host.rtu_ns), KEY_DURATION, "0", .real = KEY_HONOURED,
	  .help = "a client's time from a REP to its RTU; 0 answers in the CM callback",
	  .more = "With 0, a client answers even while it is stalled." },
	{ HOSTS("lanes", host.lanes), KEY_NUMBER, "1", .min = 1, .max = STORM_MAX_LANES,
	  .real = KEY_IGNORED,
	  .help = "the CM's work queues, one for each CPU that the MAD poller runs on",
	  .more = "MADs that arrive together join the same queue, which the seed picks." },
	{ HOSTS("mad_rate", host.mad_rate), KEY_NUMBER, "0", .max = NS_PER_S, .real = KEY_IGNORED,
	  .help = "MADs that the host takes a second; 0 for no limit" },
	{ HOSTS("ring_size", host.ring_size), KEY_NUMBER, "512", .min = 1, .max = 1 << 20,
	  .real = KEY_IGNORED,
	  .help = "MADs that may wait for mad_rate before the next is dropped",
	  .more = "On a real host, this is ib_core's recv_queue_size." },
	{ HOSTS("loss_in", host.loss_in_ppm), KEY_SHARE, "0",
	  .help = "share of the CM MADs to the host that is lost",
	  .more = "It adds to the fabric's loss." },
	{ HOSTS("loss_out", host.loss_out_ppm), KEY_SHARE, "0",
	  .help = "share of the CM MADs from the host that is lost",
	  .more = "100% is a server that has no route back." },
	{ HOSTS("reject", reject_ppm), KEY_SHARE, "0", .real = KEY_HONOURED,
	  .help = "share of requests that the listeners answer with a REJ" },
	{ HOSTS("reject_enomem", reject_enomem_ppm), KEY_SHARE, "0",
	  .help = "share of requests that the listeners answer with a REJ and then -ENOMEM, as nvmet does" },
	{ HOSTS("refuse", refuse_ppm), KEY_SHARE, "0",
	  .help = "share of requests that the listeners refuse with -ENOMEM at every offer" },
	{ HOSTS("notify", notify_ppm), KEY_SHARE, "0", .real = KEY_IGNORED,
	  .help = "share of accepted requests whose first data the listeners report with ib_cm_notify()",
	  .more = "srpt, nvmet and Lustre do that." },
	{ HOSTS("reject_after_rep", reject_after_rep_ppm), KEY_SHARE, "0",
	  .help = "share of accepted requests whose REP the listeners follow with a REJ" },
	{ HOSTS("follow_up_time", host.follow_up_ns), KEY_DURATION, "0", .real = KEY_IGNORED,
	  .help = "the delay before the report of notify, and before the REJ of reject_after_rep" },
	{ HOSTS("reject_rep", reject_rep_ppm), KEY_SHARE, "0", .real = KEY_HONOURED,
	  .help = "share of REPs that the clients answer with a REJ" },
	{ HOSTS("destroy", host.callback_destroys), KEY_WORD, .words = WORDS("later", "callback"),
	  .real = KEY_IGNORED,
	  .help = "whether a rank destroys an ID that has ended, or its callback has ib_cm do so" },
	{ HOSTS("alloc_failure", host.alloc_failure_ppm), KEY_SHARE, "0",
	  .help = "share of ib_cm's allocations and sends that fail" },
	{ HOSTS("share", share_ppm), KEY_SHARE, "100%", .real = KEY_HONOURED,
	  .help = "in [hosts RANGE]: the section holds for only this share of those hosts",
	  .more = "Unlike a share in the heading, this key can be swept: --vary 'hosts all.share=0,50%,100%'." },

	{ SERVICE("port", service.job.ports), KEY_PORTS, .real = KEY_HONOURED,
	  .help = "each server has a listener on each of these rdma_cm ports",
	  .more = "The list must rise. Each listener accepts one request at a time, and no two listeners of a host may share a port." },
	{ SERVICE("servers", servers), KEY_HOST_SET, .real = KEY_HONOURED,
	  .help = "the hosts that listen",
	  .more = "Unlike in [job], this is no count: 4 is host 4." },
	{ SERVICE("clients", clients), KEY_HOST_SET, "others", .real = KEY_HONOURED,
	  .help = "the hosts that connect; others is all that are not its servers",
	  .more = "A host that is a server too connects to the other servers." },
	{ SERVICE("connections", connections), KEY_NUMBER, "1", .min = 1, .max = 65536,
	  .real = KEY_HONOURED,
	  .help = "how many connections each client makes to each listener",
	  .more = "A client makes its first connection to every listener, then its second, and so on." },
	{ SERVICE("listener", service.listener), KEY_WORD, .words = listeners, AS_IN("hosts") },
	{ SERVICE("accept_time", accept_time), KEY_SPREAD, "0", AS_IN("hosts") },
	{ SERVICE("listen_at", service.listen_ns), KEY_DURATION, "0", AS_IN("hosts") },
	{ SERVICE("backlog", service.backlog), KEY_NUMBER, "1024", .min = 1, .max = G_MAXINT,
	  AS_IN("hosts") },
	{ SERVICE("skew", skew_ns), KEY_DURATION, "0", AS_IN("job") },
	{ SERVICE("max_in_flight", service.job.max_in_flight), KEY_NUMBER, "0", .max = G_MAXINT,
	  AS_IN("job") },
	{ SERVICE("response_timeout", service.job.response_timeout), KEY_TIMEOUT, "20",
	  AS_IN("job") },
	{ SERVICE("retries", service.job.retries), KEY_NUMBER, "15", .max = IBA_CM_MAX_RETRIES,
	  AS_IN("job") },
	{ SERVICE("deadline", service.job.deadline_ns), KEY_DURATION, "none", AS_IN("job") },
	{ SERVICE("redials", service.job.redials), KEY_NUMBER, "0", .max = MAX_REDIALS,
	  AS_IN("job") },
	{ SERVICE("redial_pause", service.job.redial_pause_ns), KEY_DURATION, "0", AS_IN("job") },
};

#define for_each_key(key) for (key = keys; key < keys + G_N_ELEMENTS(keys); key++)

const struct key *key_find(enum section_kind section, const char *name, GError **error)
{
	const char *names[G_N_ELEMENTS(keys) + 1] = {};
	const struct key *key, *elsewhere = NULL;
	unsigned int count = 0;

	for_each_key(key) {
		bool match = !value_find_word(name, WORDS(key->name));

		if (match && key->section == section)
			return key;
		if (match && !elsewhere)
			elsewhere = key;
		if (key->section == section)
			names[count++] = key->name;
	}
	if (elsewhere)
		error_refuse(error, "the key \"%s\" belongs in [%s], not in [%s]", elsewhere->name,
			     section_names[elsewhere->section], section_names[section]);
	else
		value_unknown(error, "key", name, names);
	return NULL;
}

static bool stands_for_nothing(const struct key *key, const char *text)
{
	return key->fallback && g_ascii_isalpha(*key->fallback) &&
	       !value_find_word(text, WORDS(key->fallback));
}

bool key_names_file(const struct key *key, const char *text)
{
	if (key->type == KEY_MODULE)
		return module_is_file(text);
	return key->type == KEY_PATH && !stands_for_nothing(key, text);
}

static bool parse_word(const struct key *key, const char *text, unsigned int *index,
		       GError **error)
{
	int found = value_find_word(text, key->words);

	if (found < 0)
		return value_unknown(error, "value", text, key->words);
	*index = found;
	return true;
}

static bool parse_options(const char *text, char *options, GError **error)
{
	g_auto(GStrv) words = parameters_parse(text, error);
	g_autofree char *joined = NULL;

	if (!words)
		return false;
	joined = g_strjoinv(" ", words);
	if (g_strlcpy(options, joined, STORM_OPTIONS_SIZE) >= STORM_OPTIONS_SIZE)
		return error_refuse(error, "longer than the limit of %d characters",
				    STORM_OPTIONS_SIZE - 1);
	return true;
}

static bool parse_host_list(const char *text, const char **list, GError **error)
{
	g_auto(GStrv) names = hostlist_expand(text, error);

	*list = text;
	return names && (names[1] || error_refuse(error, "a storm needs two hosts or more"));
}

/* In rising order, so that those which count up from the last meet none of them. */
static bool parse_ports(const char *text, struct storm_ports *ports, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(text, ",", -1);
	unsigned int first, last = 0;

	for (char **part = parts; *part; part++) {
		char *dash = *g_strstrip(*part) ? strchr(*part + 1, '-') : NULL;

		if (dash)
			*dash = '\0';
		if (!value_number(g_strstrip(*part), last + 1, UINT16_MAX, &first, error) ||
		    !value_number(dash ? g_strstrip(dash + 1) : *part, first, UINT16_MAX, &last, error))
			return false;
		if (last - first >= STORM_MAX_PORTS - ports->count)
			return error_refuse(error, "give 1 to %d ports", STORM_MAX_PORTS);
		while (first <= last)
			ports->list[ports->count++] = first++;
	}
	return ports->count || error_refuse(error, "give 1 to %d ports", STORM_MAX_PORTS);
}

bool key_parse(const struct key *key, const char *text, void *settings, GError **error)
{
	void *field = (char *)settings + key->offset;

	memset(field, 0, key->size);
	if (stands_for_nothing(key, text))
		return true;

	switch (key->type) {
	case KEY_NUMBER:
		return value_number(text, key->min, key->max, field, error);
	case KEY_DURATION:
		return value_duration(text, field, error);
	case KEY_SPREAD:
		return value_spread(text, field, error);
	case KEY_SHARE:
		return value_share(text, field, error);
	case KEY_TIMEOUT:
		return value_timeout(text, field, error);
	case KEY_WORD:
		return parse_word(key, text, field, error);
	case KEY_OPTIONS:
		return parse_options(text, field, error);
	case KEY_MODULE:
		return module_parse(text, field, error);
	case KEY_HOST_LIST:
		return parse_host_list(text, field, error);
	case KEY_HOST_SET:
		*(const char **)field = hostset_normalize(text, &(unsigned int){ 0 }, error);
		return *(const char **)field;
	case KEY_PORTS:
		return parse_ports(text, field, error);
	case KEY_PATH:
		*(const char **)field = text;
		break;
	}
	return true;
}

void keys_reset(enum section_kind section, void *settings)
{
	const struct key *key;

	for_each_key(key) {
		const char *text = key->type == KEY_WORD ? key->words[0] : key->fallback;

		if (key->section == section && text)
			key_parse(key, text, settings, NULL);
	}
}

char *key_values(const struct key *key)
{
	static const char *const forms[] = {
		[KEY_DURATION] = "DURATION",
		[KEY_SPREAD] = "DURATION | MIN..MAX | exponential MEAN | lognormal MEDIAN p99 TIME",
		[KEY_SHARE] = "PERCENT%",
		[KEY_TIMEOUT] = "8..31 | DURATION",
		[KEY_PATH] = "FILE",
		[KEY_MODULE] = "stock | FILE.ko",
		[KEY_HOST_LIST] = "HOST_LIST",
		[KEY_HOST_SET] = "RANGE",
		[KEY_PORTS] = "PORT[-PORT][,...]",
	};

	if (key->type == KEY_WORD)
		return g_strjoinv(" | ", (char **)key->words);
	if (key->type == KEY_OPTIONS)
		return g_strdup("[NAME=VALUE]...");
	if (!key->fallback)
		return g_strdup(forms[key->type]);
	if (key->type != KEY_NUMBER)
		return g_strdup_printf("%s | %s", key->fallback, forms[key->type]);
	if (key->max >= NS_PER_S)
		return g_strdup_printf("%s | NUMBER", key->fallback);
	return g_strdup_printf("%s | %u..%u", key->fallback, key->min, key->max);
}

const struct key *key_next(enum section_kind section, const struct key *key)
{
	for (key = key ? key + 1 : keys; key < keys + G_N_ELEMENTS(keys); key++)
		if (key->section == section)
			return key;
	return NULL;
}

void keys_print(enum section_kind section, FILE *out)
{
	for (const struct key *key = key_next(section, NULL); key; key = key_next(section, key)) {
		g_autofree char *values = key_values(key);

		fprintf(out, "  %s = %s\n      %s\n", key->name, values, key->help);
	}
}
