/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* cmstorm search: runs random storms beside stock, and writes those in which a module is worse. */
#ifndef CMSTORM_SEARCH_HARM_H
#define CMSTORM_SEARCH_HARM_H

#include <glib.h>
#include <stdbool.h>

/* Of what --json prints. */
#define HARM_SEARCH_VERSION 1

/* Where the finds go by default. */
#define HARM_DIRECTORY "cmstorm-finds"

/**
 * struct harm_args - a search
 * @module: as the key of that name has it
 * @first: the number of the first storm; a number always gives the same storm
 * @count: how many
 * @directory: for the finds; it is made with the first
 * @json: print JSON
 */
struct harm_args {
	const char *module;
	unsigned int first;
	unsigned int count;
	const char *directory;
	bool json;
};

/* Prints what it finds. Returns whether that is nothing, unless it sets @error. */
bool harm_search(const struct harm_args *args, GError **error);

#endif /* CMSTORM_SEARCH_HARM_H */
