// The ids of jobs and rows. Stored results depend on how they are made, so that never changes.
#pragma once

#include "clients/cli/workload/session_jobs.h"
#include "clients/cli/workload/variants.h"

// Equal jobs are told apart by how many came before, which `seen` counts. It starts as an empty map.
json_t *wp_job_id(const wp_workload_job *entry, json_t *seen);

// `release` is the daemon's.
json_t *wp_row_id(const char *job_id, const wp_variant *variant, bool runs, const char *release);

// Ends the row's id with a digest of its job's constants, if it has any. No other part of an id depends on
// them, so new constants make a row stale rather than foreign.
void wp_row_name_constants(json_t *row);

// Ends the row's id with a digest of the kernel's files.
void wp_row_name_kernel(json_t *row, const warpool_kernel *kernel);

// Whether their ids end in the same digests, or in none.
bool wp_rows_share_kernel(const json_t *one, const json_t *other);

// The release under which the stored row got its id for this variant: `release` itself, another published
// one, or NULL if the row is not the variant's.
const char *wp_row_release(const json_t *row, const wp_variant *variant, bool runs, const char *release);

// The same for a row that may have been made with or without --no-run.
const char *wp_row_release_in_any_mode(const json_t *row, const wp_variant *variant, const char *release);
