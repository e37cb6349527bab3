// A sweep's row: its fields, and the rules that a stored one must keep.
#pragma once

#include <jansson.h>

#include "clients/c/json.h"
#include "emulator/base/error.h"

// Fields may be added within a format. Every earlier format stays readable.
enum { WP_RESULT_FORMAT = 1 };

// What stored rows are read for, as bits.
typedef enum {
  WP_USE_BASELINE = 1,
  WP_USE_RESUME = 2,
  WP_USE_DIGESTS = 4,  // to resume a sweep that runs data
  WP_USE_TUNING = 8,   // to resume one with a tuned variant
} wp_row_use;

typedef enum {
  WP_FIELD_TEXT,  // the user's or the daemon's, as it is
  WP_FIELD_WORD,  // in lower case, as are the next three
  WP_FIELD_ROW_ID,
  WP_FIELD_JOB_ID,
  WP_FIELD_CODE,
  WP_FIELD_COUNT,
  WP_FIELD_TIME,
  WP_FIELD_TRUTH,
  WP_FIELD_DIGESTS,
  WP_FIELD_MAP,
} wp_row_field_kind;

typedef struct {
  const char *name;  // of its column
  wp_row_field_kind kind;
  unsigned read_for, needed_for;  // wp_row_use
  const char *map, *key;          // where the value is, if not under its name
} wp_row_field;

enum { WP_ROW_FIELDS = 23 };
extern const wp_row_field wp_row_fields[WP_ROW_FIELDS];

json_t *wp_row_get(const json_t *row, const wp_row_field *field);
void wp_row_set(json_t *row, const wp_row_field *field, json_t *value);  // takes the value

// Drops nulls, and refuses a row that lacks what these uses need or has a value of the wrong kind.
bool wp_row_check(json_t *row, unsigned uses, wp_error *error);

// Whether a job's id stands anywhere in the text, which tells a row from a title or a note.
bool wp_mentions_job_id(const char *text, const char *end);

// Whether its error tells of the daemon or the moment rather than of the job.
bool wp_row_is_provisional(const json_t *row);

// For two rows of one job and variant. Refuses `row` if its result is not that of the one on `earlier_line`.
bool wp_row_check_repeat(const json_t *row, const json_t *earlier, int earlier_line, wp_error *error);

// Whether the first estimate is the greater by more than a spreadsheet's ten digits can lose.
static inline bool wp_estimate_exceeds(double one, double other) { return one > other * (1 + 1e-8); }

static inline const char *wp_row_error(const json_t *row) {
  return wp_text_at(json_object_get(row, "error"), "code");
}

// 0 where there is none, and for a job without elements.
static inline double wp_row_estimate(const json_t *row) {
  return *wp_row_error(row) ? 0 : wp_real_at(row, "estimate_us");
}

// The fields that findings quote.
json_t *wp_row_describe(const json_t *row);
