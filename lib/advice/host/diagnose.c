// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include "advice/finding.h"

/**
 * diagnose - run every check on a host
 * @diagnosis: has the host, and gets the findings
 */
void diagnose(struct diagnosis *diagnosis)
{
	g_autoptr(GError) error = NULL;

	check_ids(diagnosis);
	if (cm_host_require_ports(diagnosis->host, &error))
		check_ports(diagnosis);
	else
		finding_evidence(finding_add(diagnosis, CAUSE_NO_PORTS, NULL),
				 "There is %s", error->message);
	check_loaded(diagnosis);
	check_setup(diagnosis);
	check_regions(diagnosis);
	check_smc(diagnosis);
	check_roce_mtu(diagnosis);
}
