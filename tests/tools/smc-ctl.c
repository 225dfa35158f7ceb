// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The two things that the tests need of smc-tools, which Debian does not have.
 *
 *	smc-ctl ueid NAME	adds a user EID
 *	smc-ctl clients		prints how many connections came up as SMC-R version 2
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <linux/smc.h>

#include "host/netlink.h"

static int print_requested(struct nl_msg *reply, void *data G_GNUC_UNUSED)
{
	struct nlattr *stats = nlmsg_find_attr(nlmsg_hdr(reply), GENL_HDRLEN, SMC_GEN_STATS);
	struct nlattr *count = netlink_nested(netlink_nested(stats, SMC_NLA_STATS_SMCR_TECH),
					      SMC_NLA_STATS_T_CLNT_V2_SUCC);

	if (!count)
		return -NLE_MISSING_ATTR;
	printf("%" PRIu64 "\n", nla_get_u64(count));
	return NL_OK;
}

int main(int argc, char **argv)
{
	bool adds = argc == 3 && !strcmp(argv[1], "ueid");
	char eid[SMC_MAX_EID_LEN + 1];
	struct nl_msg *request;

	if (!adds && (argc != 2 || strcmp(argv[1], "clients") != 0)) {
		fputs("Usage: smc-ctl ueid NAME | smc-ctl clients\n", stderr);
		return 2;
	}
	request = netlink_smc_request(adds ? SMC_NETLINK_ADD_UEID : SMC_NETLINK_GET_STATS,
				      adds ? 0 : NLM_F_DUMP);
	if (request && adds) {
		snprintf(eid, sizeof(eid), "%-*s", SMC_MAX_EID_LEN, argv[2]);
		nla_put_string(request, SMC_NLA_EID_TABLE_ENTRY, eid);
	}
	if (netlink_ask(NETLINK_GENERIC, request, print_requested, NULL))
		return 0;
	fputs("smc-ctl: the kernel has refused\n", stderr);
	return 1;
}
