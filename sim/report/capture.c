// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <errno.h>
#include <pcap/pcap.h>

#include "base/output.h"
#include "base/value.h"
#include "input/capture/endpoint.h"
#include "input/capture/erf.h"
#include "report/capture.h"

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
	capture->pcap = pcap_open_dead_with_tstamp_precision(DLT_ERF, ERF_INFINIBAND_BYTES,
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
	const struct cm_route route = { cm_address_of_lid(record->slid), cm_address_of_lid(record->dlid) };
	const struct pcap_pkthdr header = {
		{ (time_t)(record->at_ns / NS_PER_S), (suseconds_t)(record->at_ns % NS_PER_S) },
		ERF_INFINIBAND_BYTES, ERF_INFINIBAND_BYTES,
	};
	struct erf_frame frame;

	erf_frame_build(&frame, record->at_ns, &route, capture->psns[record->slid]++, record->mad);
	pcap_dump((u_char *)capture->dumper, &header, frame.bytes);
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
