// What a sweep's finished rows show.
#pragma once

#include "clients/cli/sweep/standings.h"

// For each variant: its weighted total, and {variant, revisions, ran, illegal, failed, fastest, wins,
// speedup}.
json_t *wp_sweep_totals(const wp_standings *standings);

// {name, variant, differs_from} for each row whose digests are not those of an earlier, comparable variant.
json_t *wp_sweep_mismatches(const wp_sweep *sweep);

// {job_id, name, variant, code, message} for each hazard of a row's plan that spoils memory or results.
json_t *wp_sweep_spoiled(const wp_sweep *sweep);

// How many jobs have warpool's own plan under some variant.
int wp_sweep_own_plan_jobs(const wp_sweep *sweep);

// {key, from, to} for each step along a grid's key at which the lead changes hands. Each side has its
// `winner`.
json_t *wp_sweep_crossovers(const wp_standings *standings);

// {from, to, speedup, verdict} for each row where the planner itself chose another strategy than under the
// first variant.
json_t *wp_sweep_moves(const wp_standings *standings);
