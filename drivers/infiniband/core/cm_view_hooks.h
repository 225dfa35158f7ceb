/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/*
 * Lists the listeners, and the IDs that wait for a message or owe one, as
 * Documentation/ABI/testing/debugfs-ib_cm describes.
 * This needs the private types of cm.c, which includes it.
 */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

static struct dentry *cm_view_dir;

static const char *const cm_view_states[] = {
	[IB_CM_REQ_SENT] = "REQ_SENT",
	[IB_CM_REQ_RCVD] = "REQ_RCVD",
	[IB_CM_MRA_REQ_SENT] = "MRA_REQ_SENT",
	[IB_CM_MRA_REQ_RCVD] = "MRA_REQ_RCVD",
	[IB_CM_REP_SENT] = "REP_SENT",
	[IB_CM_REP_RCVD] = "REP_RCVD",
	[IB_CM_MRA_REP_SENT] = "MRA_REP_SENT",
	[IB_CM_MRA_REP_RCVD] = "MRA_REP_RCVD",
	[IB_CM_DREQ_SENT] = "DREQ_SENT",
	[IB_CM_DREQ_RCVD] = "DREQ_RCVD",
};

static void cm_view_listeners(struct seq_file *file)
{
	struct cm_id_private *cm_id_priv;
	struct rb_node *node;

	spin_lock_irq(&cm.lock);
	for (node = rb_first(&cm.listen_service_table); node; node = rb_next(node)) {
		u32 queued = 0, parked = 0, running = 0;

		cm_id_priv = rb_entry(node, struct cm_id_private, service_node);
		if (cm_id_priv->listener)
			cm_listener_count(cm_id_priv->listener, &queued, &parked, &running);
		seq_printf(file,
			   "device=%s state=LISTEN service=0x%llx queued=%u parked=%u running=%u\n",
			   dev_name(&cm_id_priv->id.device->dev),
			   be64_to_cpu(cm_id_priv->id.service_id), queued, parked, running);
	}
	spin_unlock_irq(&cm.lock);
}

/* While the MAD layer has a message, its retries are those that have been sent. */
static void cm_view_tries(struct seq_file *file, const struct cm_id_private *cm_id_priv)
{
	const struct cm_wait *wait = cm_id_priv->wait;
	const struct ib_mad_send_buf *msg = cm_id_priv->msg;

	if (cm_id_priv->pending.owed)
		seq_printf(file, " age_ms=%u tries=%u mras=%u", cm_pending_ms(cm_id_priv),
			   1 + cm_id_priv->pending.duplicates, cm_id_priv->pending.mras);
	else if (wait)
		seq_printf(file, " age_ms=%u tries=%u mras=%u",
			   jiffies_to_msecs(jiffies - wait->sent_at),
			   wait->sent + (wait->posted ? 1 + READ_ONCE(wait->msg->retries) : 0),
			   wait->mras);
	else if (msg && cm_id_priv->first_post && cm_awaits_answer(cm_id_priv))
		seq_printf(file, " age_ms=%u tries=%d mras=0",
			   jiffies_to_msecs(jiffies - cm_id_priv->sent_at),
			   1 + READ_ONCE(msg->retries));
	else if (msg)
		seq_printf(file, " tries=%d", 1 + READ_ONCE(msg->retries));
}

static void cm_view_id(struct seq_file *file, const struct cm_id_private *cm_id_priv)
{
	const struct rdma_ah_attr *peer = &cm_id_priv->av.ah_attr;
	unsigned int state = cm_id_priv->id.state;

	if (state >= ARRAY_SIZE(cm_view_states) || !cm_view_states[state])
		return;
	seq_printf(file, "device=%s state=%s service=0x%llx qpn=%u",
		   dev_name(&cm_id_priv->id.device->dev), cm_view_states[state],
		   be64_to_cpu(cm_id_priv->id.service_id), be32_to_cpu(cm_id_priv->local_qpn));
	if (peer->type == RDMA_AH_ATTR_TYPE_ROCE)
		seq_printf(file, " peer=%pI6c", peer->grh.dgid.raw);
	else
		seq_printf(file, " peer=lid:%u", rdma_ah_get_dlid(peer));
	cm_view_tries(file, cm_id_priv);
	if (cm_id_priv->request && cm_service_port(be64_to_cpu(cm_id_priv->id.service_id)))
		seq_printf(file, " sender=%*phN", CM_IP_SENDER_SIZE, cm_id_priv->request->sender);
	seq_putc(file, '\n');
}

static int cm_view_show(struct seq_file *file, void *unused)
{
	struct cm_id_private *cm_id_priv;
	unsigned long index = 0;

	cm_view_listeners(file);
	do {
		rcu_read_lock();
		cm_id_priv = xa_find(&cm.local_id_table, &index, ULONG_MAX, XA_PRESENT);
		if (cm_id_priv) {
			spin_lock_irq(&cm_id_priv->lock);
			cm_view_id(file, cm_id_priv);
			spin_unlock_irq(&cm_id_priv->lock);
		}
		rcu_read_unlock();
		cond_resched();
	} while (cm_id_priv && ++index && !seq_has_overflowed(file));
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(cm_view);

static void cm_view_init(void)
{
	cm_view_dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	/* A kernel that is locked down opens only files of this mode. */
	debugfs_create_file("ids", 0444, cm_view_dir, NULL, &cm_view_fops);
}

static void cm_view_cleanup(void)
{
	debugfs_remove_recursive(cm_view_dir);
}
