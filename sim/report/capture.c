// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Wireshark reads InfiniBand inside Endace's ERF records, as ibdump writes them.
 * The MAD and the LIDs are the real ones; the headers around them are those of a
 * UD send from QP1 to QP1, and the CRCs are left zero.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <pcap/pcap.h>
#include <string.h>

#include "base/output.h"
#include "base/value.h"
#include "model/frame.h"
#include "report/capture.h"

#define DEFAULT_PKEY 0xffff
#define PSN_MASK 0xffffff

/* All is big-endian but @timestamp. */
struct frame {
	struct {
		uint64_t timestamp;	/* seconds, with 32 bits after the point */
		uint8_t type, flags;
		uint16_t record_length, losses, wire_length;
	} erf;
	struct {
		uint8_t lane, next_header;
		uint16_t dlid, words, slid;
	} lrh;
	struct {
		uint8_t opcode, flags;
		uint16_t pkey;
		uint32_t dest_qp, psn;
	} bth;
	struct {
		uint32_t qkey, source_qp;
	} deth;
	uint8_t mad[STORM_MAD_SIZE];
	uint32_t icrc;
	uint16_t vcrc;
};

#define FRAME_BYTES (offsetof(struct frame, vcrc) + sizeof(uint16_t))
#define WIRE_BYTES (FRAME_BYTES - offsetof(struct frame, lrh))

struct capture {
	struct output *output;
	pcap_t *pcap;
	pcap_dumper_t *dumper;
	uint32_t psns[UINT16_MAX + 1];	/* by LID; they tell a retry from a second sighting */
};

struct capture *capture_open(const char *path, GError **error)
{
	struct output *output = output_open(path, error);
	struct capture *capture;

	if (!output)
		return NULL;
	capture = g_new0(struct capture, 1);
	capture->output = output;
	capture->pcap = pcap_open_dead_with_tstamp_precision(DLT_ERF, FRAME_BYTES,
							     PCAP_TSTAMP_PRECISION_NANO);
	/* A dumper is the stream itself, which @output closes. Its header only fills the buffer. */
	capture->dumper = pcap_dump_fopen(capture->pcap, output_file(output));
	/* So that a full disk shows before the run. */
	if (!pcap_dump_flush(capture->dumper))
		return capture;
	output_fail(path, errno, error);
	capture_close(capture, false, NULL);
	return NULL;
}

void capture_add(struct capture *capture, const struct mad_record *record)
{
	uint64_t seconds = record->at_ns / NS_PER_S, ns = record->at_ns % NS_PER_S;
	const struct pcap_pkthdr header = {
		.ts = { .tv_sec = (time_t)seconds, .tv_usec = (suseconds_t)ns },
		.caplen = FRAME_BYTES,
		.len = FRAME_BYTES,
	};
	struct frame frame = {
		.erf.timestamp = GUINT64_TO_LE(seconds << 32 | (ns << 32) / NS_PER_S),
		.erf.type = ERF_TYPE_INFINIBAND,
		.erf.flags = ERF_VARYING_LENGTH,
		.erf.record_length = htons(FRAME_BYTES),
		.erf.wire_length = htons(WIRE_BYTES),
		.lrh.next_header = LNH_LOCAL,
		.lrh.dlid = htons(record->dlid),
		.lrh.words = htons(WIRE_BYTES / 4),
		.lrh.slid = htons(record->slid),
		.bth.opcode = UD_SEND_ONLY,
		.bth.pkey = htons(DEFAULT_PKEY),
		.bth.dest_qp = htonl(GSI_QPN),
		.bth.psn = htonl(capture->psns[record->slid]++ & PSN_MASK),
		.deth.qkey = htonl(UMAD_QKEY),
		.deth.source_qp = htonl(GSI_QPN),
	};

	memcpy(frame.mad, record->mad, STORM_MAD_SIZE);
	pcap_dump((u_char *)capture->dumper, &header, (const u_char *)&frame);
}

bool capture_close(struct capture *capture, bool keep, GError **error)
{
	bool written = true;

	if (!capture)
		return true;
	if (keep)
		written = output_commit(capture->output, error);
	else
		output_discard(capture->output);
	pcap_close(capture->pcap);
	g_free(capture);
	return written;
}
