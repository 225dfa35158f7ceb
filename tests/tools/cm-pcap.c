// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
/*
 * Usage: cm-pcap FRAMING < SCRIPT > FILE.pcap
 *
 * Writes CM messages as a capture. A line of the script is
 *
 *	SECONDS FROM TO MESSAGE LOCAL_ID REMOTE_ID [KEY=NUMBER]...
 *
 * where FROM and TO are hosts from 1 to 255, and the keys are those of fields[].
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <glib.h>
#include <pcap/pcap.h>

#define MAD_BYTES 256
#define DATA 24
#define TRANSPORT_BYTES (12 + 8 + MAD_BYTES + 4)

static const char *const messages[] = { "REQ", "MRA", "REJ", "REP", "RTU", "DREQ", "DREP", NULL };

/* Bits from the start of the MAD, as chapter 12 of the specification counts them. */
static const struct field {
	const char *message, *key;
	int bit, width;
	guint64 preset;
} fields[] = {
	{ NULL, "class", 8, 8, 7 },
	{ NULL, "tid", 64, 64, 1 },
	{ "REQ", "service", (DATA + 8) * 8, 64, 0x01061b58 },
	{ "REQ", "qpn", (DATA + 32) * 8, 24, 17 },
	{ "REQ", "timeout", (DATA + 43) * 8, 5, 20 },
	{ "REQ", "rep_timeout", (DATA + 47) * 8, 5, 20 },
	{ "REQ", "retries", (DATA + 51) * 8, 4, 15 },
	{ "REQ", "ack_timeout", (DATA + 95) * 8, 5, 19 },
	{ "MRA", "about", (DATA + 8) * 8, 2, 0 },
	{ "MRA", "timeout", (DATA + 9) * 8, 5, 24 },
	{ "REJ", "about", (DATA + 8) * 8, 2, 0 },
	{ "REJ", "reason", (DATA + 10) * 8, 16, 28 },
};

/* A letter for each header, outermost first: see put_header(). */
static const struct framing {
	const char *name;
	int link_type;
	const char *headers;
	const char *hex;
} framings[] = {
	{ "ibdump", DLT_ERF, "fl", NULL },
	{ "ibdump-grh", DLT_ERF, "flg", NULL },
	{ "infiniband", DLT_INFINIBAND, "l", NULL },
	{ "roce1", DLT_EN10MB, "eg", NULL },
	{ "roce2", DLT_EN10MB, "e4u", NULL },
	{ "roce2-vlan", DLT_EN10MB, "ev4u", NULL },
	{ "roce2-ipv6", DLT_EN10MB, "e6u", NULL },
	{ "cooked", DLT_LINUX_SLL, "s4u", NULL },
	{ "cooked2", DLT_LINUX_SLL2, "S4u", NULL },
	{ "raw", DLT_RAW, "4u", NULL },
};

#define MACS "000000000002 000000000001 "
#define OUTER_IP(protocol) MACS "0800 45000000 00000000 40" protocol "0000 c6336401 c6336402 "

/* What a mirror port puts before the IP header of RoCE v2. An IP length of 0 means "the rest". */
static const struct tunnel {
	const char *name, *hex;
} tunnels[] = {
	{ "qinq", MACS "9100 0005 8100 0006 0800" },
	{ "vn-tag", MACS "8926 00010002 0800" },
	{ "e-tag", MACS "893f 000100020000 0800" },
	{ "cisco", MACS "8909 010100010005 0800" },
	{ "pbb", MACS "88e7 00000001 " MACS "0800" },
	{ "arista", MACS "d28b 0001 0010 0000000100000002 0800" },
	{ "mpls", MACS "8847 00010040 00011140" },
	{ "gre", OUTER_IP("2f") "2000 6558 00000007 " MACS "0800" },
	{ "erspan1", OUTER_IP("2f") "0000 88be " MACS "0800" },
	{ "erspan2", OUTER_IP("2f") "1000 88be 00000001 10000001 00000000 " MACS "0800" },
	{ "erspan3", OUTER_IP("2f") "1000 22eb 00000001 20000001 00000000 00000001 "
	  "0c000000 00000000 " MACS "0800" },
	{ "vxlan", OUTER_IP("11") "c000 12b5 015a 0000 08000000 00000100 " MACS "0800" },
	{ "geneve", OUTER_IP("11") "c000 17c1 015e 0000 01006558 00000100 ffff0000 " MACS "0800" },
};

static void set_bits(guint8 *bytes, int bit, int width, guint64 value)
{
	for (int i = bit + width - 1; i >= bit; i--, value >>= 1)
		bytes[i / 8] = (bytes[i / 8] & ~(0x80 >> i % 8)) | (value & 1) << (7 - i % 8);
}

static void set(guint8 *bytes, int at, int size, guint64 value)
{
	set_bits(bytes, at * 8, size * 8, value);
}

static int ether_type(char header)
{
	return header == 'v' ? 0x8100 : header == '4' ? 0x0800 : header == '6' ? 0x86dd : 0x8915;
}

/* Puts the header that @kind[0] names in front of @frame. */
static void put_header(GByteArray *frame, const char *kind, int from, int to, double seconds)
{
	guint8 h[40] = {};
	guint64 stamp;
	guint size = 0;

	switch (*kind) {
	case 'f':	/* ERF */
		stamp = GUINT64_TO_LE((guint64)(seconds * 4294967296.0));
		memcpy(h, &stamp, sizeof(stamp));
		set(h, 8, 2, 0x1504);
		set(h, 10, 2, frame->len + 16);
		set(h, 14, 2, frame->len);
		size = 16;
		break;
	case 'l':	/* LRH, and the VCRC at the end */
		h[1] = kind[1] == 'g' ? 3 : 2;
		set(h, 2, 2, to);
		set(h, 4, 2, (frame->len + 8) / 4);
		set(h, 6, 2, from);
		g_byte_array_append(frame, h + 8, 2);
		size = 8;
		break;
	case 'g':	/* GRH */
	case '6':
		h[0] = 0x60;
		set(h, 4, 2, frame->len);
		h[6] = *kind == 'g' ? 0x1b : 17;
		set(h, 8, 4, 0x20010db8);
		h[23] = from;
		set(h, 24, 4, 0x20010db8);
		h[39] = to;
		size = 40;
		break;
	case '4':
		h[0] = 0x45;
		set(h, 2, 2, frame->len + 20);
		set(h, 8, 2, 0x4011);
		set(h, 12, 4, 0xc0000200 + from);
		set(h, 16, 4, 0xc0000200 + to);
		size = 20;
		break;
	case 'u':
		set(h, 0, 2, 49152);
		set(h, 2, 2, 4791);
		set(h, 4, 2, frame->len + 8);
		size = 8;
		break;
	case 'S':	/* Linux's cooked header, version 2 */
		set(h, 0, 2, ether_type(kind[1]));
		size = 20;
		break;
	default:	/* VLAN, Ethernet and cooked version 1 end in an EtherType. */
		size = *kind == 'v' ? 4 : *kind == 'e' ? 14 : 16;
		set(h, (int)size - 2, 2, ether_type(kind[1]));
	}
	g_byte_array_prepend(frame, h, size);
}

static void put_hex(GByteArray *frame, const char *hex)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	for (; *hex; hex++) {
		guint8 byte;

		if (*hex == ' ')
			continue;
		byte = g_ascii_xdigit_value(hex[0]) << 4 | g_ascii_xdigit_value(hex[1]);
		g_byte_array_append(bytes, &byte, 1);
		hex++;
	}
	g_byte_array_prepend(frame, bytes->data, bytes->len);
}

static guint64 number(const char *text)
{
	return g_ascii_strtoull(text, NULL, 0);
}

static guint64 value_of(char **words, const char *key, guint64 preset)
{
	for (; *words; words++)
		if (g_str_has_prefix(*words, key) && (*words)[strlen(key)] == '=')
			return number(*words + strlen(key) + 1);
	return preset;
}

static void fill_mad(guint8 *mad, char **words)
{
	int message = 0;

	while (messages[message] && strcmp(messages[message], words[3]) != 0)
		message++;
	if (!messages[message])
		g_error("unknown message %s", words[3]);
	set(mad, 0, 4, 0x01000203);
	set(mad, 16, 2, 0x10 + message);
	set(mad, DATA, 4, number(words[4]));
	set(mad, DATA + 4, 4, number(words[5]));
	for (const struct field *f = fields; f < fields + G_N_ELEMENTS(fields); f++)
		if (!f->message || !strcmp(f->message, words[3]))
			set_bits(mad, f->bit, f->width, value_of(words, f->key, f->preset));
}

static void write_line(pcap_dumper_t *out, const struct framing *framing, char *line, int psn)
{
	g_auto(GStrv) words = g_regex_split_simple("\\s+", g_strstrip(line), 0, 0);
	g_autoptr(GByteArray) frame = g_byte_array_new();
	guint8 transport[TRANSPORT_BYTES] = { 0x64, 0, 0xff, 0xff };
	struct pcap_pkthdr header = {};
	double seconds;
	gint64 us;

	if (!*line || *line == '#')
		return;
	if (g_strv_length(words) < 6)
		g_error("too few words: %s", line);
	set(transport, 5, 3, value_of(words, "dest_qp", 1));
	set(transport, 9, 3, value_of(words, "psn", psn));
	set(transport, 12, 8, 0x8001000000000001);
	fill_mad(transport + 20, words);
	g_byte_array_append(frame, transport, sizeof(transport));

	seconds = g_ascii_strtod(words[0], NULL);
	for (int i = (int)strlen(framing->headers) - 1; i >= 0; i--)
		put_header(frame, framing->headers + i, (int)number(words[1]),
			   (int)number(words[2]), seconds);
	if (framing->hex)
		put_hex(frame, framing->hex);
	us = (gint64)(seconds * G_USEC_PER_SEC + 0.5);
	header.ts = (struct timeval){ us / G_USEC_PER_SEC, us % G_USEC_PER_SEC };
	header.caplen = frame->len;
	header.len = frame->len;
	pcap_dump((u_char *)out, &header, frame->data);
}

int main(int argc, char **argv)
{
	const struct framing *framing = NULL;
	struct framing tunnel = { .link_type = DLT_EN10MB, .headers = "4u" };
	pcap_dumper_t *out;
	char line[256];
	pcap_t *pcap;

	for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(framings); i++)
		if (!strcmp(argv[1], framings[i].name))
			framing = &framings[i];
	for (size_t i = 0; argc == 2 && i < G_N_ELEMENTS(tunnels); i++)
		if (!strcmp(argv[1], tunnels[i].name))
			tunnel.hex = tunnels[i].hex;
	if (tunnel.hex)
		framing = &tunnel;
	if (!framing) {
		fputs("Usage: cm-pcap FRAMING < SCRIPT > FILE.pcap\n", stderr);
		return 2;
	}
	pcap = pcap_open_dead(framing->link_type, 0xffff);
	out = pcap_dump_fopen(pcap, stdout);
	for (int psn = 1; fgets(line, sizeof(line), stdin); psn++)
		write_line(out, framing, line, psn);
	pcap_dump_close(out);
	pcap_close(pcap);
	return 0;
}
