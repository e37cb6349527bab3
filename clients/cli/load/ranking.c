#include "clients/cli/load/ranking.h"

#include <string.h>

#include "clients/cli/load/chip.h"

static double mean_us(const wp_mix *mix, wp_time_kind kind) {
  wp_traffic traffic = wp_mix_traffic(mix, (wp_traffic){0});
  return wp_chips_mean_us(&(wp_chips){1, mix->device_us[kind]}, &traffic);
}

// The parameters of `compare`, without the jobs whose share rounds to 0.
static json_t *pair_request(const wp_mix *faster, const wp_mix *slower) {
  json_t *baseline = json_array(), *candidate = json_array(), *weights = json_array();
  const double *cumulative = faster->cumulative_weights;
  for (size_t i = 0; i < faster->job_count; i++) {
    double share = (cumulative[i] - (i > 0 ? cumulative[i - 1] : 0)) / cumulative[faster->job_count - 1];
    if (share == 0) continue;
    json_array_append(baseline, json_array_get(slower->jobs, i));
    json_array_append(candidate, json_array_get(faster->jobs, i));
    json_array_append_new(weights, json_real(share));
  }
  return json_pack("{s[oo] so}", "variants", baseline, candidate, "weights", weights);
}

// Without a search of the constants, only ranges that do not meet can decide.
static void judge_by_ranges(const wp_mix *faster, const wp_mix *slower, const char *reason,
                            json_t *comparison) {
  bool apart = mean_us(faster, WP_AT_HIGH) < mean_us(slower, WP_AT_LOW);
  json_object_update_new(
      comparison,
      json_pack("{sf ss ss}", "speedup", mean_us(slower, WP_AT_ESTIMATE) / mean_us(faster, WP_AT_ESTIMATE),
                "verdict", apart ? "better" : "undecided", "by_ranges", reason));
}

static bool judge(wp_session *session, const wp_mix *faster, const wp_mix *slower, json_t *comparison) {
  if (json_object_size(faster->sources) + json_object_size(slower->sources) > 0) {
    judge_by_ranges(faster, slower, "the constants are not searched for a user's kernel", comparison);
    return true;
  }
  json_t *request = pair_request(faster, slower), *reply = wp_session_ask(session, "compare", request);
  json_decref(request);
  if (reply) {
    const json_t *totals = json_object_get(json_object_get(reply, "total"), "variants");
    wp_copy_fields(comparison, json_array_get(totals, 1),
                   (const char *[]){"speedup", "verdict", "decided_by", NULL});
    json_decref(reply);
    return true;
  }
  if (session->status == WP_EXIT_NO_CONNECTION) return false;
  judge_by_ranges(faster, slower, wp_session_failure_message(session), comparison);
  wp_session_forget_failure(session);
  return true;
}

static bool add_comparison(wp_session *session, const wp_mix *faster, const wp_mix *slower, json_t *ranking) {
  json_t *comparison = json_pack("{ss ss}", "faster", faster->name, "slower", slower->name);
  json_array_append_new(json_object_get(ranking, "comparisons"), comparison);
  return judge(session, faster, slower, comparison);
}

// The first of the comparisons before `end` that has this verdict, or NULL.
static const json_t *find_verdict(const json_t *comparisons, size_t end, const char *verdict) {
  for (size_t i = 0; i < end; i++) {
    const json_t *comparison = json_array_get(comparisons, i);
    if (strcmp(wp_text_at(comparison, "verdict"), verdict) == 0) return comparison;
  }
  return NULL;
}

// The first `rivals` comparisons are those of the fastest.
static void summarize(json_t *ranking, const char *fastest, size_t rivals) {
  const json_t *comparisons = json_object_get(ranking, "comparisons");
  const json_t *threat = find_verdict(comparisons, rivals, "undecided");
  const json_t *equal = find_verdict(comparisons, rivals, "same");
  const bool undecided = find_verdict(comparisons, json_array_size(comparisons), "undecided");
  const char *rest = undecided ? "; the order of the others is undecided" : "";
  json_t *summary;
  if (threat) {
    summary = json_sprintf("undecided between %s and %s", fastest, wp_text_at(threat, "slower"));
  } else if (equal) {
    summary = json_sprintf("%s and %s are level%s", fastest, wp_text_at(equal, "slower"), rest);
  } else {
    summary = json_sprintf("%s is fastest%s", fastest, rest);
  }
  json_object_update_new(ranking, json_pack("{sb so}", "undecided", undecided, "summary", summary));
}

json_t *wp_rank_mixes(wp_session *session, const wp_mix *mixes, int count) {
  const wp_mix *sorted[WP_MAX_VARIANTS] = {mixes};
  for (int i = 1; i < count; i++) {  // by insertion, so that equals keep their order
    int at = i;
    for (; at > 0 && mean_us(sorted[at - 1], WP_AT_ESTIMATE) > mean_us(&mixes[i], WP_AT_ESTIMATE); at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = &mixes[i];
  }
  json_t *ranking = json_pack("{sb s[] s[]}", "estimate", true, "order", "comparisons");
  bool ok = true;
  for (int i = 0; i < count; i++)
    json_array_append_new(json_object_get(ranking, "order"), json_string(sorted[i]->name));
  for (int i = 1; ok && i < count; i++) ok = add_comparison(session, sorted[0], sorted[i], ranking);
  for (int i = 2; ok && i < count; i++) ok = add_comparison(session, sorted[i - 1], sorted[i], ranking);
  if (!ok) {
    json_decref(ranking);
    return NULL;
  }
  summarize(ranking, sorted[0]->name, (size_t)count - 1);
  return ranking;
}
