/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* The keys of [fabric], [job], [hosts] and [service], and the settings that they fill in. */
#ifndef CMSTORM_KEYS_H
#define CMSTORM_KEYS_H

#include <stdio.h>

#include "base/value.h"
#include "model/plan.h"

#define MAX_REDIALS 1000

enum section_kind {
	SECTION_FABRIC,
	SECTION_JOB,
	SECTION_HOSTS,
	SECTION_SERVICE,
	SECTION_SCRIPT,
	SECTION_EXPECT,
	SECTION_KINDS
};

/* By enum section_kind, ending in NULL. */
extern const char *const section_names[];

enum carriage_choice {
	CARRIAGE_AUTO,
	CARRIAGE_IBSIM,
	CARRIAGE_TABLES,
};

/* [fabric] and [job]. The table in keys.c says what each means; a word is its index there. */
struct settings {
	const char *topology;	/* NULL for a fat tree */
	unsigned int hosts;	/* 0 for all */
	const char *nodes;	/* NULL for none */
	unsigned int kernel;
	unsigned int carriage;
	unsigned int routing;
	struct plan_noise noise;
	struct plan_sa sa;
	struct storm_job job;
	unsigned int pattern;
	const char *pairs;	/* NULL for none */
	unsigned int servers;	/* 0 for the pattern's choice */
	unsigned int both_request;
	long long skew_ns;
};

/* A host's ib_cm, as a scenario or --module names it: patched, stock, or a variant's file. */
struct module_choice {
	enum storm_module kind;
	const char *path;	/* of STORM_VARIANT */
};

/* [hosts], for one host. */
struct host_settings {
	struct storm_host host;
	struct module_choice module;
	struct spread accept_time;
	unsigned int reject_ppm;
	unsigned int reject_enomem_ppm;
	unsigned int refuse_ppm;
	unsigned int notify_ppm;
	unsigned int reject_after_rep_ppm;
	unsigned int reject_rep_ppm;
	unsigned int share_ppm;
};

/* A [service NAME]. */
struct service_settings {
	struct storm_service service;
	const char *servers;
	const char *clients;	/* NULL for all other hosts */
	unsigned int connections;
	struct spread accept_time;
	long long skew_ns;
};

enum key_type {
	KEY_NUMBER,
	KEY_DURATION,
	KEY_SPREAD,
	KEY_SHARE,
	KEY_TIMEOUT,
	KEY_WORD,
	KEY_PATH,
	KEY_MODULE,
	KEY_HOST_LIST,
	KEY_HOST_SET,
	KEY_PORTS,
	KEY_OPTIONS,
};

/* What cmload makes of a key, on real hosts */
enum key_real {
	KEY_REFUSED,	/* unless it is 0: only the simulator can do this */
	KEY_HONOURED,
	KEY_IGNORED,	/* it describes the cluster, not what happens on it */
};

/**
 * struct key - all that is known of a key
 * @section: where it belongs
 * @name: its name
 * @offset: of its field in struct host_settings, service_settings or settings
 * @size: of that field
 * @type: the kind of its values
 * @fallback: its default. If that is not of @type, it is a word that stands for 0 or NULL.
 *	A key that must be given has none.
 * @help: what it means
 * @more: further sentences for the manual, or NULL
 * @min: least KEY_NUMBER
 * @max: greatest KEY_NUMBER
 * @real: what cmload makes of it
 * @words: the choices of a KEY_WORD, ending in NULL
 */
struct key {
	enum section_kind section;
	const char *name;
	size_t offset;
	size_t size;
	enum key_type type;
	const char *fallback;
	const char *help;
	const char *more;
	unsigned int min;
	unsigned int max;
	enum key_real real;
	const char *const *words;
};

/* The key @name of a section. NULL, with @error saying what was meant, if there is none. */
const struct key *key_find(enum section_kind section, const char *name, GError **error);

/* Whether @text, as a value of @key, is the name of a file. */
bool key_names_file(const struct key *key, const char *text);

/* Reads @text into the key's field of @settings, which keeps a pointer to a path. */
bool key_parse(const struct key *key, const char *text, void *settings, GError **error);

/* Gives each key of a section its default. */
void keys_reset(enum section_kind section, void *settings);

/* The values of a key, the default first, for g_free(). */
char *key_values(const struct key *key);

/* The key of a section that follows @key, or for NULL its first. NULL after the last. */
const struct key *key_next(enum section_kind section, const struct key *key);

/* Lists a section's keys, with their values and meaning. */
void keys_print(enum section_kind section, FILE *out);

/* A file's name has a slash or ends in .ko, so that a mistyped word is not taken for one. */
bool module_is_file(const char *text);

/* Reads @text, to which @choice keeps a pointer. It opens no file. */
bool module_parse(const char *text, struct module_choice *choice, GError **error);

/* Gives a host of @plan that module. A file is read, unless this process has done so. */
bool module_assign(struct plan *plan, struct storm_host *host, struct module_choice choice,
		   GError **error);

#endif /* CMSTORM_KEYS_H */
