// SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
#include <math.h>
#include <rdma/iba_time.h>
#include <string.h>

#include <cmstorm/protocol.h>

#include "base/value.h"

#define DIGITS "0123456789"
#define MAX_LISTED_WORDS 20

static char fold(char c)
{
	return c == '-' ? '_' : g_ascii_tolower(c);
}

/* Insertions, deletions, changes and swaps of neighbours that turn @a into @b. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
	g_autofree size_t *table = g_new0(size_t, rows * columns);

	for (size_t i = 0; i < rows; i++) {
		for (size_t j = 0; j < columns; j++) {
			size_t *cell = &table[i * columns + j];

			if (!i || !j) {
				*cell = i + j;
				continue;
			}
			*cell = *(cell - columns - 1) + (fold(a[i - 1]) != fold(b[j - 1]));
			*cell = MIN(*cell, MIN(*(cell - columns), *(cell - 1)) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				*cell = MIN(*cell, *(cell - 2 * columns - 2) + 1);
		}
	}
	return table[rows * columns - 1];
}

/* The word that @word is a typing error of, or a part of, as "timeout" is; or NULL. */
static const char *nearest_word(const char *word, const char *const *words)
{
	size_t least = strlen(word) / 3 + 2;
	const char *nearest = NULL;

	for (unsigned int i = 0; words[i]; i++) {
		size_t distance = edit_distance(word, words[i]);

		if (distance < least && distance < strlen(word)) {
			least = distance;
			nearest = words[i];
		}
	}
	for (unsigned int i = 0; !nearest && strlen(word) > 2 && words[i]; i++)
		if (strcasestr(words[i], word))
			nearest = words[i];
	return nearest;
}

bool value_unknown(GError **error, const char *what, const char *word, const char *const *words)
{
	const char *nearest = nearest_word(word, words);
	g_autofree char *list = g_strjoinv(", ", (char **)words);

	if (nearest)
		return error_refuse(error, "unknown %s \"%s\"; did you mean \"%s\"?", what, word,
				    nearest);
	if (g_str_has_prefix(word, "--"))
		return error_refuse(error, "unknown %s \"%s\"; --help lists them", what, word);
	if (g_strv_length((char **)words) > MAX_LISTED_WORDS)
		return error_refuse(error, "unknown %s \"%s\"; cmstorm run --help-keys lists them",
				    what, word);
	return error_refuse(error, "unknown %s \"%s\"; choose from %s", what, word, list);
}

int value_find_word(const char *text, const char *const *words)
{
	for (int i = 0; words[i]; i++) {
		size_t n = 0;

		while (text[n] && fold(text[n]) == fold(words[i][n]))
			n++;
		if (!text[n] && !words[i][n])
			return i;
	}
	return -1;
}

char **value_split(const char *text)
{
	char **words = g_strsplit_set(text, " \t", -1);
	unsigned int kept = 0;

	for (unsigned int i = 0; words[i]; i++) {
		if (*words[i])
			words[kept++] = words[i];
		else
			g_free(words[i]);
	}
	words[kept] = NULL;
	return words;
}

bool value_number(const char *text, unsigned int min, unsigned int max, unsigned int *number,
		  GError **error)
{
	guint64 parsed;

	if (!g_ascii_string_to_unsigned(text, 10, min, max, &parsed, NULL))
		return error_refuse(error, "\"%s\" is not a whole number from %u to %u", text, min,
				    max);
	*number = parsed;
	return true;
}

/* Reads digits with at most one point. Returns what follows them and any blanks, or NULL. */
static const char *read_decimal(const char *text, double *number)
{
	size_t length = strspn(text, DIGITS);
	char *end;

	if (text[length] == '.')
		length += 1 + strspn(text + length + 1, DIGITS);
	*number = g_ascii_strtod(text, &end);
	if (!length || end != text + length)
		return NULL;
	return end + strspn(end, " \t");
}

bool value_duration(const char *text, long long *ns, GError **error)
{
	double number;
	const char *unit = read_decimal(text, &number);

	if (unit && !*unit && number)
		return error_refuse(error, "\"%s\" needs a unit: us, ms, s or min", text);
	if (!unit || (*unit && !iba_time_unit_us(unit)))
		return error_refuse(error,
				    "\"%s\" is not a duration such as 1.5s; the units are us, ms, s and min",
				    text);
	number *= 1000.0 * (double)iba_time_unit_us(unit);
	if (number > VALUE_MAX_NS)
		return error_refuse(error, "\"%s\" is longer than the limit of %lldmin", text,
				    VALUE_MAX_NS / NS_PER_S / 60);
	*ns = llround(number);
	return true;
}

bool value_share(const char *text, unsigned int *ppm, GError **error)
{
	double percent;
	const char *unit = read_decimal(text, &percent);

	if (!unit || percent > 100 || (*unit ? strcmp(unit, "%") != 0 : percent != 0))
		return error_refuse(error, "\"%s\" is not a percentage from 0%% to 100%%", text);
	*ppm = lround(percent / 100 * STORM_PPM);
	if (percent && !*ppm)
		return error_refuse(error, "\"%s\" is under the least share, 0.0001%%", text);
	return true;
}

bool value_timeout(const char *text, unsigned int *exp, GError **error)
{
	int parsed = iba_time_parse(text);

	if (parsed < 0)
		return error_refuse(error,
				    "\"%s\" is not an exponent from %d to %d, nor a duration from 1ms to 146min",
				    text, IBA_TIME_MIN, IBA_TIME_MAX);
	*exp = parsed;
	return true;
}

/* Two durations around @separator, the lesser first. */
static bool read_two(const char *text, const char *separator, struct spread *spread,
		     GError **error)
{
	const char *middle = strcasestr(text, separator);
	g_autofree char *first = NULL;
	g_autofree char *second = NULL;

	if (!middle)
		return error_refuse(error, "\"%s\" is not DURATION %s DURATION", text, separator);
	first = g_strstrip(g_strndup(text, middle - text));
	second = g_strstrip(g_strdup(middle + strlen(separator)));
	if (!value_duration(first, &spread->first_ns, error) ||
	    !value_duration(second, &spread->second_ns, error))
		return false;
	if (spread->first_ns > spread->second_ns)
		return error_refuse(error, "%s is more than %s; put the lesser first", first,
				    second);
	return true;
}

bool value_spread(const char *text, struct spread *spread, GError **error)
{
	static const char *const shapes[] = { "fixed", "uniform", "exponential", "lognormal",
					      NULL };
	size_t length = g_ascii_isalpha(*text) ? strcspn(text, " \t") : 0;
	g_autofree char *name = g_strndup(text, length);
	int shape = strstr(text, "..") ? SPREAD_UNIFORM : SPREAD_FIXED;

	if (length)
		shape = value_find_word(name, shapes);
	if (shape < 0)
		return value_unknown(error, "distribution", name, shapes);
	text += length + strspn(text + length, " \t");
	*spread = (struct spread){ .shape = shape };

	if (shape == SPREAD_UNIFORM)
		return read_two(text, "..", spread, error);
	if (shape != SPREAD_LOGNORMAL)
		return value_duration(text, &spread->first_ns, error);
	if (!read_two(text, "p99", spread, error))
		return false;
	return spread->first_ns || error_refuse(error, "a lognormal's median cannot be 0");
}
