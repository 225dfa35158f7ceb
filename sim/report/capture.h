/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* CM MADs as a pcap file that Wireshark decodes, stamped with virtual time. */
#ifndef CMSTORM_CAPTURE_H
#define CMSTORM_CAPTURE_H

#include "engine/guest/guest.h"

struct capture;

/* Begins the file. NULL, with @error set, if that fails. */
struct capture *capture_open(const char *path, GError **error);

/* Adds a MAD as it left its HCA. A failure shows in capture_close(). */
void capture_add(struct capture *capture, const struct mad_record *record);

/* Frees @capture, which may be NULL, and with @keep saves it. False if not all was written. */
bool capture_close(struct capture *capture, bool keep, GError **error);

#endif /* CMSTORM_CAPTURE_H */
