// Which candidates of a search get a full profile, and which of those to advise.
#include <stdlib.h>

#include "emulator/base/comparing.h"
#include "emulator/model/tune.h"

// Times that differ only by rounding are ties. Those go to fewer steps, and then to the earlier candidate.
static bool precedes(const wp_candidate *a, const wp_candidate *b) {
  if ((float)a->time_us != (float)b->time_us) return a->time_us < b->time_us;
  return a->steps != b->steps ? a->steps < b->steps : a < b;
}

typedef struct {
  const wp_strategy *strategy;  // NULL for any
  bool may_change_kernel;
} league;

// The first in the league that is slower than `after`, if there is one.
static wp_candidate *next_in(const wp_tuning *tuning, league among, const wp_candidate *after) {
  wp_candidate *next = NULL;
  for (int64_t i = 0; i < tuning->candidate_count; i++) {
    wp_candidate *each = &tuning->candidates[i];
    if (among.strategy && each->strategy != among.strategy) continue;
    if (each->changes_kernel && !among.may_change_kernel) continue;
    if (after && (float)each->time_us <= (float)after->time_us) continue;
    if (!next || precedes(each, next)) next = each;
  }
  return next;
}

static void add_leaders(wp_tuning *tuning, league among, int count) {
  wp_candidate *leader = NULL;
  for (int rank = 0; rank < count; rank++) {
    leader = next_in(tuning, among, leader);
    if (!leader) return;
    int at = 0;
    while (at < tuning->finalist_count && tuning->finalists[at].candidate != leader) at++;
    if (at == tuning->finalist_count) tuning->finalists[tuning->finalist_count++].candidate = leader;
    if (leader->time_us > wp_usual_time(&tuning->vendor.demand) && !tuning->excludes_vendor) return;
  }
}

// Plans of the vendor's own strategy share its uncertain constants, so their gains are the likeliest to hold.
void wp_tuning_choose_finalists(wp_tuning *tuning) {
  add_leaders(tuning, (league){NULL, true}, WP_LEADERS);
  add_leaders(tuning, (league){tuning->vendor.plan.strategy, false}, WP_LEADERS);
  for (const wp_strategy *const *each = tuning->vendor.plan.planner->strategies; *each; each++) {
    add_leaders(tuning, (league){*each, false}, 1);
    add_leaders(tuning, (league){*each, true}, 1);
  }
}

static int by_rank(const void *a, const void *b) {
  const wp_candidate *first = ((const wp_finalist *)a)->candidate;
  const wp_candidate *second = ((const wp_finalist *)b)->candidate;
  return precedes(second, first) - precedes(first, second);
}

static bool displaces(const wp_finalist *slower, const wp_finalist *faster) {
  const int lead = wp_gain_rank(&slower->comparison) - wp_gain_rank(&faster->comparison);
  if (lead != 0) return lead > 0;
  return faster->candidate->changes_kernel && !slower->candidate->changes_kernel &&
         slower->candidate->time_us <= WP_LEAST_GAIN * faster->candidate->time_us;
}

void wp_tuning_advise(wp_tuning *tuning) {
  if (tuning->finalist_count == 0) return;
  qsort(tuning->finalists, (size_t)tuning->finalist_count, sizeof tuning->finalists[0], by_rank);
  const wp_finalist *advised = &tuning->finalists[0];
  for (int i = 1; i < tuning->finalist_count; i++) {
    if (displaces(&tuning->finalists[i], advised)) advised = &tuning->finalists[i];
  }
  tuning->advised = wp_gains(&advised->comparison) || tuning->excludes_vendor ? advised : NULL;
}
