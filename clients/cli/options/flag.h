// Flags, and their values as JSON.
#pragma once

#include <jansson.h>

#include "emulator/base/job.h"

typedef enum {
  WP_FLAG_SWITCH,  // true where present
  WP_FLAG_TEXT,    // UTF-8
  // These are any bytes, so never to be sent or dumped as they are. A plural is a list, with an entry for
  // each use of the flag.
  WP_FLAG_WORD,  // no file's name
  WP_FLAG_WORDS,
  WP_FLAG_INPUT,  // a file that the command reads
  WP_FLAG_INPUTS,
  WP_FLAG_OUTPUT,  // one that it writes; the parser refuses it if it is also an input or another output
  WP_FLAG_OUTPUTS,
  WP_FLAG_INTEGER,
  WP_FLAG_UNSIGNED,
  WP_FLAG_INTEGERS,  // "3,3,1" is a list, and "3" an integer
  WP_FLAG_SHAPES,    // "4,5:5", or a JSON list of lists
  WP_FLAG_REAL,
  WP_FLAG_REALS,    // "-1,0.5"
  WP_FLAG_BOOLEAN,  // "true", "no", "1"; true without a value
  WP_FLAG_MAP,      // "KEY=VALUE" or a JSON object; each use of the flag adds to it
} wp_flag_kind;

typedef struct {
  const char *name;  // of its key; on the command line, dashes stand for underscores
  wp_flag_kind kind;
  const char *placeholder;
  const char *help;
  const wp_names *keys;  // of a map; rows are wp_job_key
} wp_flag;

wp_flag wp_flag_of_key(const wp_job_key *key);

typedef struct {
  char text[48];
} wp_flag_spelling;

// "kernel-size" for "kernel_size".
wp_flag_spelling wp_flag_spell(const char *name);

// Parses `text`, which is NULL for a switch, into the flag's key of `values`.
bool wp_flag_store(const wp_flag *flag, const char *text, json_t *values, wp_error *error);

// "4,5", "(4, 5)" or "" as a list; NULL if it is none.
json_t *wp_parse_shape(const char *text);

// Whether it is a number as C reads them: "-3", "1e-5", "0xff" or "inf".
bool wp_is_number(const char *text);
