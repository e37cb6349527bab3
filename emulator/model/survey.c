#include "emulator/model/survey.h"

wp_task_state wp_survey_advance(wp_survey *survey, int64_t until_ns, wp_error *error) {
  while (survey->done < survey->count) {
    if (!survey->profiler.plan &&
        !wp_profiler_init(&survey->profiler, survey->plans[survey->done], WP_FULL_BUDGET)) {
      wp_fail_for_memory(error);
      return WP_TASK_FAILED;
    }
    const wp_task_state state = wp_profiler_advance(&survey->profiler, until_ns, error);
    if (state != WP_TASK_DONE) return state;
    survey->demands[survey->done++] = wp_demand_of(&survey->profiler.profile);
    wp_survey_release(survey);
    if (wp_now_ns() >= until_ns) break;
  }
  return survey->done < survey->count ? WP_TASK_RUNNING : WP_TASK_DONE;
}

int64_t wp_survey_bytes(const wp_plan *const *plans, int count) {
  int64_t most = 0;
  for (int i = 0; i < count; i++) most = wp_max(most, wp_profiler_bytes(plans[i]));
  return most + count * (int64_t)sizeof(wp_demand);
}
