// What a sweep's finished rows show.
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
