// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* The command line. One table drives parsing, help and errors. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <rdma/iba_time.h>

#include "cmd/command.h"
#include "host/regions.h"

#define DAY_US (86400LL * G_USEC_PER_SEC)

/* getopt_long() returns an option's index plus this, which no character reaches. */
#define FIRST_OPTION 256

enum { SHOW = 1, WATCH = 2, CHECK = 4, CAPTURE = 8, NVME = 16, EVERY = 31 };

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
	{ "capture", CAPTURE, " FILE", "the slow and failed connections in a pcap or pcapng",
	  cmstat_capture },
	{ "nvme", NVME, "", "whether so many NVMe subsystems fit on a device", cmstat_nvme },
};

#define FIELD(name) offsetof(struct cmstat_options, name)

static const struct setting {
	const char *name;
	unsigned int commands;
	enum { FLAG, TEXT, NUMBER, DURATION } type;
	size_t offset;
	int64_t min, max;
	const char *value;
	const char *help;
} settings[] = {
	{ "json", EVERY, FLAG, FIELD(json), 0, 0, "", "print JSON" },
	{ "root", EVERY & ~CAPTURE, TEXT, FIELD(root), 0, 0, "DIR",
	  "read a copy of another host's /sys, /proc and /etc" },
	{ "prometheus", SHOW, FLAG, FIELD(prometheus), 0, 0, "",
	  "print the text format of Prometheus" },
	{ "interval", WATCH, DURATION, FIELD(interval_us), 10000, DAY_US, "TIME",
	  "time between samples (1s)" },
	{ "count", WATCH, NUMBER, FIELD(count), 1, INT_MAX, "N", "stop after N samples" },
	{ "since", CHECK, TEXT, FIELD(since), 0, 0, "FILE",
	  "judge only what came after \"cmstat --json > FILE\"" },
	{ "all", CAPTURE, FLAG, FIELD(all), 0, 0, "", "list healthy connections too" },
	{ "slow", CAPTURE, DURATION, FIELD(slow_us), 1, DAY_US, "TIME",
	  "a setup that takes this long is slow (1s)" },
	{ "subsystems", NVME, NUMBER, FIELD(subsystems), 1, 1000000, "N",
	  "how many to connect, in all (required)" },
	{ "queues", NVME, NUMBER, FIELD(queues), 1, UINT16_MAX, "N",
	  "I/O queues of each (one for each CPU)" },
	{ "queue-size", NVME, NUMBER, FIELD(queue_size), NVME_MIN_QUEUE_SIZE, NVME_MAX_QUEUE_SIZE,
	  "N", "entries of each queue (128)" },
	{ "max-mr", NVME, NUMBER, FIELD(max_mr), 1, INT_MAX, "N",
	  "the adapter's memory regions (ask the device)" },
	{ "device", NVME, TEXT, FIELD(device), 0, 0, "NAME",
	  "the RDMA device (the one with the least room)" },
};

/**
 * struct invocation - a command line that has been read
 * @command: the command that it names, or NULL
 * @options: the values of its options
 * @given: a bit for each of settings[] that it has
 * @help: whether it has --help
 * @version: whether it has --version
 */
struct invocation {
	const struct command *command;
	struct cmstat_options options;
	unsigned int given;
	bool help;
	bool version;
};

/* Those that only @command takes; for 0, those that several do. */
static void print_settings(unsigned int command)
{
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
		const struct setting *setting = &settings[i];
		g_autofree char *usage = g_strjoin(" ", setting->name, setting->value, NULL);

		if (command ? setting->commands == command :
			      __builtin_popcount(setting->commands) > 1)
			printf("    --%-17s %s\n", usage, setting->help);
	}
}

static void print_help(const struct command *only)
{
	puts("Usage: cmstat [COMMAND] [OPTION]...\n"
	     "Find out why this host loses InfiniBand or RoCE connections.\n");
	for (const struct command *each = commands; each < commands + G_N_ELEMENTS(commands);
	     each++) {
		if (only && each != only)
			continue;
		printf("cmstat %s%s: %s\n", each->name, each->operand, each->help);
		print_settings(each->bit);
	}
	puts("\nCommon options:");
	print_settings(0);
	puts("    --help, --version\n\n"
	     "Exit status: 0 healthy, 1 findings, 2 cannot tell. See cmstat(1).");
}

/* A bare number is seconds, as it is for watch(1) and vmstat(8). */
static bool parse_duration(const struct setting *setting, const char *text, int64_t *us,
			   GError **error)
{
	char *unit;
	double value = g_ascii_strtod(text, &unit);

	value *= *unit ? (double)iba_time_unit_us(unit + (*unit == ' ')) : G_USEC_PER_SEC;
	if (!(value >= (double)setting->min && value <= (double)setting->max))
		return cmstat_fail(error,
				   "--%s: \"%s\" is not a time from %gms to a day, such as 500ms or 2s",
				   setting->name, text, (double)setting->min / 1e3);
	*us = (int64_t)(value + 0.5);
	return true;
}

static bool apply(const struct setting *setting, const char *text, struct cmstat_options *options,
		  GError **error)
{
	void *field = (char *)options + setting->offset;

	switch (setting->type) {
	case FLAG:
		*(bool *)field = true;
		return true;
	case TEXT:
		*(const char **)field = text;
		return *text || cmstat_fail(error, "--%s: the value is empty", setting->name);
	case NUMBER:
		if (g_ascii_string_to_signed(text, 10, setting->min, setting->max, field, NULL))
			return true;
		return cmstat_fail(error,
				   "--%s: \"%s\" is not a number from %" PRId64 " to %" PRId64,
				   setting->name, text, setting->min, setting->max);
	default:
		return parse_duration(setting, text, field, error);
	}
}

static bool parse_options(int argc, char **argv, struct invocation *call, GError **error)
{
	struct option table[G_N_ELEMENTS(settings) + 3] = {
		{ "help", no_argument, NULL, 'h' },
		{ "version", no_argument, NULL, 'V' },
	};
	int found;

	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		table[i + 2] = (struct option){ settings[i].name, settings[i].type != FLAG, NULL,
						FIRST_OPTION + (int)i };

	while ((found = getopt_long(argc, argv, ":hV", table, NULL)) != -1) {
		if (found == ':')
			return cmstat_fail(error, "%s needs a value", argv[optind - 1]);
		if (found == '?' && optopt && optopt < FIRST_OPTION)
			return cmstat_fail(error, "unknown option -%c; see cmstat --help", optopt);
		if (found == '?')
			return cmstat_fail(error, "unknown option %s; see cmstat --help",
					   argv[optind - 1]);
		call->help |= found == 'h';
		call->version |= found == 'V';
		if (found < FIRST_OPTION)
			continue;
		call->given |= 1U << (found - FIRST_OPTION);
		if (!apply(&settings[found - FIRST_OPTION], optarg, &call->options, error))
			return false;
	}
	return true;
}

static bool parse_command(const char *word, struct invocation *call, GError **error)
{
	call->help |= !strcmp(word, "help");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (!strcmp(word, commands[i].name))
			call->command = &commands[i];
	return call->command || call->help ||
	       cmstat_fail(error,
			   "unknown command \"%s\"; there are show, watch, check, capture and nvme",
			   word);
}

static bool check_invocation(struct invocation *call, char **operands, GError **error)
{
	const struct command *command = call->command;
	struct cmstat_options *options = &call->options;

	if (*command->operand) {
		if (!*operands)
			return cmstat_fail(error, "%s needs a%s", command->name, command->operand);
		options->file = *operands++;
	}
	if (*operands)
		return cmstat_fail(error, "unexpected argument \"%s\"; see cmstat %s --help",
				   *operands, command->name);
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		if (call->given & 1U << i && !(settings[i].commands & command->bit))
			return cmstat_fail(error, "--%s is not an option of \"cmstat %s\"",
					   settings[i].name, command->name);
	if (options->json && options->prometheus)
		return cmstat_fail(error, "give --json or --prometheus, not both");
	if (*options->root && !g_file_test(options->root, G_FILE_TEST_IS_DIR))
		return cmstat_fail(error, "--root: %s is not a folder", options->root);
	return true;
}

static enum cmstat_exit run(int argc, char **argv, GError **error)
{
	struct invocation call = {
		.options = {
			.root = "",
			.interval_us = G_USEC_PER_SEC,
			.slow_us = G_USEC_PER_SEC,
			.queue_size = NVME_DEFAULT_QUEUE_SIZE,
		},
	};

	if (!parse_options(argc, argv, &call, error) ||
	    (optind < argc && !parse_command(argv[optind++], &call, error)))
		return CMSTAT_CANNOT_TELL;
	if (call.help) {
		print_help(call.command);
		return CMSTAT_HEALTHY;
	}
	if (call.version) {
		puts("cmstat " VERSION);
		return CMSTAT_HEALTHY;
	}
	if (!call.command)
		call.command = commands;
	if (!check_invocation(&call, argv + optind, error))
		return CMSTAT_CANNOT_TELL;
	return call.command->run(&call.options, error);
}

/**
 * cmstat_main - run a command line
 * @argc: as for main()
 * @argv: as for main()
 *
 * Return: the exit status.
 */
int cmstat_main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	enum cmstat_exit status = run(argc, argv, &error);
	g_autofree char *message = NULL;

	if ((fflush(stdout) || ferror(stdout)) && !error) {
		cmstat_fail(&error, "standard output: %s", g_strerror(errno));
		status = CMSTAT_CANNOT_TELL;
	}
	if (!error)
		return status;
	message = cmstat_printable(error->message);
	fprintf(stderr, "cmstat: %s\n", message);
	return status;
}
