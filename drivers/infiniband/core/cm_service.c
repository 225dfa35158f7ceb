// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Which services are failover services. Their clients have another server to turn
 * to, and most have no timer but the CM's: they must not wait for a bad one.
 */
#undef pr_fmt
#define pr_fmt(fmt) "ib_cm: " fmt

#include <linux/module.h>
#include <linux/seqlock.h>
#include <linux/sysfs.h>
#include <rdma/cm_services.h>
#include <rdma/rdma_user_cm.h>
#include <scsi/srp.h>

#include "cm_service.h"

/* SRP's least size for an information unit */
#define CM_SRP_MIN_IU_LEN 64

static struct cm_services failover_services = CM_SERVICES_DEFAULT;
static DEFINE_SEQLOCK(failover_lock);

static __cold int cm_service_set(const char *text, const struct kernel_param *kp)
{
	struct cm_services list;

	if (cm_services_parse(&list, text)) {
		pr_err("%s: \"%*pE\" is not valid: give " CM_SERVICES_HELP "\n", kp->name,
		       (int)min_t(size_t, strcspn(text, "\n"), 64), text);
		return -EINVAL;
	}
	write_seqlock_irq(&failover_lock);
	failover_services = list;
	write_sequnlock_irq(&failover_lock);
	return 0;
}

/* The core runs this and cm_service_set() one at a time. */
static __cold int cm_service_get(char *buf, const struct kernel_param *kp)
{
	const struct cm_services *list = &failover_services;
	int i, length = 0;

	for (i = 0; i < list->count; i++)
		if (list->is_id & BIT(i))
			length += sysfs_emit_at(buf, length, "0x%016llx,", list->values[i]);
		else if (list->more[i])
			length += sysfs_emit_at(buf, length, "%llu-%llu,", list->values[i],
						list->values[i] + list->more[i]);
		else
			length += sysfs_emit_at(buf, length, "%llu,", list->values[i]);
	if (list->srp)
		length += sysfs_emit_at(buf, length, "srp,");
	/* The newline takes the place of the last comma. */
	length -= !!length;
	return length + sysfs_emit_at(buf, length, "\n");
}

static const struct kernel_param_ops cm_service_ops = {
	.set = cm_service_set,
	.get = cm_service_get,
};

module_param_cb(failover_services, &cm_service_ops, NULL, 0644);
MODULE_PARM_DESC(failover_services,
		 "Services whose clients must soon notice a bad server: rdma_cm ports and ranges, service IDs (0x...) and srp, between commas (default: 1-32767,srp)");

/**
 * cm_service_port - the rdma_cm port that a service ID stands for
 * @service_id: the service's
 *
 * Return: the port, or 0.
 */
u16 cm_service_port(u64 service_id)
{
	switch (service_id >> 16) {
	case RDMA_PS_IPOIB:
	case RDMA_PS_IB:
	case RDMA_PS_TCP:
	case RDMA_PS_UDP:
		return service_id & 0xffff;
	default:
		return 0;
	}
}

/* An SRP target chooses its service ID freely, so only the login request tells it. */
static bool cm_service_is_srp(const void *private_data, u8 private_data_len)
{
	const u16 formats = SRP_BUF_FORMAT_DIRECT | SRP_BUF_FORMAT_INDIRECT;
	const struct srp_login_req *login = private_data;

	return login && private_data_len >= sizeof(*login) && login->opcode == SRP_LOGIN_REQ &&
	       be32_to_cpu(login->req_it_iu_len) >= CM_SRP_MIN_IU_LEN &&
	       login->req_buf_fmt && !(be16_to_cpu(login->req_buf_fmt) & ~formats) &&
	       !memchr_inv(login->reserved1, 0, sizeof(login->reserved1));
}

/**
 * cm_service_fails_over - whether a request is for one of failover_services
 * @service_id: what it asks for
 * @private_data: its consumer's, or NULL
 * @private_data_len: bytes in that
 *
 * Return: true if so.
 */
bool cm_service_fails_over(__be64 service_id, const void *private_data, u8 private_data_len)
{
	u16 port = cm_service_port(be64_to_cpu(service_id));
	bool is_srp = !port && cm_service_is_srp(private_data, private_data_len);
	unsigned int seq;
	bool listed;

	do {
		seq = read_seqbegin(&failover_lock);
		listed = (is_srp && failover_services.srp) ||
			 cm_services_has(&failover_services, be64_to_cpu(service_id), port);
	} while (read_seqretry(&failover_lock, seq));
	return listed;
}
