#include "emulator/model/survey.h"

void wp_survey_release(wp_survey *survey) {
  if (survey->is_profiling) wp_profiler_release(&survey->profiler);
  survey->is_profiling = false;
}

wp_task_state wp_survey_advance(wp_survey *survey, int64_t until_ns, wp_error *error) {
  while (survey->done < survey->count) {
    const wp_plan *plan = survey->plans[survey->done];
    if (!survey->is_profiling) {
      survey->is_profiling = true;
      if (!wp_profiler_init(&survey->profiler, &plan->device)) {
        wp_fail_for_memory(error);
        return WP_TASK_FAILED;
      }
      wp_profiler_begin(&survey->profiler, plan, WP_FULL_BUDGET);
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
