// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/* Each query is sent from the node that it is for, so it needs no route and no cable. */
#include "engine/fabric/query.h"

#include <endian.h>
#include <infiniband/mad.h>
#include <infiniband/sa.h>
#include <infiniband/umad_sa.h>
#include <string.h>

#include "base/byteorder.h"
#include "base/error.h"

#define PERMISSIVE_LID 0xffff
#define PORT_STATE_ACTIVE 4
#define DEFAULT_SUBNET_PREFIX 0xfe80000000000000ULL

/* The bits of a PathRecord's component mask: IBA volume 1, 15.2.5.16. */
#define PATH_MASK_DGID (1 << 2)
#define PATH_MASK_SGID (1 << 3)
#define PATH_MASK_REVERSIBLE (1 << 11)
#define PATH_MASK_NUM_PATH (1 << 12)
#define PATH_SL_BITS 0xf

static void start_get(uint8_t *mad, int class, int version, int attribute, unsigned int modifier)
{
	mad_set_field(mad, 0, IB_MAD_BASEVER_F, 1);
	mad_set_field(mad, 0, IB_MAD_MGMTCLASS_F, class);
	mad_set_field(mad, 0, IB_MAD_CLASSVER_F, version);
	mad_set_field(mad, 0, IB_MAD_METHOD_F, IB_MAD_METHOD_GET);
	mad_set_field(mad, 0, IB_MAD_ATTRID_F, attribute);
	mad_set_field(mad, 0, IB_MAD_ATTRMOD_F, modifier);
}

static bool send_get(struct ibsim *sim, int slot, int attribute, unsigned int modifier,
		     GError **error)
{
	struct ibsim_packet packet = { .dlid = PERMISSIVE_LID, .slid = PERMISSIVE_LID };

	start_get(packet.mad, IB_SMI_DIRECT_CLASS, 1, attribute, modifier);
	mad_set_field(packet.mad, 0, IB_DRSMP_DRSLID_F, PERMISSIVE_LID);
	mad_set_field(packet.mad, 0, IB_DRSMP_DRDLID_F, PERMISSIVE_LID);
	return ibsim_send(sim, slot, &packet, error);
}

/* Gets an attribute for @count modifiers in a row. ibsim answers in the order of the questions. */
static bool get_attributes(struct ibsim *sim, const struct node *node, int attribute,
			   unsigned int first, unsigned int count, uint8_t *data, GError **error)
{
	int slot = ibsim_attach(sim, node, error);
	struct ibsim_packet packet;

	if (slot < 0 || !ibsim_settle(sim, error))
		return false;
	for (unsigned int sent = 0, i = 0; i < count; i++) {
		for (; sent < MIN(count, i + IBSIM_MAX_IN_FLIGHT); sent++)
			if (!send_get(sim, slot, attribute, first + sent, error))
				return false;
		if (ibsim_receive(sim, &packet, error) < 0)
			return false;
		if (packet.status || mad_get_field(packet.mad, 0, IB_DRSMP_STATUS_F) ||
		    mad_get_field(packet.mad, 0, IB_MAD_ATTRMOD_F) != first + i)
			return error_broken(error, "ibsim did not give attribute %#x (%u) of \"%s\"",
					    attribute, first + i, node->description);
		data = mempcpy(data, packet.mad + IB_SMP_DATA_OFFS, IB_SMP_DATA_SIZE);
	}
	return true;
}

bool query_forwarding(struct ibsim *sim, const struct node *node, unsigned int first,
		      unsigned int count, uint8_t *ports, GError **error)
{
	return get_attributes(sim, node, IB_ATTR_LINEARFORWTBL, first, count, ports, error);
}

bool query_port_active(struct ibsim *sim, const struct node *node, unsigned int port, bool *active,
		       GError **error)
{
	uint8_t info[IB_SMP_DATA_SIZE];

	if (!get_attributes(sim, node, IB_ATTR_PORT_INFO, ibsim_port(node, port), 1, info, error))
		return false;
	*active = mad_get_field(info, 0, IB_PORT_STATE_F) == PORT_STATE_ACTIVE;
	return true;
}

/* OpenSM finds a GID in a tree, but for a LID it goes through all its ports. */
static union ibv_gid host_gid(const struct node *host)
{
	return (union ibv_gid){
		.global.subnet_prefix = cpu_to_be64(DEFAULT_SUBNET_PREFIX),
		.global.interface_id = cpu_to_be64(ibsim_port_guid(host)),
	};
}

static bool send_path_query(struct ibsim *sim, int slot, uint16_t sm_lid, const struct node *from,
			    const struct node *to, GError **error)
{
	struct ibsim_packet packet = { .dlid = htobe16(sm_lid), .dqp = htobe32(1), .sqp = htobe32(1) };
	struct ibv_path_record record = {
		.dgid = host_gid(to),
		.sgid = host_gid(from),
		.reversible_numpath = IBV_PATH_RECORD_REVERSIBLE | 1,
	};

	start_get(packet.mad, IB_SA_CLASS, UMAD_SA_CLASS_VERSION, IB_SA_ATTR_PATHRECORD, 0);
	mad_set_field64(packet.mad, 0, IB_SA_COMPMASK_F,
			PATH_MASK_DGID | PATH_MASK_SGID | PATH_MASK_REVERSIBLE |
				PATH_MASK_NUM_PATH);
	memcpy(packet.mad + IB_SA_DATA_OFFS, &record, sizeof(record));
	return ibsim_send(sim, slot, &packet, error);
}

static struct storm_path parse_path(uint8_t *mad)
{
	struct ibv_path_record record;

	if (mad_get_field(mad, 0, IB_MAD_STATUS_F))
		return (struct storm_path){};
	memcpy(&record, mad + IB_SA_DATA_OFFS, sizeof(record));
	return (struct storm_path){
		.found = true,
		.packet_life = umad_sa_get_rate_mtu_or_life(record.packetlifetime),
		.mtu = umad_sa_get_rate_mtu_or_life(record.mtu),
		.rate = umad_sa_get_rate_mtu_or_life(record.rate),
		.sl = be16_to_cpu(record.qosclass_sl) & PATH_SL_BITS,
	};
}

bool query_path(struct ibsim *sim, const struct node *sm, uint16_t sm_lid, const struct node *from,
		const struct node *to, struct storm_path *path, GError **error)
{
	int slot = ibsim_attach(sim, sm, error);
	struct ibsim_packet packet;

	if (slot < 0 || !ibsim_settle(sim, error) ||
	    !send_path_query(sim, slot, sm_lid, from, to, error) ||
	    ibsim_receive(sim, &packet, error) < 0)
		return false;
	if (packet.status) {
		/* ibsim returns the query if OpenSM has died, which then is the better message. */
		if (sandbox_wait(sim->daemon.box, -1, 1000, error) >= 0)
			error_broken(error, "ibsim cannot reach opensm's SA");
		return false;
	}
	*path = parse_path(packet.mad);
	return true;
}
