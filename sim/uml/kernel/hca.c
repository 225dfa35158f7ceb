// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * The virtual HCA: one InfiniBand port that carries QP1 and nothing else. A send
 * completes at once, whatever becomes of it.
 */
#include <linux/kfifo.h>
#include <linux/module.h>

#include "uml.h"

#define HCA_SUBNET_PREFIX 0xfe80000000000000ULL
/* A variant that sends one MAD so often would never end its storm. */
#define HCA_MOST_COPIES 20000

struct hca_buffer {
	struct ib_cqe *cqe;
	u8 *data;
};

/* Of a receive if it has a source LID, else of a send. */
struct hca_completion {
	struct ib_cqe *cqe;
	u16 slid;
};

struct hca {
	struct ib_device ibdev;
	struct host *host;
	hca_send_fn *send;
	struct ib_cq *cq;
	struct ib_qp *qp;
	bool armed;
	DECLARE_KFIFO_PTR(buffers, struct hca_buffer);
	DECLARE_KFIFO_PTR(completions, struct hca_completion);
};

struct hca_ah {
	struct ib_ah ibah;
	u16 dlid;
};

struct hca_cq {
	struct ib_cq ibcq;
};

struct hca_pd {
	struct ib_pd ibpd;
};

struct hca_qp {
	struct ib_qp ibqp;
};

static struct hca *to_hca(struct ib_device *ibdev)
{
	return container_of(ibdev, struct hca, ibdev);
}

struct ib_device *hca_device(struct hca *hca)
{
	return &hca->ibdev;
}

union ib_gid hca_gid(const struct host *host)
{
	return (union ib_gid){
		.global.subnet_prefix = cpu_to_be64(HCA_SUBNET_PREFIX),
		.global.interface_id = cpu_to_be64(host->port.port_guid),
	};
}

static void hca_complete(struct hca *hca, struct ib_cqe *cqe, u16 slid)
{
	const struct hca_completion completion = { .cqe = cqe, .slid = slid };

	if (!kfifo_put(&hca->completions, completion))
		storm_die("host %u: CQ overrun", hca->host->index);
	if (hca->armed) {
		hca->armed = false;
		hca->cq->comp_handler(hca->cq, hca->cq->cq_context);
	}
}

/* Returns false if the MAD layer has no buffer posted. */
bool hca_receive(struct hca *hca, u16 slid, const u8 *mad)
{
	struct hca_buffer buffer;

	if (!kfifo_get(&hca->buffers, &buffer))
		return false;
	memcpy(buffer.data + sizeof(struct ib_grh), mad, STORM_MAD_SIZE);
	hca_complete(hca, buffer.cqe, slid);
	return true;
}

static int hca_post_send(struct ib_qp *qp, const struct ib_send_wr *wr,
			 const struct ib_send_wr **bad)
{
	const struct hca_ah *ah = container_of(ud_wr(wr)->ah, struct hca_ah, ibah);
	struct ib_mad_hdr *hdr = ib_virt_dma_to_ptr(wr->sg_list[0].addr);
	struct hca *hca = to_hca(qp->device);
	u16 copies = be16_to_cpu(hdr->resv);

	if (copies == HCA_MOST_COPIES && hca->host->config.module == STORM_VARIANT)
		storm_die("host %u: ib_cm repeats a MAD without end", hca->host->index);
	/* A CM MAD is one buffer. A count in its reserved field tells a retry next time. */
	hdr->resv = 0;
	hca->send(hca->host, ah->dlid, copies > 0, (const u8 *)hdr);
	hdr->resv = cpu_to_be16(min(copies + 1, HCA_MOST_COPIES));
	hca_complete(hca, wr->wr_cqe, 0);
	return 0;
}

static int hca_post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad)
{
	const struct hca_buffer buffer = {
		.cqe = wr->wr_cqe,
		.data = ib_virt_dma_to_ptr(wr->sg_list[0].addr),
	};

	return kfifo_put(&to_hca(qp->device)->buffers, buffer) ? 0 : -ENOMEM;
}

static int hca_poll_cq(struct ib_cq *cq, int most, struct ib_wc *wc)
{
	struct hca *hca = to_hca(cq->device);
	struct hca_completion completion;
	int n;

	for (n = 0; n < most && kfifo_get(&hca->completions, &completion); n++)
		wc[n] = (struct ib_wc){
			.wr_cqe = completion.cqe,
			.opcode = completion.slid ? IB_WC_RECV : IB_WC_SEND,
			.byte_len = sizeof(struct ib_grh) + STORM_MAD_SIZE,
			.qp = hca->qp,
			.src_qp = 1,
			.slid = completion.slid,
			.port_num = 1,
		};
	return n;
}

static int hca_req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags flags)
{
	struct hca *hca = to_hca(cq->device);

	hca->armed = true;
	return (flags & IB_CQ_REPORT_MISSED_EVENTS) && !kfifo_is_empty(&hca->completions);
}

static int hca_create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr,
			 struct uverbs_attr_bundle *attrs)
{
	struct hca *hca = to_hca(cq->device);

	hca->cq = cq;
	return kfifo_alloc(&hca->completions, attr->cqe, GFP_KERNEL);
}

static int hca_destroy_cq(struct ib_cq *cq, struct ib_udata *udata)
{
	kfifo_free(&to_hca(cq->device)->completions);
	return 0;
}

static int hca_create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *udata)
{
	struct hca *hca = to_hca(qp->device);

	if (attr->qp_type != IB_QPT_GSI)
		return -EOPNOTSUPP;
	qp->qp_num = 1;
	hca->qp = qp;
	return kfifo_alloc(&hca->buffers, attr->cap.max_recv_wr, GFP_KERNEL);
}

static int hca_modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
			 struct ib_udata *udata)
{
	return 0;
}

static int hca_destroy_qp(struct ib_qp *qp, struct ib_udata *udata)
{
	kfifo_free(&to_hca(qp->device)->buffers);
	return 0;
}

static int hca_create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *udata)
{
	container_of(ah, struct hca_ah, ibah)->dlid = rdma_ah_get_dlid(attr->ah_attr);
	return 0;
}

static int hca_destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

static int hca_change_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

/* The core takes no HCA without these three, though nothing here has a memory region. */
static struct ib_mr *hca_get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

#if GUEST_LATEST
static struct ib_mr *hca_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				     int access, struct ib_dmah *dmah, struct ib_udata *udata)
#else
static struct ib_mr *hca_reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova,
				     int access, struct ib_udata *udata)
#endif
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int hca_dereg_mr(struct ib_mr *mr, struct ib_udata *udata)
{
	return -EOPNOTSUPP;
}

static int hca_query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			    struct ib_udata *udata)
{
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_pkeys = 1;
	return 0;
}

static int hca_query_port(struct ib_device *ibdev, u32 port, struct ib_port_attr *attr)
{
	attr->state = IB_PORT_ACTIVE;
	attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	attr->subnet_prefix = HCA_SUBNET_PREFIX;
	attr->lid = to_hca(ibdev)->host->lid;
	attr->gid_tbl_len = 1;
	attr->pkey_tbl_len = 1;
	return 0;
}

static int hca_modify_port(struct ib_device *ibdev, u32 port, int mask,
			   struct ib_port_modify *modify)
{
	return 0;
}

static int hca_query_gid(struct ib_device *ibdev, u32 port, int index, union ib_gid *gid)
{
	*gid = hca_gid(to_hca(ibdev)->host);
	return 0;
}

static int hca_query_pkey(struct ib_device *ibdev, u32 port, u16 index, u16 *pkey)
{
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static int hca_get_port_immutable(struct ib_device *ibdev, u32 port,
				  struct ib_port_immutable *immutable)
{
	immutable->gid_tbl_len = 1;
	immutable->pkey_tbl_len = 1;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	immutable->core_cap_flags = RDMA_CORE_CAP_PROT_IB | RDMA_CORE_CAP_IB_MAD |
				    RDMA_CORE_CAP_IB_CM;
	return 0;
}

static const struct ib_device_ops hca_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,

	.alloc_pd = hca_change_pd,
	.create_ah = hca_create_ah,
	.create_cq = hca_create_cq,
	.create_qp = hca_create_qp,
	.dealloc_pd = hca_change_pd,
	.dereg_mr = hca_dereg_mr,
	.destroy_ah = hca_destroy_ah,
	.destroy_cq = hca_destroy_cq,
	.destroy_qp = hca_destroy_qp,
	.get_dma_mr = hca_get_dma_mr,
	.get_port_immutable = hca_get_port_immutable,
	.modify_port = hca_modify_port,
	.modify_qp = hca_modify_qp,
	.poll_cq = hca_poll_cq,
	.post_recv = hca_post_recv,
	.post_send = hca_post_send,
	.query_device = hca_query_device,
	.query_gid = hca_query_gid,
	.query_pkey = hca_query_pkey,
	.query_port = hca_query_port,
	.reg_user_mr = hca_reg_user_mr,
	.req_notify_cq = hca_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_ah, hca_ah, ibah),
	INIT_RDMA_OBJ_SIZE(ib_cq, hca_cq, ibcq),
	INIT_RDMA_OBJ_SIZE(ib_pd, hca_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_qp, hca_qp, ibqp),
};

struct hca *hca_plug(struct host *host, hca_send_fn *send)
{
	struct hca *hca = storm_need(ib_alloc_device(hca, ibdev));
	char name[IB_DEVICE_NAME_MAX];
	int ret;

	hca->host = host;
	hca->send = send;
	hca->ibdev.node_type = RDMA_NODE_IB_CA;
	hca->ibdev.node_guid = cpu_to_be64(host->port.node_guid);
	hca->ibdev.phys_port_cnt = 1;
	hca->ibdev.num_comp_vectors = 1;
	ib_set_device_ops(&hca->ibdev, &hca_ops);

	snprintf(name, sizeof(name), "hca%u", host->index);
	ret = ib_register_device(&hca->ibdev, name, NULL);
	if (ret || !hca->qp)
		storm_die("host %u: its HCA did not start (%d)", host->index, ret);
	return hca;
}

void hca_unplug(struct hca *hca)
{
	ib_unregister_device(&hca->ibdev);
	ib_dealloc_device(&hca->ibdev);
}
