#include "clients/cli/sweep/standings.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/base/names.h"

enum { WHOLE_WORKLOAD };  // the contest of job j is j + 1
enum { AGAINST_FIRST, FASTEST_AGAINST, DUELS_EACH };

typedef struct {
  size_t first_job, end_job;
  size_t jobs_run[WP_MAX_VARIANTS];
  wp_sweep_estimate sums[WP_MAX_VARIANTS];
  bool competes[WP_MAX_VARIANTS];  // it ran all that the contest is about
  int fastest;                     // of those, the first of equals; or -1
} contest;

static void tally(const wp_standings *standings, size_t number, contest *found) {
  const wp_sweep *sweep = standings->sweep;
  bool is_whole = number == WHOLE_WORKLOAD;
  *found = (contest){is_whole ? 0 : number - 1, is_whole ? sweep->workload.count : number, .fastest = -1};
  for (int i = 0; i < sweep->variants.count; i++) {
    for (size_t job = found->first_job; job < found->end_job; job++) {
      const wp_sweep_cell *cell = wp_sweep_cell_at(sweep, job, i);
      if (!cell->has_estimate) continue;
      found->jobs_run[i]++;
      wp_estimate_add(&found->sums[i], &cell->estimate, sweep->workload.jobs[job].weight);
    }
    found->competes[i] = found->jobs_run[i] > 0 && (!is_whole || found->jobs_run[i] == standings->jobs_run);
    if (found->competes[i] &&
        (found->fastest < 0 || found->sums[i].time_us < found->sums[found->fastest].time_us))
      found->fastest = i;
  }
}

static wp_duel *duel_at(const wp_standings *standings, size_t number, int variant, int kind) {
  size_t place = number * (size_t)standings->sweep->variants.count + (size_t)variant;
  return &standings->duels[place * DUELS_EACH + (size_t)kind];
}

// The fastest and the first meet only once.
static void begin_duels(const wp_standings *standings, size_t number) {
  const wp_sweep *sweep = standings->sweep;
  contest own;
  tally(standings, number, &own);
  for (int i = 1; i < sweep->variants.count; i++) {
    *duel_at(standings, number, i, AGAINST_FIRST) = wp_duel_begin(sweep, own.first_job, own.end_job, 0, i);
    if (own.fastest > 0 && own.fastest != i && own.competes[i])
      *duel_at(standings, number, i, FASTEST_AGAINST) =
          wp_duel_begin(sweep, own.first_job, own.end_job, i, own.fastest);
  }
}

bool wp_standings_make(wp_standings *standings, const wp_sweep *sweep, wp_judging judging) {
  size_t of_total = (size_t)sweep->variants.count * DUELS_EACH;
  size_t count = (sweep->workload.count + 1) * of_total;
  *standings = (wp_standings){sweep, calloc(count, sizeof(wp_duel))};
  if (!standings->duels)
    return wp_session_fail_with(sweep->session, WP_TOO_LARGE, "no memory for the verdicts");
  standings->duel_count = count;
  for (size_t job = 0; job < sweep->workload.count; job++) {
    bool was_run = false;
    for (int i = 0; i < sweep->variants.count; i++) was_run |= wp_sweep_cell_at(sweep, job, i)->has_estimate;
    standings->jobs_run += was_run;
  }
  for (size_t number = 0; number <= sweep->workload.count; number++) begin_duels(standings, number);
  return judging == WP_JUDGE_NONE ||
         wp_duels_judge(sweep, standings->duels, judging == WP_JUDGE_ALL ? count : of_total);
}

void wp_standings_free(wp_standings *standings) {
  for (size_t i = 0; i < standings->duel_count; i++) json_decref(standings->duels[i].outcome);
  free(standings->duels);
}

json_t *wp_standings_against_first(const wp_standings *standings, size_t job, int variant) {
  return json_copy(duel_at(standings, job + 1, variant, AGAINST_FIRST)->outcome);
}

static json_t *fastest_against(const wp_standings *standings, size_t number, int fastest, int rival) {
  if (rival == 0) return json_copy(duel_at(standings, number, fastest, AGAINST_FIRST)->outcome);
  if (fastest > 0) return json_copy(duel_at(standings, number, rival, FASTEST_AGAINST)->outcome);
  json_t *turned = json_copy(duel_at(standings, number, rival, AGAINST_FIRST)->outcome);
  json_object_set_new(turned, "speedup", json_real(1 / wp_real_at(turned, "speedup")));
  if (strcmp(wp_text_at(turned, "verdict"), "worse") == 0)
    json_object_set_new(turned, "verdict", json_string("better"));
  return turned;
}

static bool is_less_certain(const json_t *one, const json_t *other) {
  static const char *const by_doubt[] = {"better", "same", "unjudged", "undecided"};
  int own = wp_name_find(WP_NAMES(by_doubt), wp_text_at(one, "verdict"));
  int theirs = wp_name_find(WP_NAMES(by_doubt), wp_text_at(other, "verdict"));
  return own != theirs ? own > theirs : wp_real_at(one, "speedup") < wp_real_at(other, "speedup");
}

// A variant that is third under the usual constants may be first under others, so every one is a rival.
static json_t *winner_of(const wp_standings *standings, size_t number) {
  const wp_variants *variants = &standings->sweep->variants;
  contest own;
  tally(standings, number, &own);
  if (own.fastest < 0 || variants->count < 2) return NULL;
  json_t *leaders = json_array();
  json_t *closest = NULL;
  for (int i = 0; i < variants->count; i++) {
    if (!own.competes[i]) continue;
    if (own.sums[i].time_us <= WP_LEAST_GAIN * own.sums[own.fastest].time_us)
      json_array_append_new(leaders, json_string(variants->items[i].name));
    if (i == own.fastest) continue;
    json_t *outcome = fastest_against(standings, number, own.fastest, i);
    json_object_set_new(outcome, "against", json_string(variants->items[i].name));
    if (!closest || is_less_certain(outcome, closest)) {
      json_decref(closest);
      closest = json_incref(outcome);
    }
    json_decref(outcome);
  }
  json_t *winner = json_pack("{so}", "variants", leaders);
  json_object_update_new(winner, closest);
  return winner;
}

json_t *wp_standings_job_winner(const wp_standings *standings, size_t job) {
  return wp_sweep_job_is_finished(standings->sweep, job) ? winner_of(standings, job + 1) : NULL;
}

json_t *wp_standings_winner(const wp_standings *standings) {
  for (size_t i = 0; i < standings->sweep->cell_count; i++) {
    if (!wp_cell_result(&standings->sweep->cells[i])) return NULL;
  }
  return winner_of(standings, WHOLE_WORKLOAD);
}

static json_t *describe_estimate(const wp_sweep_estimate *estimate) {
  return json_pack("{sf sf sf}", "time_us", estimate->time_us, "low_us", estimate->low_us, "high_us",
                   estimate->high_us);
}

json_t *wp_standings_total(const wp_standings *standings, int variant) {
  contest own;
  tally(standings, WHOLE_WORKLOAD, &own);
  json_t *total = json_pack("{sI}", "jobs", (json_int_t)own.jobs_run[variant]);
  if (own.jobs_run[variant] > 0) json_object_update_new(total, describe_estimate(&own.sums[variant]));
  const wp_duel *duel = duel_at(standings, WHOLE_WORKLOAD, variant, AGAINST_FIRST);
  if (!duel->outcome) return total;
  json_t *against = json_pack("{sI sf sf}", "jobs", (json_int_t)duel->job_count, "time_us",
                              duel->candidate_sum.time_us, "first_us", duel->baseline_sum.time_us);
  json_object_update(against, duel->outcome);
  json_object_set_new(total, "against_first", against);
  return total;
}

// NULL if it has no row.
static json_t *describe_job(const wp_standings *standings, size_t job) {
  const wp_sweep *sweep = standings->sweep;
  const json_t *row = NULL;
  json_t *variants = json_array();
  for (int i = 0; i < sweep->variants.count; i++) {
    const wp_sweep_cell *cell = wp_sweep_cell_at(sweep, job, i);
    if (!row) row = wp_cell_result(cell);
    json_t *entry = cell->has_estimate ? describe_estimate(&cell->estimate) : json_null();
    json_object_update_new(entry, wp_standings_against_first(standings, job, i));
    json_array_append_new(variants, entry);
  }
  if (!row) {
    json_decref(variants);
    return NULL;
  }
  return json_pack("{ss ss sf so so*}", "job_id", wp_text_at(row, "job_id"), "name", wp_text_at(row, "name"),
                   "weight", sweep->workload.jobs[job].weight, "variants", variants, "winner",
                   wp_standings_job_winner(standings, job));
}

json_t *wp_standings_jobs(const wp_standings *standings) {
  json_t *jobs = json_array();
  for (size_t job = 0; job < standings->sweep->workload.count; job++)
    json_array_append_new(jobs, describe_job(standings, job));
  return jobs;
}
