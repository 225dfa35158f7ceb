/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* All that the checks need to know of a host, so that they read no file themselves. */
#ifndef CMSTAT_SURVEY_H
#define CMSTAT_SURVEY_H

#include "model/host.h"

/* survey.c */
struct cm_host *survey_host(const char *root, GError **error);

/* Its parts, in port.c, installed.c and modprobe.c */
void survey_port(struct cm_host *host, struct cm_port *port);
void installed_read(struct cm_host *host);
void modprobe_read(const struct tree *tree, struct cm_setup *setup);

#endif /* CMSTAT_SURVEY_H */
