/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Holds harsh random storms to the module's promises, and to what stock keeps. */
#ifndef CMSTORM_STUDY_WORSE_H
#define CMSTORM_STUDY_WORSE_H

#include <glib.h>
#include <stdbool.h>

/**
 * worse_check - run storms on stock and as drawn, and print each harm as a small scenario
 * @first: the number of the first storm
 * @count: how many
 * @harmed: raised for each harm
 * @error: set if a storm broke
 *
 * Return: false after an error.
 */
bool worse_check(unsigned int first, unsigned int count, unsigned int *harmed, GError **error);

#endif /* CMSTORM_STUDY_WORSE_H */
