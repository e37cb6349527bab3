// The tables of chips and operators, with rows that the catalog does not have.
#include "emulator/ops/catalog.h"

#include "tests/support/planning.h"
#include "tests/support/suite.h"

#define PLANAR .shape = LIST(1, 4, 8, 8, 8), .kernel_size = LIST(2)

static wp_chip chip_without(unsigned units) {
  wp_chip chip = *(const wp_chip *)wp_chips.rows;
  chip.name = "lesser";
  chip.units &= ~units;
  return chip;
}

static wp_plan *plan_on(const wp_chip *chip, const wp_job *job, wp_error *error) {
  return wp_plan_create_for(wp_operator_for(job, error), chip, job, NULL, 0, error);
}

static const struct {
  unsigned lacks;
  wp_job job;
  const char *phrases[MAX_PHRASES];
} refusals[] = {
    {WP_UNIT_SIMT,
     {PLANAR, .data_format = "NDHWC"},
     {"no strategy takes this job", "lesser has no SIMT unit"}},
    {WP_UNIT_SIMT, {PLANAR, .strategy = "simt"}, {"strategy is simt", "lesser has no SIMT unit"}},
    {WP_UNIT_VECTOR_REGISTERS, {PLANAR, .strategy = "gather"}, {"lesser has no vector registers"}},
    {WP_UNIT_VECTOR_REGISTERS,
     {.op = "add", .shapes = {true, 2, {LIST(4), LIST(4)}}},
     {"lesser has no vector registers"}},
};

START_TEST(a_chip_refuses_a_job_that_needs_a_unit_which_it_lacks) {
  wp_chip chip = chip_without(refusals[_i].lacks);
  wp_error error;
  ck_assert_ptr_null(plan_on(&chip, &refusals[_i].job, &error));
  ck_assert_int_eq(error.code, WP_ILLEGAL_TILING);
  assert_mentions(error.message, refusals[_i].phrases);
  wp_plan_destroy(plan_job(&refusals[_i].job));
}

START_TEST(a_chip_plans_and_tunes_with_the_units_that_it_has) {
  wp_chip chip = chip_without(WP_UNIT_VECTOR_REGISTERS);
  wp_error error;
  wp_plan *plan = plan_on(&chip, &(wp_job){PLANAR}, &error);
  ck_assert_msg(plan, "%s", error.message);
  ck_assert_str_eq(plan->strategy->name, "simt");
  ck_assert_str_eq(plan->considered[0].text, "chip lesser has no vector registers");
  wp_task *task = wp_tune_start(plan, (wp_tune_options){0});
  ck_assert_int_eq(task->advance(task, (wp_slice){1, INT64_MAX}, &error), WP_TASK_DONE);
  recorder record = recorder_start();
  task->report(task, &record.writer);
  json_t *tuning = recorder_finish(&record);
  // With vector registers, gather would win.
  ck_assert_str_eq(text_at(json_object_get(tuning, "best"), "strategy"), "simt");
  json_decref(tuning);
  task->destroy(task);
  wp_plan_destroy(plan);
}

START_TEST(a_chip_without_simt_refuses_a_users_kernel) {
  wp_chip chip = chip_without(WP_UNIT_SIMT);
  wp_simt_request request = {0};
  wp_task_needs needs;
  wp_error error;
  ck_assert(wp_device_on(&chip, &(wp_job){0}, &request.device, &error));
  ck_assert(!wp_simt_check(&request, 1, &needs, &error));
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"chip is lesser", "no SIMT unit"});
}

START_TEST(a_new_architecture_borrows_no_planner) {
  wp_chip chip = chip_without(0);
  chip.architecture = "new";
  for (int row = 0; wp_operator_at(row); row++) {
    wp_error error;
    ck_assert_ptr_null(wp_plan_create_for(wp_operator_at(row), &chip, &(wp_job){PLANAR}, NULL, 0, &error));
    assert_mentions(error.message,
                    (const char *[MAX_PHRASES]){wp_operator_at(row)->name, "no planner for chip lesser"});
  }
}

START_TEST(a_chips_planner_sets_its_order_and_default_revision) {
  wp_error error;
  wp_operator op = *wp_operator_for(&(wp_job){0}, &error);
  const wp_strategy *const *usual = op.planners[0]->strategies;
  wp_planner added = *op.planners[1];
  added.architecture = "new";
  added.strategies[0] = usual[2];
  const wp_planner *const planners[] = {op.planners[0], &added, NULL};
  op.planners = planners;
  wp_chip chip = chip_without(0);
  chip.architecture = "new";
  wp_plan *plan = wp_plan_create_for(&op, &chip, &(wp_job){PLANAR}, NULL, 0, &error);
  ck_assert_msg(plan, "%s", error.message);
  ck_assert_int_eq(plan->planner->revision, WP_REVISION_2026_08);
  ck_assert_ptr_eq(plan->strategy, usual[2]);
  wp_plan_destroy(plan);
  ck_assert_ptr_null(
      wp_plan_create_for(&op, &chip, &(wp_job){PLANAR, .revision = "2026-02"}, NULL, 0, &error));
  assert_mentions(error.message, (const char *[MAX_PHRASES]){"on lesser has only 2026-08"});
}

static void assert_among(wp_names known, const char *const *names, int most) {
  for (int i = 0; i < wp_names_until_null(names, most).count; i++)
    ck_assert_msg(wp_name_find(known, names[i]) >= 0, "%s is unknown", names[i]);
}

static void assert_consistent(const wp_strategy *strategy, const wp_planner *planner) {
  const wp_tiling_form *form = wp_strategy_form(strategy, planner);
  const wp_names fields = wp_tiling_form_fields(form);
  ck_assert_uint_ne(strategy->units, 0);
  ck_assert_int_le(fields.count, WP_MAX_FIELDS);
  assert_among(wp_override_keys, strategy->overrides, WP_MAX_OVERRIDES);
  assert_among(fields, form->ones, WP_MAX_FIELDS);
  assert_among(fields, form->log.unlogged, WP_MAX_FIELDS);
  assert_among(fields, &form->log.derived.field, 1);
  assert_among(fields, form->log.derived.factors, WP_LOGGED_NUMBERS);
  for (const wp_log_alias *alias = form->log.aliases; alias && alias->name; alias++)
    assert_among(fields, alias->fields, WP_LOGGED_NUMBERS);
  for (int i = 0; i < WP_COUNT(form->log.cuts); i++)
    assert_among(fields, form->log.cuts[i].fields, WP_COUNT(form->log.cuts[i].fields));
}

START_TEST(every_name_in_the_tables_exists) {
  for (int row = 0; wp_operator_at(row); row++) {
    const wp_operator *op = wp_operator_at(row);
    assert_among(wp_job_keys, op->keys, wp_job_keys.count);
    assert_among(wp_operator_keys(op), &op->shape_key, 1);
    for (const wp_planner *const *planner = op->planners; *planner; planner++) {
      for (const wp_strategy *const *each = (*planner)->strategies; *each; each++) {
        assert_consistent(*each, *planner);
        ck_assert((*each)->adopt || wp_name_find(wp_operator_keys(op), "tiling") < 0);
      }
    }
  }
}

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, a_chip_refuses_a_job_that_needs_a_unit_which_it_lacks, 0, WP_COUNT(refusals));
  tcase_add_test(tests, a_chip_plans_and_tunes_with_the_units_that_it_has);
  tcase_add_test(tests, a_chip_without_simt_refuses_a_users_kernel);
  tcase_add_test(tests, a_new_architecture_borrows_no_planner);
  tcase_add_test(tests, a_chips_planner_sets_its_order_and_default_revision);
  tcase_add_test(tests, every_name_in_the_tables_exists);
}
