// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* cmstat: shows what a host's InfiniBand connection manager does, and what to change. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/options.h"
#include "base/value.h"
#include "cmd/command.h"
#include "host/regions.h"

#define DAY_US (86400LL * G_USEC_PER_SEC)

enum {
	SHOW = 1, WATCH = 2, CHECK = 4, CAPTURE = 8, NVME = 16, FLEET = 32, LIST = 64, TRACE = 128,
	EVERY = 255
};

static const struct command {
	const char *name;
	unsigned int bit;
	const char *operand;
	const char *help;
	enum cmstat_exit (*run)(const struct cmstat_options *options, GError **error);
} commands[] = {
	{ "show", SHOW, "", "each port's CM counters and the timeouts in force (the default)",
	  cmstat_show },
	{ "watch", WATCH, "", "the same counters as rates", cmstat_watch },
	{ "check", CHECK, "", "what is wrong, the evidence, and the line to set", cmstat_check },
	{ "list", LIST, "", "the listeners and unfinished connections, with their processes",
	  cmstat_list },
	{ "trace", TRACE, "", "each connection as it comes up or fails, and why (takes root)",
	  cmstat_trace },
	{ "fleet", FLEET, " DIR", "the hosts that caused it, from a snapshot of each", cmstat_fleet },
	{ "capture", CAPTURE, " FILE", "the slow and failed connections in a pcap or pcapng",
	  cmstat_capture },
	{ "nvme", NVME, "", "whether so many NVMe subsystems fit on a device", cmstat_nvme },
};

static struct cmstat_options options = {
	.root = "",
	.interval_us = G_USEC_PER_SEC,
	.slow_us = G_USEC_PER_SEC,
	.queue_size = NVME_DEFAULT_QUEUE_SIZE,
};

static bool help, version;

static struct option_entry entries[] = {
	{ "json", OPTION_FLAG, &options.json, .help = "print JSON", .commands = EVERY },
	{ "root", OPTION_TEXT, &options.root, "DIR",
	  "read a copy of another host's /sys, /proc and /etc", .once = true,
	  .commands = EVERY & ~(CAPTURE | FLEET | LIST | TRACE) },
	{ "prometheus", OPTION_FLAG, &options.prometheus,
	  .help = "print the text format of Prometheus", .commands = SHOW | CHECK },
	{ "interval", OPTION_MICROSECONDS, &options.interval_us, "TIME",
	  "time between samples (1s)", 10000, DAY_US, .commands = WATCH },
	{ "count", OPTION_NUMBER, &options.count, "N", "stop after N samples", 1, INT_MAX,
	  .commands = WATCH },
	{ "snapshot", OPTION_TEXT, &options.snapshot, "FILE",
	  "judge the host that wrote FILE with \"cmstat --json\"", .commands = CHECK,
	  .once = true },
	{ "since", OPTION_TEXT, &options.since, "FILE|DIR",
	  "judge only what came after these snapshots", .commands = CHECK | FLEET, .once = true },
	{ "names", OPTION_TEXT, &options.names, "DIR|FILE",
	  "name hosts by their snapshots, or by ibnetdiscover's output", .commands = CAPTURE,
	  .once = true },
	{ "all", OPTION_FLAG, &options.all, .help = "list every connection, healthy ones too",
	  .commands = CAPTURE | LIST },
	{ "write", OPTION_TEXT, &options.write, "FILE", "write every CM message to a pcap",
	  .letter = 'w', .commands = TRACE, .once = true },
	{ "failed", OPTION_FLAG, &options.failed, .help = "only connections that fail or are stuck",
	  .commands = TRACE },
	{ "slower-than", OPTION_MICROSECONDS, &options.slower_than_us, "TIME",
	  "only those that take longer; with --failed, both", 1, DAY_US, .commands = TRACE },
	{ "port", OPTION_NUMBER, &options.port, "N", "only those with this port at either end", 1,
	  UINT16_MAX, .commands = LIST | TRACE, .once = true },
	{ "pid", OPTION_NUMBER, &options.pid, "N", "only those of this process", 1, INT_MAX,
	  .commands = LIST | TRACE, .once = true },
	{ "duration", OPTION_MICROSECONDS, &options.duration_us, "TIME",
	  "stop after this time, and not at Ctrl-C", 1, 366 * DAY_US, .commands = TRACE },
	{ "slow", OPTION_MICROSECONDS, &options.slow_us, "TIME",
	  "a setup that takes this long is slow (1s)", 1, DAY_US, .commands = CAPTURE },
	{ "subsystems", OPTION_NUMBER, &options.subsystems, "N",
	  "how many to connect, in all (required)", 1, 1000000, .commands = NVME },
	{ "queues", OPTION_NUMBER, &options.queues, "N", "I/O queues of each (one for each CPU)", 1,
	  UINT16_MAX, .commands = NVME },
	{ "queue-size", OPTION_NUMBER, &options.queue_size, "N", "entries of each queue (128)",
	  NVME_MIN_QUEUE_SIZE, NVME_MAX_QUEUE_SIZE, .commands = NVME },
	{ "max-mr", OPTION_NUMBER, &options.max_mr, "N",
	  "the adapter's memory regions (ask the device)", 1, INT_MAX, .commands = NVME },
	{ "device", OPTION_TEXT, &options.device, "NAME",
	  "the RDMA device (the one with the least room)", .commands = NVME },
	{ "help", OPTION_FLAG, &help, .letter = 'h', .commands = EVERY },
	{ "version", OPTION_FLAG, &version, .letter = 'V', .commands = EVERY },
	{}
};

/* Those that @command takes, and not every command; for EVERY, the others. */
static void print_options(unsigned int command)
{
	for (const struct option_entry *entry = entries; entry->name; entry++)
		if (entry->commands & command && (entry->commands == EVERY) == (command == EVERY))
			option_print(entry);
}

static void print_help(const struct command *only)
{
	puts("Usage: cmstat [COMMAND] [OPTION]...\n"
	     "Find out why a host or a cluster loses InfiniBand or RoCE connections.\n");
	for (const struct command *each = commands; each < commands + G_N_ELEMENTS(commands);
	     each++) {
		if (only && each != only)
			continue;
		printf("cmstat %s%s: %s\n", each->name, each->operand, each->help);
		print_options(each->bit);
	}
	puts("\nCommon options:");
	print_options(EVERY);
	puts("  --help, --version\n\n"
	     "Exit status: 0 healthy, 1 findings, 2 cannot tell. See cmstat(1).");
}

static bool find_command(const char *word, const struct command **command, GError **error)
{
	const char *names[G_N_ELEMENTS(commands) + 1] = {};

	help |= !strcmp(word, "help");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
		names[i] = commands[i].name;
		if (!strcmp(word, commands[i].name))
			*command = &commands[i];
	}
	return *command || help || value_unknown(error, "command", word, names);
}

static bool check_arguments(const struct command *command, char **operands, GError **error)
{
	if (*command->operand) {
		if (!*operands)
			return error_refuse(error, "%s needs a%s", command->name, command->operand);
		options.file = *operands++;
	}
	if (*operands)
		return error_refuse(error, "unexpected argument \"%s\"; see cmstat %s --help",
				    *operands, command->name);
	for (const struct option_entry *entry = entries; entry->name; entry++) {
		if (entry->given && !(entry->commands & command->bit))
			return error_refuse(error, "--%s is not an option of \"cmstat %s\"",
					    entry->name, command->name);
		if (entry->given && entry->type == OPTION_TEXT && !**(const char **)entry->value)
			return error_refuse(error, "--%s: the value is empty", entry->name);
	}
	if (options.json && options.prometheus)
		return error_refuse(error, "give --json or --prometheus, not both");
	if (!g_strcmp0(options.write, "-"))
		return error_refuse(error, "-w takes a file or a named pipe: standard output has the lines");
	if (*options.root && options.snapshot)
		return error_refuse(error, "give --root or --snapshot, not both");
	if (*options.root && !g_file_test(options.root, G_FILE_TEST_IS_DIR))
		return error_refuse(error, "--root: %s is not a directory", options.root);
	return true;
}

static enum cmstat_exit run(int argc, char **argv, GError **error)
{
	g_auto(GStrv) words = options_parse(argc, argv, entries, error);
	const struct command *command = NULL;

	if (!words || (*words && !find_command(*words, &command, error)))
		return CMSTAT_CANNOT_TELL;
	if (help) {
		print_help(command);
		return CMSTAT_HEALTHY;
	}
	if (version) {
		puts("cmstat " VERSION);
		return CMSTAT_HEALTHY;
	}
	if (!command)
		command = commands;
	if (!check_arguments(command, *words ? words + 1 : words, error))
		return CMSTAT_CANNOT_TELL;
	return command->run(&options, error);
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	enum cmstat_exit status = run(argc, argv, &error);
	g_autofree char *message = NULL;

	if ((fflush(stdout) || ferror(stdout)) && !error) {
		error_refuse(&error, "standard output: %s", g_strerror(errno));
		status = CMSTAT_CANNOT_TELL;
	}
	if (!error)
		return status;
	message = text_printable(error->message);
	fprintf(stderr, "cmstat: %s\n", message);
	return status;
}
