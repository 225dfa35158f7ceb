// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The two things that the tests need of smc-tools, which Debian does not have.
 *
 *	smc-ctl ueid NAME	adds a user EID
 *	smc-ctl dialled		prints how many connections came up as SMC-R version 2
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <linux/smc.h>

#include "host/netlink.h"

static int print_dialled(const struct nlmsghdr *reply, void *data G_GNUC_UNUSED)
{
	const struct nlattr *attr = netlink_find(reply, GENL_HDRLEN, SMC_GEN_STATS);

	attr = attr ? netlink_find_nested(attr, SMC_NLA_STATS_SMCR_TECH) : NULL;
	attr = attr ? netlink_find_nested(attr, SMC_NLA_STATS_T_CLNT_V2_SUCC) : NULL;
	if (!attr)
		return MNL_CB_ERROR;
	printf("%" PRIu64 "\n", mnl_attr_get_u64(attr));
	return MNL_CB_OK;
}

int main(int argc, char **argv)
{
	bool adds = argc == 3 && !strcmp(argv[1], "ueid");
	struct netlink_buffer buffer = {};
	char eid[SMC_MAX_EID_LEN + 1];
	struct nlmsghdr *request;

	if (!adds && (argc != 2 || strcmp(argv[1], "dialled") != 0)) {
		fputs("Usage: smc-ctl ueid NAME | smc-ctl dialled\n", stderr);
		return 2;
	}
	request = netlink_smc_request(&buffer, adds ? SMC_NETLINK_ADD_UEID : SMC_NETLINK_GET_STATS,
				      adds ? NLM_F_ACK : NLM_F_DUMP);
	if (request && adds) {
		snprintf(eid, sizeof(eid), "%-*s", SMC_MAX_EID_LEN, argv[2]);
		mnl_attr_put_strz(request, SMC_NLA_EID_TABLE_ENTRY, eid);
	}
	if (request && netlink_ask(NETLINK_GENERIC, request, print_dialled, NULL))
		return 0;
	perror("smc-ctl");
	return 1;
}
