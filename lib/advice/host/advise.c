// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <string.h>

#include <rdma/iba_time.h>

#include "advice/host/advise.h"

static bool uses_rpm(const struct cm_host *host)
{
	if (host->setup.system)
		return g_regex_match_simple("\\b(rhel|fedora)\\b", host->setup.system, 0, 0);
	return host->release && strstr(host->release, ".el");
}

static bool is_suse(const struct cm_host *host)
{
	return host->setup.system && g_regex_match_simple("suse|\\bsles\\b", host->setup.system, 0, 0);
}

/**
 * advice_initramfs - how a host rebuilds its initramfs, which may hold modules and their options
 * @host: the host
 *
 * Return: the command.
 */
const char *advice_initramfs(const struct cm_host *host)
{
	/* Without --rebuild, an image loses what it was built with, such as Warewulf's boot. */
	if (is_suse(host))
		return "dracut --force --rebuild /boot/initrd-$(uname -r)";
	return uses_rpm(host) ? "dracut --force --rebuild /boot/initramfs-$(uname -r).img" :
				"update-initramfs -u";
}

static void add_option(struct finding *finding, enum cm_param_id parameter, int value)
{
	g_autofree char *option = parameter_option(parameter, value);

	finding_line(finding, IB_CM_CONF, "options ib_cm %s", option);
	finding->needs_module = true;
}

static void advise_install(struct finding *finding, const struct cm_host *host)
{
	if (host->setup.ofed)
		finding_advice(finding,
			       "Install the patched ib_cm with \"make install-ofed\", or from the package of \"make %s\". Do so again after each update of DOCA or MLNX_OFED.",
			       uses_rpm(host) || is_suse(host) ? "ofed-rpm" : "ofed-deb");
	else if (is_suse(host))
		finding_advice(finding,
			       "The patched ib_cm has no package for SUSE, whose modprobe refuses it unless allow_unsupported_modules is 1. See cm-install.rst.");
	else
		finding_advice(finding, "Install the patched ib_cm, from the package %s.",
			       uses_rpm(host) ? "kmod-ib-cm" : "ib-cm-dkms");
	if (host->setup.ofed)
		finding_line(finding, "shell", "make install-ofed");
}

/**
 * advise_option - give a parameter of the patched module as the fix
 * @finding: a finding that has no line yet
 * @host: which is to get it
 * @parameter: the parameter
 * @value: its value
 */
void advise_option(struct finding *finding, const struct cm_host *host,
		   enum cm_param_id parameter, int value)
{
	/* Without this, a dead storage server would be noticed later too. */
	bool guard = parameter == CM_PARAM_RESPONSE_TIMEOUT && value > host->consumer_timeout_exp &&
		     host->parameter[CM_PARAM_FAILOVER_TIMEOUT] < 0;

	add_option(finding, parameter, value);
	if (guard)
		add_option(finding, CM_PARAM_FAILOVER_TIMEOUT, host->consumer_timeout_exp);
	if (host->module == MODULE_PATCHED)
		finding_line(finding, "shell", "echo %d > /sys/module/ib_cm/parameters/%s", value,
			     cm_params[parameter].name);
	else
		advise_install(finding, host);
	if (guard && host->module == MODULE_PATCHED)
		finding_line(finding, "shell", "echo %d > /sys/module/ib_cm/parameters/%s",
			     host->consumer_timeout_exp, cm_params[CM_PARAM_FAILOVER_TIMEOUT].name);
	finding_line(finding, "shell", "%s", advice_initramfs(host));
}

/**
 * advise_module - give the patched module's MRAs as the fix
 * @finding: a finding that has no line yet
 * @host: which sends none
 */
void advise_module(struct finding *finding, const struct cm_host *host)
{
	if (host->module == MODULE_PATCHED) {
		finding_advice(finding, "Take auto_mra=N out of modprobe.d, if it is there.");
		finding_line(finding, "shell", "echo 1 > /sys/module/ib_cm/parameters/auto_mra");
	} else {
		advise_install(finding, host);
		finding_advice(finding, "It needs no option.");
	}
	finding_line(finding, "shell", "%s", advice_initramfs(host));
	finding_cost(finding, "%s" MODULE_COST, host->module == MODULE_PATCHED ? "" : "A reboot. ");
	finding->needs_module = true;
}

/**
 * advice_longer_timeout - the next response timeout to try
 * @host: the host
 *
 * Return: its exponent, which is never under what rdma_cm asks for.
 */
int advice_longer_timeout(const struct cm_host *host)
{
	return CLAMP(cm_host_timeout_exp(host) + TIMEOUT_STEP, host->consumer_timeout_exp,
		     IBA_TIME_MAX);
}

/**
 * advise_longer_timeout - give a longer cm_response_timeout as the fix
 * @finding: a finding of a port, that has no line yet
 * @host: which is to get it
 */
void advise_longer_timeout(struct finding *finding, const struct cm_host *host)
{
	struct cm_waits waits = cm_port_waits(host, finding->port);
	int exp = advice_longer_timeout(host);
	double try_s = iba_req_try_ms(exp, waits.packet_life_exp) / 1e3;

	advise_option(finding, host, CM_PARAM_RESPONSE_TIMEOUT, exp);
	finding_cost(finding,
		     "A lost message is repeated after %.1f s, not %.1f s, and a dead peer is noticed after %.0f s, not %.0f s.",
		     try_s, waits.try_s, try_s * waits.tries, waits.total_s);
}

/**
 * advise_recv_queue - give a larger receive queue for MADs as the fix
 * @finding: a finding that has no line yet
 * @host: a host like those that are to get it
 * @hosts: which those are; a constant
 *
 * A queue that causes no duplicates holds less than one try's worth of MADs. So one that is 16
 * times as long holds less than a request's 16 tries. A still longer one could lose connections.
 */
void advise_recv_queue(struct finding *finding, const struct cm_host *host, const char *hosts)
{
	int64_t size = recv_queue_size(host);

	if (size >= MAX_RECV_QUEUE_SIZE) {
		finding_advice(finding,
			       "recv_queue_size is as large as it can be, so start fewer connections at once.");
		return;
	}
	fix_lines_of_setting(finding->lines, FIX_RING,
			     (int)MIN(size * (IBA_CM_MAX_RETRIES + 1), MAX_RECV_QUEUE_SIZE));
	finding_line(finding, "shell", "%s", advice_initramfs(host));
	finding_cost(finding, "%s", fix_cost(FIX_RING));
	finding->hosts = hosts;
}
