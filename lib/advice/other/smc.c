// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* SMC-R connects over TCP and never uses the CM. When it cannot go on, it stays on TCP. */
#include <inttypes.h>

#include "advice/finding.h"

/* The kernel's defaults keep three receive buffers for each send buffer. */
#define RECV_PER_SEND_WR 3
#define MAX_WR 2048

#define SAME_EID \
	"With RoCE v2 only, as on Soft-RoCE, both hosts need the same user EID (smcr ueid add)."

/* The codes are those of the kernel's net/smc/smc_clc.h. */
static const struct reason {
	uint32_t code;
	const char *meaning;
	const char *advice;
} reasons[] = {
	{ 0x01010000, "no memory for the buffers",
	  "net.smc.smcr_buf_type = 2 allows buffers that are not contiguous." },
	{ 0x02010000, "the RDMA link was not confirmed in time",
	  "See whether RDMA packets pass between the hosts at all." },
	{ 0x02020000, "a further RDMA link was not added in time", NULL },
	{ 0x03000000, "a fault in the configuration", NULL },
	{ 0x03010000, "the peer did not offer SMC",
	  "Both programs must open SMC sockets, and nothing between them may strip the TCP option." },
	{ 0x03020000, "the socket uses IPsec", NULL },
	{ 0x03030000, "no usable SMC device was found",
	  "The TCP connection's interface needs an active RoCE port. " SAME_EID },
	{ 0x03030001, "no SMC-D device was found", NULL },
	{ 0x03030002, "no SMC-R device was found",
	  "The TCP connection's interface needs an active RoCE port. " SAME_EID },
	{ 0x03030003, "the hardware lacks ISM version 2", NULL },
	{ 0x03030004, "the peer sent no version 2 extension", SAME_EID },
	{ 0x03030005, "the peer sent no SMC-D version 2 extension", NULL },
	{ 0x03030006, "the peer sent no system EID", NULL },
	{ 0x03030007, "no SMC-D version 2 device was found", NULL },
	{ 0x03030008, "the peer sent no user EID", SAME_EID },
	{ 0x03030009, "the hosts found no common release", NULL },
	{ 0x0303000a, "the hosts disagree on connections for each link group", NULL },
	{ 0x0303000b, "the hosts disagree on links for each link group", NULL },
	{ 0x03040000, "one host offers SMC-R and the other SMC-D", NULL },
	{ 0x03050000, "the peer marks its buffers in a way that Linux does not", NULL },
	{ 0x03060000, "the socket uses TCP Fast Open or another option that SMC lacks", NULL },
	{ 0x03070000, "the hosts are in different IP subnets",
	  "Only SMC version 2 crosses subnets; it needs the same user EID on both hosts." },
	{ 0x03080000, "the interface's VLAN could not be found", NULL },
	{ 0x03090000, "the VLAN could not be registered with the ISM device", NULL },
	{ 0x030a0000, "the link group has no active link", NULL },
	{ 0x030b0000, "the link that the server named was not found", NULL },
	{ 0x030c0000, "the SMC versions differ", NULL },
	{ 0x030d0000, "SMC-D has run out of buffers", NULL },
	{ 0x030e0000, "there is no route to the peer's RoCE address", NULL },
	{ 0x030f0000, "the hosts disagree on whether a router lies between them", NULL },
	{ 0x04000000, "the hosts' link groups are out of step", NULL },
	{ 0x05000000, "the peer declined", "Run \"cmstat check\" on the peer for its reason." },
	{ 0x09990000, "an internal error", NULL },
	{ 0x09990001, "a remote key could not be stored", NULL },
	{ 0x09990002, "the queue pair could not be made ready", NULL },
	{ 0x09990003, "a buffer could not be registered with the device", NULL },
};

static const struct reason *find_reason(uint32_t code)
{
	static const struct reason unknown = { 0, "a reason newer than this cmstat", NULL };

	for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
		if (reasons[i].code == code)
			return &reasons[i];
	return &unknown;
}

static void report_fallback(struct diagnosis *diagnosis, const struct smc_fallback *fallback)
{
	const struct reason *reason = find_reason(fallback->code);
	struct finding *finding = finding_add(diagnosis, CAUSE_SMC_FALLBACK, NULL);

	finding_evidence(finding, "%" PRIu64 " that this host %s: %s (0x%08" PRIx32 ").",
			 fallback->count, fallback->server ? "accepted" : "opened",
			 reason->meaning, fallback->code);
	if (reason->advice)
		finding_advice(finding, "%s", reason->advice);
}

static void check_buffers(struct diagnosis *diagnosis)
{
	int64_t send = diagnosis->host->setup.smc_send_wr, recv = diagnosis->host->setup.smc_recv_wr;
	struct finding *finding;

	if (send == TREE_ABSENT || recv == TREE_ABSENT)
		return;
	finding = finding_add(diagnosis, recv < send ? CAUSE_SMC_FEW_BUFFERS : CAUSE_SMC_BUFFERS, NULL);
	finding_evidence(finding,
			 "smcr_max_send_wr is %" PRId64 " and smcr_max_recv_wr is %" PRId64 ".",
			 send, recv);
	finding_advice(finding,
		       "Peers do not negotiate them. A mismatch, where a peer's smcr_max_send_wr is over %" PRId64 " or its smcr_max_recv_wr is under %" PRId64 ", lets the sender overrun the receiver: the link waits and retries (RNR), so it slows down without falling back. A kernel without these settings has 16 and 48.",
		       recv, send);
	if (recv >= send)
		return;
	finding_line(finding, "/etc/sysctl.d/smc.conf", "net.smc.smcr_max_recv_wr = %" PRId64,
		     MIN(RECV_PER_SEND_WR * send, MAX_WR));
	/* sysctl.d sets only the keys of modules that are loaded by then. */
	finding_line(finding, "/etc/modules-load.d/smc.conf", "smc");
}

/**
 * check_smc - report SMC's fallbacks to TCP, and its buffer settings
 * @diagnosis: gets the findings
 */
void check_smc(struct diagnosis *diagnosis)
{
	const struct cm_host *host = diagnosis->host;
	const GArray *fallbacks = host->smc_fallbacks;

	if (!fallbacks && host->setup.has_smc)
		finding_evidence(finding_add(diagnosis, CAUSE_SMC_UNSEEN, NULL),
				 "Only the running kernel reports them, through netlink.");
	for (guint i = 0; fallbacks && i < fallbacks->len; i++) {
		const struct smc_fallback *one = &g_array_index(fallbacks, struct smc_fallback, i);

		if (one->count)
			report_fallback(diagnosis, one);
	}
	check_buffers(diagnosis);
}
