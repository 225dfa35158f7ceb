// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat trace: each connection of the live host, as it comes up or fails. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>

#include "cmd/command.h"
#include "host/survey.h"
#include "input/sysfs/snapshot.h"
#include "print/trace.h"
#include "trace/file.h"
#include "trace/follow.h"
#include "trace/reader.h"

#define TICK_NS 50000000

struct session {
	const struct cmstat_options *options;
	struct reader *reader;
	struct wire *wire;
	struct follower *follower;
	struct trace_file *file;
	struct trace_summary *summary;
	int64_t start_us;
	bool failed;
};

static bool is_wanted(const struct cmstat_options *options, const struct attempt *attempt,
		      const struct judgement *judgement, bool teardown)
{
	bool bad = teardown ? !attempt->wire->seen[CM_DREP].count :
			      judgement->sign && judgement->outcome != OUTCOME_ESTABLISHED;

	if ((options->pid && attempt->process.pid != options->pid) ||
	    (options->port && attempt->ends.local.port != options->port &&
	     attempt->ends.remote.port != options->port))
		return false;
	return (!options->failed && !options->slower_than_us) || (options->failed && bad) ||
	       (options->slower_than_us && judgement->duration_us > options->slower_than_us);
}

static void report(const struct attempt *attempt, const struct judgement *judgement, bool teardown,
		   void *data)
{
	struct session *session = data;

	if (!is_wanted(session->options, attempt, judgement, teardown))
		return;
	session->failed |= outcome_is_loss(judgement->outcome);
	trace_summary_add(session->summary, attempt, judgement, teardown);
	if (session->options->json)
		attempt_print_json(attempt, judgement, session->start_us);
	else
		attempt_print(attempt, judgement, teardown);
}

static void take(struct session *session, const struct event *event)
{
	struct wire_message message;
	struct erf_frame frame;

	if (event->kind >= EVENT_RESOLVE) {
		follower_event(session->follower, event);
	} else if (wire_take(session->wire, event, &message)) {
		erf_frame_build(&frame, event->time_us * 1000, &message.route, message.psn, event->message.mad);
		if (session->file && !message.looped)
			trace_file_add(session->file, event->time_us, &frame);
		follower_message(session->follower, event, &message, &frame);
	}
}

/* They stay blocked, so that none ends the program while its probes are set. nohup still holds. */
static sigset_t block_signals(void)
{
	struct sigaction hangup;
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGQUIT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGPIPE);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signals;
}

static void follow(struct session *session, const sigset_t *signals, GError **error)
{
	const struct cmstat_options *options = session->options;
	const struct timespec tick = { .tv_nsec = TICK_NS };
	struct reader *reader = session->reader;
	struct moment moment = { .slow_us = options->slow_us };

	while (!moment.last) {
		moment.last = sigtimedwait(signals, NULL, &tick) > 0 || *error || ferror(stdout) ||
			      (options->duration_us && reader->now_us - session->start_us >= options->duration_us);
		reader_fill(reader, moment.last);
		for (guint i = 0; i < reader->due; i++)
			take(session, &g_array_index(reader->events, struct event, i));
		moment.now_us = reader->now_us;
		moment.lost_until_us = reader->lost_until_us;
		follower_review(session->follower, moment);
		fflush(stdout);
		if (session->file && !*error)
			trace_file_flush(session->file, error);
	}
}

static uint16_t only_lid(struct cm_host *host)
{
	unsigned int count = 0;
	int64_t lid = 0;

	for (guint i = 0; i < host->ports->len; i++) {
		struct cm_port *port = host->ports->pdata[i];

		if (port->link != LINK_INFINIBAND || !g_str_has_prefix(port->state, "ACTIVE"))
			continue;
		survey_port(host, port);
		lid = MAX(port->lid, 0);
		count++;
	}
	return count == 1 ? lid : 0;
}

static enum cmstat_exit run(struct session *session, struct cm_host *host, const sigset_t *signals,
			    GError **error)
{
	const struct callbacks callbacks = {
		.seen = probes_have(session->reader->probes, EVENT_CALLBACK),
		.shared = host->parameter[CM_PARAM_AUTO_MRA] != 1,
	};
	uint64_t untold;

	session->start_us = session->reader->now_us;
	session->wire = wire_new(only_lid(host));
	session->follower = follower_new(&callbacks, report, session);
	session->summary = trace_summary_new();
	fprintf(stderr, "cmstat: tracing%s\n", session->options->duration_us ? "" : "; Ctrl-C ends it");
	follow(session, signals, error);

	untold = follower_finish(session->follower);
	wire_free(session->wire);
	trace_summary_finish(session->summary, session->options->json ? stderr : stdout);
	fflush(stdout);
	if (session->reader->lost)
		fprintf(stderr, "cmstat: %" PRIu64 " events were lost, so %s\n", session->reader->lost,
			session->file ? "connections are missing, and the pcap has gaps" :
					"connections are missing");
	if (untold)
		fprintf(stderr, "cmstat: the outcome of %" PRIu64 " connection%s is not known\n", untold,
			plural(untold));
	if (*error)
		return CMSTAT_CANNOT_TELL;
	return session->failed ? CMSTAT_FINDINGS : CMSTAT_HEALTHY;
}

/**
 * cmstat_trace - follow the live host's connections until a signal, or for a time
 * @options: the command line
 * @error: why they cannot be followed. What "cmstat list" has is then printed instead.
 *
 * Return: the exit status.
 */
enum cmstat_exit cmstat_trace(const struct cmstat_options *options, GError **error)
{
	g_autoptr(GPtrArray) gaps = g_ptr_array_new_with_free_func(g_free);
	struct cm_host *host = cm_host_read("", error);
	enum cmstat_exit status = CMSTAT_CANNOT_TELL;
	struct session session = { .options = options };
	sigset_t signals = block_signals();

	if (host && cm_host_require_ports(host, error))
		session.reader = reader_start(gaps, error);
	if (session.reader) {
		for (guint i = 0; i < gaps->len; i++)
			fprintf(stderr, "cmstat: %s\n", (char *)gaps->pdata[i]);
		if (options->write && !probes_have(session.reader->probes, EVENT_SENT))
			error_refuse(error, "-w: no CM message can be seen; trace without -w");
		else if (options->write)
			session.file = trace_file_open(options->write, error);
		if (!*error)
			status = run(&session, host, &signals, error);
		trace_file_close(session.file);
		reader_free(session.reader);
	} else if (host && host->ports->len && !options->json && !cmstat_list(options, NULL)) {
		puts("\nThat is all that can be seen without tracing.");
	}
	cm_host_free(host);
	return status;
}
