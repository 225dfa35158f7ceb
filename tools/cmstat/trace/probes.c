// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The kprobes read the kernel's structures by their offsets, which are the same on every
 * system that cmstat.rst names. They do without $argN, which EL 8 lacks.
 *
 * The tracepoints of ib_mad would serve for some. But before Linux 6.2 and in MLNX_OFED 5.8,
 * they call ib_query_pkey() under a spinlock, and that can sleep.
 */
#include <string.h>

#include "trace/probes.h"

#if defined(__x86_64__)
#define ARG1 "%di"
#define ARG2 "%si"
#define ARG3 "%dx"
#elif defined(__aarch64__)
#define ARG1 "%x0"
#define ARG2 "%x1"
#define ARG3 "%x2"
#else
#define ARG1 "$arg1"
#define ARG2 "$arg2"
#define ARG3 "$arg3"
#endif

/* So many words, from an offset behind a pointer. With no words, the pointer itself. */
struct fetch {
	const char *pointer;
	int offset;
	int words;
};

/**
 * struct probe - a kprobe, or a tracepoint of rdma_cma
 * @name: its event's
 * @function: of a kprobe
 * @fetches: what fills its member of struct event
 * @more: further fields
 * @filter: which records are kept, or NULL
 * @needs: another probe without which it would mislead, or itself
 * @shows: what is missed without it
 */
static const struct probe {
	const char *name;
	const char *function;
	struct fetch fetches[4];
	const char *more;
	const char *filter;
	enum event_kind needs;
	const char *shows;
} table[EVENT_KINDS] = {
	/* ib_mad_send_wr_private has its ib_mad_send_buf at 56: then mad at 8, and mad_agent at 16. */
	[EVENT_SENT] = { "sent", "ib_core:ib_send_mad",
		{ { "+64(" ARG1 ")", 0, 32 }, { ARG1, 72, 1 } },
		"class=+1(+64(" ARG1 ")):u8 task=$comm", "class == 7", EVENT_RECEIVED, "CM messages" },
	/* ib_mad_recv_wc has wc, grh at 24 and mad at 32. ib_wc has slid and wc_flags at 40. */
	[EVENT_RECEIVED] = { "received", "ib_cm:cm_recv_handler",
		{ { "+32(" ARG3 ")", 0, 32 }, { ARG1, 0, 0 }, { "+24(" ARG3 ")", 0, 5 },
		  { "+0(" ARG3 ")", 40, 1 } }, "", NULL, EVENT_SENT, "CM messages" },
	/* rdma_ah_attr has sgid_attr, dgid at 8, and ah_flags at 40. ib_gid_attr has gid at 16. */
	[EVENT_HANDLE] = { "handle", "ib_core:rdma_create_ah",
		{ { "+0(" ARG2 ")", 16, 2 }, { ARG2, 8, 2 }, { ARG2, 40, 2 } }, "", NULL, EVENT_HANDLE,
		"the peers of connections that are older than the trace" },
	[EVENT_RESOLVE] = { "resolve", "ib_core:rdma_resolve_ip",
		{ { ARG1, 0, 4 }, { ARG2, 0, 4 } }, "task=$comm", NULL, EVENT_RESOLVE,
		"who resolves an address, and how long that takes" },
	/* rdma_cm_id has route.addr.src_addr at 32. */
	[EVENT_LISTEN] = { "listen", "rdma_cm:rdma_listen", { { ARG1, 32, 4 } }, "task=$comm", NULL,
		EVENT_LISTEN, "the processes of new listeners" },
	[EVENT_CALLBACK] = { "cm_event_handler", .needs = EVENT_RETURNED,
		.shows = "rdma_cm's events, such as ADDR_ERROR" },
	[EVENT_RETURNED] = { "cm_event_done", .filter = "event == 4", .needs = EVENT_CALLBACK,
		.shows = "rdma_cm's events, such as ADDR_ERROR" },
	[EVENT_DESTROY] = { "cm_id_destroy", .needs = EVENT_DESTROY,
		.shows = "programs that give up before their REQ" },
};

/* The kernel's account of a probe's record. @event is NULL if the probe is missing. */
struct layout {
	struct tep_event *event;
	struct tep_format_field *first, *task, *local, *remote, *number, *status;
	size_t bytes;
};

struct probes {
	struct tep_handle *tep;
	struct layout layouts[EVENT_KINDS];
};

/* The kernel fetches an array faster than its words one by one. EL 8 has no arrays. The record is the same. */
static size_t add_kprobe(const struct probe *probe, const char *group, bool arrays)
{
	g_autoptr(GString) fields = g_string_new(NULL);
	struct tracefs_dynevent *kprobe;
	size_t words = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(probe->fetches) && probe->fetches[i].pointer; i++) {
		const struct fetch *fetch = &probe->fetches[i];

		if (!fetch->words)
			g_string_append_printf(fields, "w%zu=%s:x64 ", words++, fetch->pointer);
		for (int word = 0; word < fetch->words; word += arrays ? fetch->words : 1) {
			g_string_append_printf(fields, "w%zu=+%d(%s):x64", words + word,
					       fetch->offset + 8 * word, fetch->pointer);
			g_string_append_printf(fields, arrays ? "[%d] " : " ", fetch->words);
		}
		words += fetch->words;
	}
	g_string_append(fields, probe->more);
	kprobe = tracefs_kprobe_alloc(group, probe->name, probe->function, fields->str);
	if (!kprobe || tracefs_dynevent_create(kprobe))
		words = 0;
	tracefs_dynevent_free(kprobe);
	return 8 * words;
}

static bool write_event_file(struct tracefs_instance *instance, const struct tep_event *event,
			     const char *name, const char *text)
{
	g_autofree char *path = g_strjoin("/", "events", event->system, event->name, name, NULL);

	return tracefs_instance_file_write(instance, path, text) >= 0;
}

static void find_layout(struct layout *layout, struct tep_event *event)
{
	layout->first = tep_find_field(event, "w0");
	layout->task = tep_find_field(event, "task");
	layout->local = tep_find_field(event, "srcaddr");
	layout->remote = tep_find_field(event, "dstaddr");
	layout->number = tep_find_field(event, "event");
	layout->status = tep_find_field(event, "status") ?: tep_find_field(event, "result");
	if (layout->first || (layout->local && layout->remote))
		layout->event = event;
}

/* The kernel takes a kprobe for a module that is not loaded, and arms it later. */
static bool lacks_module(const struct probe *probe)
{
	g_autofree char *path = g_strdup_printf("/sys/module/%.*s", (int)strcspn(probe->function, ":"),
						probe->function);

	return !g_file_test(path, G_FILE_TEST_EXISTS);
}

/**
 * probes_set - set all probes that the kernel takes
 * @instance: where their records go
 * @gaps: gets a sentence for each that it does not
 *
 * Return: the probes, for probes_free(). instance_remove() takes them out of the kernel.
 */
struct probes *probes_set(struct tracefs_instance *instance, GPtrArray *gaps)
{
	const char *group = tracefs_instance_get_name(instance);
	const char *const systems[] = { group, "rdma_cma", NULL };
	struct probes *probes = g_new0(struct probes, 1);

	tep_set_loglevel(TEP_LOG_NONE);
	tracefs_set_loglevel(TEP_LOG_NONE);
	for (int kind = 0; kind < EVENT_KINDS; kind++)
		if (table[kind].function && !lacks_module(&table[kind]))
			probes->layouts[kind].bytes = add_kprobe(&table[kind], group, true) ?:
						      add_kprobe(&table[kind], group, false);
	probes->tep = tracefs_local_events_system(NULL, systems);
	for (int kind = 0; kind < EVENT_KINDS; kind++) {
		const struct probe *probe = &table[kind];
		struct tep_event *event = !probes->tep ? NULL :
			tep_find_event_by_name(probes->tep, systems[!probe->function], probe->name);

		if (event && (!probe->filter || write_event_file(instance, event, "filter", probe->filter)) &&
		    write_event_file(instance, event, "enable", "1"))
			find_layout(&probes->layouts[kind], event);
		if (!probes->layouts[kind].event)
			g_ptr_array_add(gaps, g_strdup_printf("cannot see %s: %s %s is missing", probe->shows,
							      probe->function ? "the kprobe on" : "the tracepoint",
							      probe->function ?: probe->name));
	}
	return probes;
}

/**
 * probes_have - whether a kind of event is reported
 * @probes: the probes
 * @kind: the kind
 *
 * Return: true if so.
 */
bool probes_have(const struct probes *probes, enum event_kind kind)
{
	return probes->layouts[kind].event && probes->layouts[table[kind].needs].event;
}

static void copy_field(void *to, size_t room, const struct tep_record *record, int offset, size_t bytes)
{
	if (offset + bytes <= (size_t)record->size)
		memcpy(to, (const char *)record->data + offset, MIN(room, bytes));
}

static int read_number(struct tep_format_field *field, const void *data)
{
	unsigned long long number = 0;

	if (field)
		tep_read_number_field(field, data, &number);
	return (int)number;
}

static void read_record(const struct layout *layout, const struct tep_record *record, struct event *event)
{
	/* A string's field has its place in the low half, and its length in the high. */
	unsigned int task = read_number(layout->task, record->data);

	copy_field(event->comm, sizeof(event->comm) - 1, record, (int)(task & 0xffff), task >> 16);
	if (layout->first) {
		copy_field(&event->message, sizeof(event->message), record, layout->first->offset,
			   layout->bytes);
		return;
	}
	copy_field(event->id.local, sizeof(event->id.local), record, layout->local->offset,
		   layout->local->size);
	copy_field(event->id.remote, sizeof(event->id.remote), record, layout->remote->offset,
		   layout->remote->size);
	event->id.event = read_number(layout->number, record->data);
	event->id.status = read_number(layout->status, record->data);
}

/**
 * probes_decode - read a record of the ring buffer
 * @probes: the probes
 * @data: the record
 * @size: its bytes
 * @event: is all 0, and gets all but its time
 *
 * Return: false if it is to be passed over.
 */
bool probes_decode(const struct probes *probes, void *data, int size, struct event *event)
{
	struct tep_record record = { .data = data, .size = size };
	int type = tep_data_type(probes->tep, &record);

	for (int kind = 0; kind < EVENT_KINDS; kind++) {
		if (!probes_have(probes, kind) || probes->layouts[kind].event->id != type)
			continue;
		event->kind = kind;
		event->thread = tep_data_pid(probes->tep, &record);
		read_record(&probes->layouts[kind], &record, event);
		return true;
	}
	return false;
}

/**
 * probes_free - release the probes' descriptions
 * @probes: the probes, or NULL
 */
void probes_free(struct probes *probes)
{
	if (probes)
		tep_free(probes->tep);
	g_free(probes);
}
