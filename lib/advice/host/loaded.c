// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Whether the patched ib_cm, where it is installed, is the one that runs; and if not, why. */
#include <string.h>

#include "advice/host/advise.h"

static void advise_rebuild(struct finding *finding, const struct cm_host *host)
{
	const struct cm_setup *setup = &host->setup;

	if (setup->refusal)
		finding_evidence(finding, "Its package has left Linux %s its own module: %s.",
				 host->release, setup->refusal);
	else
		finding_evidence(finding, "None is installed for the running kernel, %s.",
				 host->release);
	if (g_str_has_prefix(setup->installed, "/usr/lib/ib-cm/")) {
		finding_advice(finding, "Once the cause is gone, run the line below, and reboot.");
		finding_line(finding, "shell", "/usr/lib/ib-cm/select");
	} else if (setup->ofed) {
		finding_advice(finding,
			       "Remove any other package of the patched ib_cm. Build the module for this kernel's DOCA or MLNX_OFED, and reboot.");
		finding_line(finding, "shell", "make install-ofed && %s", advice_initramfs(host));
	} else if (strstr(setup->installed, "/dkms")) {
		finding_advice(finding, "Build it for this kernel, and reboot.");
		finding_line(finding, "shell", "dkms autoinstall && %s", advice_initramfs(host));
	} else {
		finding_advice(finding,
			       "Build it for this kernel, with \"dkms autoinstall\" or as a new kmod-ib-cm, and reboot.");
	}
}

static void report_stock(struct diagnosis *diagnosis)
{
	const struct cm_host *host = diagnosis->host;
	const struct cm_setup *setup = &host->setup;
	struct finding *finding = finding_add(diagnosis, CAUSE_MODULE_INSTALLED, NULL);

	finding_evidence(finding, "%s exists, and the loaded ib_cm has no parameter auto_mra.",
			 setup->installed);
	if (setup->installed_elsewhere) {
		advise_rebuild(finding, host);
	} else if (setup->ofed && !strstr(setup->installed, "/updates/ib-cm/")) {
		finding_advice(finding, "%s Build it from their source, and reboot.",
			       g_str_has_suffix(setup->installed, ".stock") ?
			       "An update of DOCA or MLNX_OFED has brought their module back, or it was loaded before ours was installed." :
			       "The installed module does not fit the RDMA stack of DOCA or MLNX_OFED. Remove its package.");
		finding_line(finding, "shell", "make install-ofed && %s", advice_initramfs(host));
	} else {
		finding_advice(finding,
			       "The module was loaded before the installation, or from an older initramfs or node image. Rebuild the initramfs or the image, and reboot.");
		finding_line(finding, "shell", "depmod -a && %s", advice_initramfs(host));
	}
}

/**
 * cm_cannot_load - whether check_loaded() finds that the patched module may keep the CM from use
 * @host: the host
 *
 * Return: true if so. That the CM is unused then means nothing.
 */
bool cm_cannot_load(const struct cm_host *host)
{
	if (host->module == MODULE_PATCHED)
		return host->setup.lacks_rdma_cm;
	return host->module == MODULE_ABSENT && host->setup.has_core && host->setup.installed &&
	       !host->setup.installed_elsewhere;
}

/**
 * check_loaded - judge whether the installed module is in use
 * @diagnosis: gets the finding
 */
void check_loaded(struct diagnosis *diagnosis)
{
	const struct cm_host *host = diagnosis->host;
	struct finding *finding;

	if (host->module == MODULE_STOCK && host->setup.installed)
		report_stock(diagnosis);
	if (!cm_cannot_load(host))
		return;
	if (host->module == MODULE_PATCHED) {
		finding = finding_add(diagnosis, CAUSE_MODULE_ALONE, NULL);
		finding_evidence(finding, "There is no /sys/module/rdma_cm, which MPI and storage need.");
	} else {
		finding = finding_add(diagnosis, CAUSE_MODULE_REFUSED, NULL);
		finding_evidence(finding, "%s exists, and ib_core is loaded.", host->setup.installed);
		if (host->setup.signed_only)
			finding_evidence(finding,
					 "This kernel loads only modules that are signed with an enrolled key, as under Secure Boot.");
	}
	finding_line(finding, "shell", "modprobe rdma_ucm || dmesg | tail");
}
