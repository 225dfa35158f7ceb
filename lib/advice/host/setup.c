// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whether the options that the administrator set up are good, and in force. */
#include <string.h>

#include <rdma/iba_time.h>

#include "advice/host/advise.h"

static int parse_value(enum cm_param_id id, const struct module_option *option)
{
	return cm_param_parse(&cm_params[id], option->bare ? NULL : option->value);
}

static struct finding *cite_option(struct finding *finding, const struct module_option *option)
{
	finding_evidence(finding, "%s gives %s the option %s%s%s.", option->place, option->module,
			 option->name, option->bare ? "" : "=", option->value);
	return finding;
}

static void check_ofed_option(struct diagnosis *diagnosis, const struct module_option *option,
			      enum cm_param_id ours)
{
	const struct cm_host *host = diagnosis->host;
	int value = parse_value(ours, option);
	struct finding *finding;

	/* Some vendors' kernels still have it. */
	if (host->setup.has_cma_timeout && !strcmp(option->module, "rdma_cm"))
		return;
	finding = finding_add(diagnosis, CAUSE_OFED_OPTION, NULL);
	cite_option(finding, option);
	if (value == -EINVAL) {
		value = host->consumer_timeout_exp + TIMEOUT_STEP;
		finding_advice(finding, "The old value is not one from %d to %d; %d is a start.",
			       IBA_TIME_MIN, IBA_TIME_MAX, value);
	}
	advise_option(finding, host, ours, value);
}

static void report_bad_value(struct diagnosis *diagnosis, const struct module_option *option,
			     enum cm_param_id parameter)
{
	const struct cm_param *info = &cm_params[parameter];
	int in_force = diagnosis->host->parameter[parameter];
	struct finding *finding = cite_option(finding_add(diagnosis, CAUSE_BAD_VALUE, NULL), option);

	finding_advice(finding, "Give %s%s.", info->values, cm_param_or_unset(info));
	if (info->type != CM_PARAM_IS_SERVICES)
		advise_option(finding, diagnosis->host, parameter,
			      in_force < 0 ? info->initial : in_force);
}

static void report_not_in_force(struct diagnosis *diagnosis, const struct module_option *option,
				enum cm_param_id parameter, int value)
{
	struct finding *finding = finding_add(diagnosis, CAUSE_NOT_IN_FORCE, NULL);

	cite_option(finding, option);
	finding_evidence(finding, "The loaded module has %d.",
			 diagnosis->host->parameter[parameter]);
	finding_line(finding, "shell", "echo %d > /sys/module/ib_cm/parameters/%s", value,
		     cm_params[parameter].name);
}

static void check_switched_off(struct diagnosis *diagnosis)
{
	struct finding *finding;

	if (diagnosis->host->parameter[CM_PARAM_AUTO_MRA])
		return;
	finding = finding_add(diagnosis, CAUSE_MODULE_OFF, NULL);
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

	for (int i = 0; i < CM_PARAMS; i++) {
		int value = last[i] ? parse_value(i, last[i]) : 0;

		if (!last[i])
			continue;
		if (host->module == MODULE_PATCHED) {
			if (value != host->parameter[i])
				report_not_in_force(diagnosis, last[i], i, value);
		} else if (i == CM_PARAM_MAX_TIMEOUT) {
			/* OFED had this one too, so it is no sign of our package. */
			check_ofed_option(diagnosis, last[i], i);
		} else {
			if (!finding)
				finding = finding_add(diagnosis, CAUSE_MODULE_CONFIGURED, NULL);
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
	const struct module_option *last[CM_PARAMS] = {};

	for (guint i = 0; i < unread->len; i++)
		finding_evidence(finding_add(diagnosis, CAUSE_FILE_UNREAD, NULL),
				 "%s.", (const char *)unread->pdata[i]);

	for (guint i = 0; i < options->len; i++) {
		const struct module_option *option = options->pdata[i];
		bool is_cm = !strcmp(option->module, "ib_cm");
		g_autoptr(GError) unknown = NULL;
		int parameter = is_cm ? parameter_find(option->name, false, &unknown) : -1;

		if (!strcmp(option->name, "cma_response_timeout") &&
		    (is_cm || !strcmp(option->module, "rdma_cm")))
			check_ofed_option(diagnosis, option, CM_PARAM_RESPONSE_TIMEOUT);
		else if (is_cm && option->ignored)
			cite_option(finding_add(diagnosis, CAUSE_IGNORED_LINE, NULL), option);
		else if (!is_cm || (parameter < 0 && option->commented))
			continue;
		else if (parameter < 0)
			finding_advice(cite_option(finding_add(diagnosis, CAUSE_UNKNOWN_OPTION, NULL),
						   option),
				       "Correct or remove it: %s", unknown->message);
		else if (option->commented)
			cite_option(finding_add(diagnosis, CAUSE_COMMENTED_OPTION, NULL), option);
		else if (parse_value(parameter, option) == -EINVAL)
			report_bad_value(diagnosis, option, parameter);
		else
			last[parameter] = option;
	}
	check_in_force(diagnosis, last);
	check_switched_off(diagnosis);
}
