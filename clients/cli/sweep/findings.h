// What a finished sweep shows.
#pragma once

#include "clients/cli/sweep/sweep.h"

// For each variant: {variant, ran, illegal, failed, fastest, speedup}.
json_t *wp_sweep_totals(const wp_sweep *sweep);

// {name, variant, differs_from} for each row whose digests are not those of an earlier, comparable variant.
json_t *wp_sweep_mismatches(const wp_sweep *sweep);

// {key, from, to} for each step along a grid's key at which the lead changes hands.
json_t *wp_sweep_crossovers(const wp_sweep *sweep);

// {from, to, speedup} for each row where the planner itself chose another strategy than under the first
// variant.
json_t *wp_sweep_moves(const wp_sweep *sweep);

// The rows of an earlier sweep, by job and variant; NULL on failure.
json_t *wp_baseline_read(const char *path, wp_error *error);

// {compared, unmatched, changes}. An estimate may grow by `tolerance_percent`.
json_t *wp_sweep_against_baseline(const wp_sweep *sweep, const json_t *baseline, double tolerance_percent);
