// Jobs as JSON: checking them, and changing their keys.
#pragma once

#include <jansson.h>

#include "emulator/base/error.h"
#include "emulator/base/job.h"

// The keys that only job files have, as rows of wp_job_key.
extern const wp_names wp_job_file_keys;

// Among rows of wp_job_key, in any letter case; or NULL.
const wp_job_key *wp_job_key_named(wp_names keys, const char *name);

// Refuses what a sweep wrote, whose keys would otherwise be taken for a job's, misspelt. `names` is a record,
// or a list of its columns' titles.
bool wp_check_not_results(const json_t *names, wp_error *error);

// Decodes a job as the daemon would; it may also have the keys that only job files have.
// Drops nulls, reads 56.0 as 56 and puts names in lower case, so that equal jobs are equal JSON.
bool wp_job_normalize(json_t *job, wp_error *error);

// The job's map, such as `override`, that has a key of this name; or NULL.
const wp_job_key *wp_job_map_holding(const char *name);

// `key` is a job's ("cores"), an override's or a rule's ("threads", "override.threads") or one axis of a list
// ("shape.1").
bool wp_job_set(json_t *job, const char *key, json_t *value, wp_error *error);

// Lays `changes` over the job. Overrides merge, but a new strategy drops the job's own.
void wp_job_update(json_t *job, json_t *changes);

// Lays these constants, which may be NULL, over the job's. A value without a range drops the job's range.
void wp_job_add_constants(json_t *job, json_t *constants);

// Makes the name under `key` absolute, if there is one. A relative name starts from the folder of `file`, in
// which it was written; or from the working directory if that is NULL, standard input or a pipe.
bool wp_job_locate(json_t *job, const char *key, const char *file, wp_error *error);

// The parts of `text` between separators that stand outside brackets, trimmed. NULL unless it is UTF-8.
json_t *wp_split_list(const char *text, char separator);

// "KEY=A,B" as {KEY: [A, B]}. A value is JSON where it can be, and text otherwise.
json_t *wp_parse_setting(const char *text, wp_error *error);
