// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whether the options that the administrator set up are good, and in force. */
#include <errno.h>
#include <string.h>

#include <rdma/cm_services.h>
#include <rdma/iba_time.h>

#include "base/value.h"
#include "check/advice.h"

#define BAD_VALUE (-EINVAL)

/* As the kernel's kstrtobool(), except that a bare name means yes. */
static int parse_switch(const char *text)
{
	if (!*text || strchr("yYtT1", *text) || !g_ascii_strncasecmp(text, "on", 2))
		return 1;
	return strchr("nNfF0", *text) || !g_ascii_strncasecmp(text, "of", 2) ? 0 : BAD_VALUE;
}

static int parse_value(const struct cm_parameter_info *info, const char *text)
{
	gint64 number;
	char *end;

	if (info->type == PARAM_IS_SWITCH)
		return parse_switch(text);
	if (info->min < 0 && !strcmp(text, "-1"))
		return -1;
	if (info->type == PARAM_IS_TIMEOUT)
		return iba_time_parse(text);
	number = g_ascii_strtoll(text, &end, 10);
	return *text && !*end && number >= info->min && number <= info->max ? (int)number :
									      BAD_VALUE;
}

static void cite_option(struct finding *finding, const struct module_option *option)
{
	finding_evidence(finding, "%s gives %s the option %s=%s.", option->place, option->module,
			 option->name, option->value);
}

static void check_ofed_option(struct diagnosis *diagnosis, const struct module_option *option,
			      enum cm_parameter ours)
{
	const struct cm_host *host = diagnosis->host;
	int value = parse_value(&cm_parameters[ours], option->value);
	struct finding *finding;

	/* Some vendors' kernels still have it. */
	if (host->setup.has_cma_timeout && !strcmp(option->module, "rdma_cm"))
		return;
	finding = finding_add(diagnosis, FINDING_PROBLEM, "ofed-option", NULL,
			      "an option of the old OFED has no effect here");
	cite_option(finding, option);
	finding_advice(finding, "Replace it with the line below.");
	if (value == BAD_VALUE) {
		value = host->consumer_timeout_exp + TIMEOUT_STEP;
		finding_advice(finding, "The old value is not one from %d to %d; %d is a start.",
			       IBA_TIME_MIN, IBA_TIME_MAX, value);
	}
	advise_option(finding, host, ours, value);
}

static struct finding *add_bad_option(struct diagnosis *diagnosis,
				      const struct module_option *option)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_PROBLEM, "bad-option", NULL,
			      "a bad value will keep the patched ib_cm from loading");
	cite_option(finding, option);
	return finding;
}

static void report_bad_value(struct diagnosis *diagnosis, const struct module_option *option,
			     enum cm_parameter parameter)
{
	const struct cm_parameter_info *info = &cm_parameters[parameter];
	int in_force = diagnosis->host->parameter[parameter];
	struct finding *finding = add_bad_option(diagnosis, option);

	if (info->type == PARAM_IS_TIMEOUT)
		finding_advice(finding,
			       "Give an exponent from %d to %d, or a duration such as 17s.",
			       IBA_TIME_MIN, IBA_TIME_MAX);
	else if (info->type == PARAM_IS_SWITCH)
		finding_advice(finding, "Give Y or N.");
	else
		finding_advice(finding, "Give a number from %d to %d.", info->min, info->max);
	advise_option(finding, diagnosis->host, parameter, in_force < 0 ? info->preset : in_force);
}

static void check_services(struct diagnosis *diagnosis, const struct module_option *option)
{
	struct cm_services list;
	struct finding *finding;

	if (!cm_services_parse(&list, option->value))
		return;
	finding = add_bad_option(diagnosis, option);
	finding_advice(finding, "Give " CM_SERVICES_HELP ".");
}

static void report_not_in_force(struct diagnosis *diagnosis, const struct module_option *option,
				enum cm_parameter parameter, int value)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_NOTE, "option-not-in-force", NULL,
			      "an option differs from the value in force");
	cite_option(finding, option);
	finding_evidence(finding, "The loaded module has %d.",
			 diagnosis->host->parameter[parameter]);
	finding_line(finding, "shell", "echo %d > /sys/module/ib_cm/parameters/%s", value,
		     cm_parameters[parameter].name);
}

static int find_parameter(const char *name)
{
	for (int i = 0; i < CM_PARAMETERS; i++)
		if (!strcmp(name, cm_parameters[i].name))
			return i;
	return -1;
}

static void report_misspelt(struct diagnosis *diagnosis, const struct module_option *option)
{
	const char *names[CM_PARAMETERS + 1] = {};
	g_autoptr(GError) error = NULL;
	struct finding *finding;

	for (int i = 0; i < CM_PARAMETERS; i++)
		names[i] = cm_parameters[i].name;
	value_unknown(&error, "parameter", option->name, names);
	finding = finding_add(diagnosis, FINDING_PROBLEM, "bad-option", NULL,
			      "ib_cm ignores an option that it does not know");
	cite_option(finding, option);
	finding_advice(finding, "Correct or remove it: %s", error->message);
}

static void report_commented(struct diagnosis *diagnosis, const struct module_option *option)
{
	struct finding *finding;

	finding = finding_add(diagnosis, FINDING_PROBLEM, "bad-option", NULL,
			      "an option in a comment is passed to ib_cm all the same");
	cite_option(finding, option);
	finding_advice(finding,
		       "modprobe has no comments at the end of a line, and a bad value there keeps the patched ib_cm from loading. Put the comment on a line of its own.");
}

static void check_switched_off(struct diagnosis *diagnosis)
{
	struct finding *finding;

	if (diagnosis->host->parameter[PARAM_AUTO_MRA])
		return;
	finding = finding_add(diagnosis, FINDING_NOTE, "module-off", NULL,
			      "the patched ib_cm is loaded, but switched off");
	finding_evidence(finding, "auto_mra is N, so it sends no more MRAs than the stock one.");
	advise_module(finding, diagnosis->host);
}

/* @last has, for each parameter, the good option that holds. */
static void check_in_force(struct diagnosis *diagnosis, const struct module_option **last)
{
	const struct cm_host *host = diagnosis->host;
	struct finding *finding = NULL;

	if (host->module == MODULE_ABSENT || host->setup.installed)
		return;

	for (int i = 0; i < CM_NUMERIC_PARAMETERS; i++) {
		int value = last[i] ? parse_value(&cm_parameters[i], last[i]->value) : 0;

		if (!last[i])
			continue;
		if (host->module == MODULE_PATCHED) {
			if (value != host->parameter[i] && cm_host_has_parameter(host, i))
				report_not_in_force(diagnosis, last[i], i, value);
		} else if (i == PARAM_MAX_TIMEOUT) {
			/* OFED had this one too, so it is no sign of our package. */
			check_ofed_option(diagnosis, last[i], i);
		} else {
			if (!finding)
				finding = finding_add(diagnosis, FINDING_PROBLEM,
						      "module-not-loaded", NULL,
						      "the patched ib_cm is configured, but the stock one is loaded");
			cite_option(finding, last[i]);
		}
	}
	if (finding && host->setup.ofed) {
		finding_advice(finding,
			       "The stock module ignores these options, and each update of DOCA or MLNX_OFED brings it back. Install the patched one again, and reboot.");
		finding_line(finding, "shell", "make install-ofed && %s", advice_initramfs(host));
	} else if (finding) {
		finding_advice(finding,
			       "The stock module ignores these options. See whether the patched one is built for this kernel; then rebuild the initramfs and reboot.");
		finding_line(finding, "shell", "dkms status");
	}
}

/**
 * check_setup - judge the module's options
 * @diagnosis: gets the findings
 */
void check_setup(struct diagnosis *diagnosis)
{
	const GPtrArray *unread = diagnosis->host->setup.unread;
	const GPtrArray *options = diagnosis->host->setup.options;
	const struct module_option *last[CM_NUMERIC_PARAMETERS] = {};

	for (guint i = 0; i < unread->len; i++)
		finding_evidence(finding_add(diagnosis, FINDING_NOTE, "file-unread", NULL,
					     "a file of module options was not checked"),
				 "%s.", (const char *)unread->pdata[i]);

	for (guint i = 0; i < options->len; i++) {
		const struct module_option *option = options->pdata[i];
		bool is_cm = !strcmp(option->module, "ib_cm");
		int parameter = is_cm ? find_parameter(option->name) : -1;

		if (!strcmp(option->name, "cma_response_timeout") &&
		    (is_cm || !strcmp(option->module, "rdma_cm")))
			check_ofed_option(diagnosis, option, PARAM_RESPONSE_TIMEOUT);
		else if (!is_cm || (parameter < 0 && option->commented))
			continue;
		else if (parameter < 0)
			report_misspelt(diagnosis, option);
		else if (option->commented)
			report_commented(diagnosis, option);
		else if (parameter == PARAM_FAILOVER_SERVICES)
			check_services(diagnosis, option);
		else if (parse_value(&cm_parameters[parameter], option->value) == BAD_VALUE)
			report_bad_value(diagnosis, option, parameter);
		else
			last[parameter] = option;
	}
	check_in_force(diagnosis, last);
	check_switched_off(diagnosis);
}
