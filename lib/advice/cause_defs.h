/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Every cause of trouble, whether a simulation, counters, a capture or a fleet shows it. Whoever
 * includes this defines CAUSE(name, id, weight, role, summary, fix), as in struct cause_info.
 * Rows may share an id.
 */
#define TAKE_A_SNAPSHOT \
	"That may be stray loss over months, or one launch that failed. Only --since can tell: run \"cmstat --json > FILE\" before a launch, and \"cmstat check --since FILE\" after it."
#define GIVE_A_GUID \
	"A CM tells its peers apart by node GUID and QP number, so it rejects new connections as stale and ends live ones. Give each adapter or VF a GUID of its own; for a VF: ip link set PF vf N node_guid GUID."
#define RUN_TRACE_THERE \
	"Run \"cmstat trace\" on the peer, which shows why it does not answer. If no REQ reaches it, see whether its port is up, and check the VLAN, the P_Key, and on RoCE a firewall that drops UDP port 4791."
#define NOTHING_LISTENS \
	"No timeout helps. Most often nothing listens on that port yet, or the program refuses the client."

/* A host that keeps its peers waiting */
CAUSE(HOST_SLOW, "host-slow", PROBLEM, CULPRIT, "this host is too slow for its peers",
	"Fixes that need no module: have the program take CM events in a thread of its own, or start fewer connections at once. The patched ib_cm asks for more time (MRA) while a request waits, unless auto_mra is off. If only the clients can have it, raise cm_response_timeout there.")
CAUSE(HOST_SLOW_WITH_MRAS, "host-slow", PROBLEM, CULPRIT, "this host is too slow for its peers",
	"The patched ib_cm keeps peers waiting, but shortens no accept. Find out what delays the listener, spread the connections over more listeners, or connect fewer peers at launch.")
CAUSE(HOST_SLOW_NO_MRA_EXISTS, "host-slow", PROBLEM, CULPRIT, "this host is too slow for its peers",
	"SIDR and DREQ have no MRA, so only a longer cm_response_timeout on the clients gives it more time. Or start fewer connections at once.")
CAUSE(LISTENER_HUNG, "listener-hung", PROBLEM, CULPRIT,
	"a listener here does not answer, though its host asks for more time (MRA)",
	"If it hangs, no setting helps: find the program, and see why it takes no CM events. If it is only slow, raise mra_service_timeout.")
CAUSE(PROCESS_STUCK, "process-stuck", PROBLEM, CULPRIT, "a process here does not answer its peers",
	"See why it takes no CM events: it may be stopped, swapping, or busy with other work. For a listener in the kernel, \"ps -eo stat,comm\" shows an ib_cm worker in state D. No setting makes it answer.")
CAUSE(BACKLOG, "backlog-overflow", PROBLEM, CULPRIT, "a listener's backlog overflows",
	"Raise net.rdma_ucm.max_backlog before the program listens. It must also ask rdma_listen() for that much, or for 0. If it asks for less, the patched ib_cm parks such requests until there is room.")
CAUSE(BACKLOG_AND_DEADLINE, "backlog-overflow", PROBLEM, CULPRIT, "a listener's backlog overflows",
	"Do not raise the backlog: clients have a deadline, and behind a longer queue more of them miss it. Make the listener accept faster, or start fewer clients at once.")
CAUSE(DROPPED, "requests-dropped", PROBLEM, CULPRIT, "requests reach this host, and its CM does not answer them",
	"Either the CM drops them in silence, as it does when it cannot resolve the way back (ARP, route, GID, VLAN): ping a client from here. Or a listener in the kernel blocks the CM's queue: \"ps -eo stat,comm\" then shows an ib_cm worker in state D. No sysctl helps.")
CAUSE(MAX_PENDING, "pending-overflow", PROBLEM, CULPRIT, "a listener's queue overflows",
	"A REQ that is dropped past max_pending earns no MRA, so its sender may give up. Raise max_pending.")
CAUSE(RING, "ring-drops", PROBLEM, CULPRIT, "its port's receive queue overflows",
	"A dropped message earns no MRA, and a longer timeout makes it wait longer. Start fewer connections at once, or raise ib_core's recv_queue_size if the host takes hundreds of MADs a second.")
CAUSE(LOST_HERE, "mads-lost", PROBLEM, CULPRIT, "messages to or from this host are lost",
	"Either its port's receive queue overflows, or its link is bad. ibqueryerrors shows a bad link. If there is none, start fewer connections at once, or raise ib_core's recv_queue_size.")
CAUSE(FAILOVER_SILENT, "failover-silent", PROBLEM, CULPRIT,
	"a listener here accepted nothing for all of its clients' tries",
	"Its port is one of failover_services, so it did not ask for more time (MRA), as on stock. If it is only slow, raise failover_timeout on the clients.")
CAUSE(FAILOVER_STOCK, "failover-stock-clients", PROBLEM, CULPRIT,
	"a listener here had not reached stock clients when their tries ran out",
	"Its port is one of failover_services, for which only patched clients wait longer. Run the patched module on the clients, or have them connect again.")
CAUSE(SLOW_RTU, "slow-rtu", PROBLEM, CULPRIT, "a client did not confirm the REP (RTU) in time",
	"Find out what delays the client's program. The patched ib_cm on the client asks for more time (MRA).")
CAUSE(HOST_DOWN, "host-down", PROBLEM, CULPRIT, "this host went down, or out of reach", NULL)
CAUSE(PORT_DOWN, "port-down", PROBLEM, CULPRIT, "the port is not active, so no peer can reach it",
	"Peers see UNREACHABLE, and no CM setting helps.")
CAUSE(LINK_FLAPPED, "link-flapped", NOTE, UNCLEAR, "the link was down for a time",
	"Check its cable and its switch port.")
CAUSE(CM_UNLOADED, "cm-unloaded", PROBLEM, CULPRIT,
	"ib_cm is not loaded, so the host answers no request", NULL)
CAUSE(ZERO_GUID, "node-guid", PROBLEM, NONE, "an adapter's node GUID is 0",
	GIVE_A_GUID)
CAUSE(SHARED_GUID, "node-guid", PROBLEM, NONE, "two hosts have one node GUID",
	GIVE_A_GUID)
CAUSE(ONE_WAY, "one-way", PROBLEM, CULPRIT, "its replies do not reach the client, which goes on asking",
	"Check the way from the listener to the client: ARP, route, VLAN, and a firewall for UDP port 4791. Or the client's CM queue is blocked: \"cmstat check\" there then shows REPs received.")
CAUSE(SEND_FAILED, "send-failed", PROBLEM, CULPRIT, "this host could not send its requests", NULL)

/* A host that waits */
CAUSE(PEERS_SILENT, "peers-slow", PROBLEM, VICTIM, "peers are too slow to answer, or out of reach",
	"\"cmstat fleet\" names the hosts that cause it.")
CAUSE(PEERS_SLOW, "peers-slow", PROBLEM, VICTIM, "peers are alive but slow to answer",
	"\"cmstat fleet\" names the hosts that cause it.")
CAUSE(REQUEST_STUCK, "request-stuck", PROBLEM, VICTIM, "requests of this host are stuck",
	RUN_TRACE_THERE)
CAUSE(NO_ANSWER, "peers-slow", PROBLEM, VICTIM, "peers are too slow to answer, or out of reach",
	RUN_TRACE_THERE)
CAUSE(TEARDOWN_STUCK, "teardown-stuck", PROBLEM, VICTIM, "disconnections wait for their peers",
	"The peer is down, or its program has not disconnected too. No connection is lost by that, and each wait ends with its last try.")
CAUSE(TEARDOWN_SLOW, "teardown-slow", PROBLEM, VICTIM, "peers are slow to confirm disconnections",
	"No connection is lost by that, and there is no MRA for a DREQ.")
CAUSE(TEARDOWN_UNANSWERED, "teardown-slow", PROBLEM, VICTIM, "peers are gone, and did not confirm disconnections",
	"No connection is lost by that, but each disconnect waits for all of its tries.")
CAUSE(PEERS_WERE_SLOW, "needs-since", UNKNOWN, VICTIM,
	"peers were slow at some time since the boot", TAKE_A_SNAPSHOT)
CAUSE(HOST_WAS_SLOW, "needs-since", UNKNOWN, UNCLEAR,
	"this host may have been slow at some time since the boot", TAKE_A_SNAPSHOT)

/* Rejections */
CAUSE(HOST_REJECTS, "host-rejects", PROBLEM, CULPRIT, "this host rejects requests",
	"No timeout helps. See whether the program was listening, and what its log says.")
CAUSE(NOT_LISTENING, "host-rejects", PROBLEM, CULPRIT, "this host rejects requests, as nothing listens on their port yet",
	"No timeout helps. Start the listener before its clients, or have them connect again.")
CAUSE(REJ_BY_RDMA_CM, "host-rejects", PROBLEM, CULPRIT, "this host rejects requests before a listener sees them",
	"Either the listener is bound to another address or network namespace, or the route back to the client does not lead through the port that the request came in on. Compare \"cmstat list\" and \"ip route get CLIENT from ADDRESS\" with the address that the client asks for.")
CAUSE(REJ_RESOURCES, "host-rejects", PROBLEM, CULPRIT, "this host rejects requests, because it is out of resources",
	"No timeout helps. Compare \"rdma resource\" there with the limits in \"ibv_devinfo -v\", and check its free memory and \"ulimit -l\".")
CAUSE(REJ_FORGOTTEN, "host-rejects", PROBLEM, CULPRIT, "this host rejects requests that it has given up or does not know",
	"Its program has exited or closed them, or the host has rebooted. The next attempt should succeed.")
CAUSE(REJ_PATH, "host-rejects", PROBLEM, CULPRIT, "this host rejects the path that requests name",
	"No timeout helps. Both ends must agree on the GID or LID, the RoCE version, the VLAN, the P_Key and the MTU. Compare \"ibv_devinfo -v\" on both, and restart a path cache such as ibacm after the fabric has changed.")
CAUSE(REJ_REDIRECT, "host-rejects", PROBLEM, CULPRIT, "this host sends requests on to another port",
	"That is usual for some storage targets, and an SRP client follows it. Connect other clients to that port.")
CAUSE(REJ_PARAMETERS, "host-rejects", PROBLEM, CULPRIT, "this host rejects what requests ask for",
	"No timeout helps. Run the same version of the program at both ends, with the same transport and queue settings.")
CAUSE(LISTENER_REFUSES, "listener-refuses", PROBLEM, CULPRIT,
	"a listener here refused requests with -ENOMEM each time", NULL)
CAUSE(REJECTED, "requests-rejected", PROBLEM, VICTIM, "peers reject requests", NOTHING_LISTENS)
CAUSE(ALL_REJECTED, "requests-rejected", PROBLEM, VICTIM, "no request came up: peers reject them",
	NOTHING_LISTENS)
CAUSE(REPLIES_REJECTED, "replies-rejected", PROBLEM, CULPRIT,
	"a client rejected the replies (REP) to its own requests", NULL)
CAUSE(STALE, "stale-connection", PROBLEM, CULPRIT,
	"this host still had a connection with the client's QP number (REJ 10, stale)",
	"The next attempt succeeds.")
CAUSE(WITHDRAWN, "requests-withdrawn", PROBLEM, UNCLEAR, "a program here withdraws its requests",
	"The program has a deadline of its own, or it exited, or it refused the replies. No CM timeout and no MRA helps: raise that deadline, or make the listener faster.")
CAUSE(DEADLINE, "clients-withdrew", PROBLEM, UNCLEAR, "clients give up on this host",
	"The listener is slower than the clients' own deadline, or they exited. No CM timeout and no MRA helps: make it accept faster, start fewer clients at once, or raise their deadline.")
CAUSE(SMB_PORTS, "smb-second-port", NOTE, NONE, "some requests were rejected, as is usual for an SMB client",
	"It tries port 5445 and then 445, so each of its connections follows a REJ.")
CAUSE(CROSSED, "requests-crossed", NOTE, UNCLEAR,
	"some requests were rejected, as is usual where they cross",
	"libfabric's ofi_rxm and Lustre keep one of two requests that cross. If the job uses neither, they are lost connections.")

/* What ends a connection before its REQ, or on its own host */
CAUSE(ADDRESS, "address-error", PROBLEM, NONE, "the peer's IP address was not resolved",
	"The CM is not at fault, and the module cannot help. Ping the peer through the RDMA interface. If only large jobs fail, the neighbour table may be full: raise net.ipv4.neigh.default.gc_thresh3.")
CAUSE(NO_RDMA_DEVICE, "address-error", PROBLEM, NONE, "the route to the peer leads to no RDMA device",
	"Use the address of the peer's RDMA interface. \"ip route get ADDRESS\" must name an interface that \"rdma link\" has, or IPoIB's.")
CAUSE(ROUTE, "route-error", PROBLEM, NONE, "there is no path to the peer",
	"The CM is not at fault, and the module cannot help. On InfiniBand, see whether both ports are active and share a P_Key: \"saquery -p --src-to-dst LID:LID\". On RoCE, see whether the interface is up.")
CAUSE(CONNECT_ERROR, "connect-error", PROBLEM, NONE, "this host could not set up its end",
	"The kernel's log may say why: a queue pair could not be changed, or the adapter has gone.")

/* The fabric, and a job as a whole */
CAUSE(PATH, "path-timeout", PROBLEM, NONE,
	"the SA did not answer their path record queries in time",
	"The CM is not at fault, and the module cannot help; a path record cache does.")
CAUSE(MADS_LOST, "mads-lost", PROBLEM, NONE, "messages are lost or late on their way",
	"Look for bad links with ibqueryerrors.")
CAUSE(MADS_DOUBLED, "mads-doubled", UNKNOWN, NONE,
	"there are duplicates that no host here has sent",
	"Their senders still wait, or have no snapshot here, or the network delivers packets twice. Take the snapshots again once the job has ended, or run \"cmstat trace\".")
CAUSE(UNEXPLAINED, "no-culprit", UNKNOWN, NONE, "nothing here shows which host is at fault",
	"Run \"cmstat trace\" on a victim during a launch. For a simulation, run \"cmstat capture\" on the file of \"cmstorm run --pcap\".")
CAUSE(CULPRIT_UNSEEN, "culprit-unseen", UNKNOWN, NONE,
	"the likeliest cause is a host that is missing or has restarted",
	"Messages were lost or rejected, as they are when a host is down or has rebooted. See the logs of the hosts under \"Cannot tell\".")
CAUSE(ONLY_CROSSED, "requests-crossed", UNKNOWN, NONE,
	"some requests were rejected, and nothing else went wrong",
	"That is healthy under libfabric's ofi_rxm and Lustre, which keep one of two requests that cross. With other programs, \"cmstat trace\" gives the reason.")
CAUSE(SIDR_UNSEEN, "sidr-unseen", UNKNOWN, NONE,
	"all SIDR requests were answered, perhaps with a refusal",
	"No counter holds the answer. \"cmstat trace\" shows it.")
CAUSE(CM_UNUSED, "cm-unused", PROBLEM, NONE, "nothing here uses the CM, so no CM setting can help",
	"MPI over UCX, SMC-R and iWARP connect without ib_cm, and a job that fails to resolve addresses or routes never gets to it. If this is a server, requests may not reach it: look for a firewall on UDP port 4791, and compare the RoCE version, the VLAN and the P_Key. A REQ to a silent peer is counted only after its last try: check again once the job has failed.")

/* What could not be seen */
CAUSE(NO_PORTS, "no-ports", UNKNOWN, NONE, "there are no CM counters to judge", NULL)
CAUSE(OTHER_NAMESPACE, "other-namespace", UNKNOWN, NONE, "ib_cm is loaded, but no port here shows its counters",
	"They cannot be seen from a container or another network namespace: run cmstat on the host. If this is the host, its adapters do not use the CM, as EFA and usNIC do not.")
CAUSE(COUNTERS_MISSING, "counters-missing", UNKNOWN, NONE, "CM counters are missing", NULL)
CAUSE(SNAPSHOT_DAMAGED, "snapshot-damaged", UNKNOWN, NONE, "its snapshot is cut off or damaged",
	NULL)
CAUSE(SNAPSHOT_MISSING, "snapshot-missing", UNKNOWN, NONE, "it left no snapshot", NULL)
CAUSE(NO_EARLIER_SNAPSHOT, "no-earlier-snapshot", UNKNOWN, NONE, "it has no snapshot from before the job",
	"Its counters may be of any time since the boot, so they were not judged.")
CAUSE(HOST_REBOOTED, "host-rebooted", UNKNOWN, NONE, "it has rebooted", NULL)
CAUSE(COUNTERS_RESTARTED, "counters-restarted", UNKNOWN, NONE,
	"its ib_cm or its driver was unloaded", NULL)
CAUSE(FILE_UNREAD, "file-unread", NOTE, NONE, "a file of module options was not checked", NULL)

/* The module and its options */
CAUSE(MODULE_REFUSED, "module-not-loaded", PROBLEM, NONE,
	"the patched ib_cm is installed, but no ib_cm is loaded",
	"Either nothing has loaded it, or it was refused: for its signature, an option, or a symbol's version. The line below loads it, or shows why not. If it is refused, remove it: the host has no CM until then.")
CAUSE(MODULE_ALONE, "module-not-loaded", PROBLEM, NONE,
	"the patched ib_cm is loaded, but rdma_cm is not",
	"Either nothing has loaded rdma_cm, or it does not fit this ib_cm. The line below loads it, or shows why not. If it \"disagrees about version of symbol\", remove the patched module, or build it for this RDMA stack.")
CAUSE(MODULE_INSTALLED, "module-not-loaded", PROBLEM, NONE,
	"the patched ib_cm is installed, but the stock one is loaded", NULL)
CAUSE(MODULE_CONFIGURED, "module-not-loaded", PROBLEM, NONE,
	"the patched ib_cm is configured, but the stock one is loaded", NULL)
CAUSE(MODULE_OFF, "module-off", NOTE, NONE, "the patched ib_cm is loaded, but switched off", NULL)
CAUSE(NOT_FAILOVER, "not-failover", NOTE, NONE,
	"a listener in the kernel is on a port that is no failover service",
	"If it hangs, its clients wait many minutes longer than on stock before they try another server.")
CAUSE(OFED_OPTION, "ofed-option", PROBLEM, NONE, "an option of the old OFED has no effect here",
	"Replace it with the line below.")
CAUSE(BAD_VALUE, "bad-option", PROBLEM, NONE,
	"a bad value will keep the patched ib_cm from loading", NULL)
CAUSE(UNKNOWN_OPTION, "bad-option", PROBLEM, NONE, "ib_cm ignores an option that it does not know",
	NULL)
CAUSE(COMMENTED_OPTION, "bad-option", PROBLEM, NONE,
	"an option in a comment is passed to ib_cm all the same",
	"modprobe has no comments at the end of a line, and a bad value there keeps the patched ib_cm from loading. Put the comment on a line of its own.")
CAUSE(IGNORED_LINE, "bad-option", PROBLEM, NONE, "modprobe ignores a line of options",
	"Write \"options\" in lower case, and save the file without a byte order mark.")
CAUSE(NOT_IN_FORCE, "option-not-in-force", NOTE, NONE, "an option differs from the value in force",
	NULL)

/* Trouble that is mistaken for the CM's */
CAUSE(ROCE_MTU, "roce-mtu", PROBLEM, NONE, "the link's MTU keeps RoCE under 4096", NULL)
CAUSE(ROCE_MTU_UNSEEN, "roce-mtu-unseen", NOTE, NONE, "the link's MTU was not checked", NULL)
CAUSE(REGIONS, "regions-exhausted", PROBLEM, NONE,
	"too few memory regions are left for another NVMe subsystem",
	"It will fail with \"failed to initialize MR pool\", which is no fault of the CM. Connect with fewer or shorter queues; the line below finds them for N subsystems.")
CAUSE(REGIONS_UNSEEN, "regions-unseen", NOTE, NONE, "memory regions were not checked", NULL)
CAUSE(SMC_FALLBACK, "smc-fallback", PROBLEM, NONE, "SMC connections fell back to TCP",
	"SMC does not use the CM.")
CAUSE(SMC_UNSEEN, "smc-unseen", NOTE, NONE, "SMC's fallbacks were not checked", NULL)
CAUSE(SMC_FEW_BUFFERS, "smc-buffers", PROBLEM, NONE,
	"SMC-R has fewer receive buffers than send buffers", NULL)
CAUSE(SMC_BUFFERS, "smc-buffers", NOTE, NONE, "SMC-R's buffers should match those of its peers",
	NULL)
