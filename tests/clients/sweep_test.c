// Sweeps with the real command line and daemon.
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "clients/cli/sweep/identity.h"
#include "clients/cli/sweep/result_file.h"
#include "tests/clients/scratch.h"
#include "tests/support/daemon.h"

#define SWEEP "warpool sweep jobs.jsonl --compare auto,gather,simt "

static const char *const result_files[] = {"r.jsonl", "r.csv"};

static void write_jobs(void) {
  write_text("jobs.jsonl",
             "{\"name\": \"=1+1, \\\"x\\\"\\ny\", \"shape\": [1, 4, 8, 8, 8], \"kernel_size\": 2}\n"
             "{\"name\": \"dilated\", \"shape\": [1, 4, 8, 8, 8], \"kernel_size\": 2, \"dilation\": 2}\n");
}

static bool add_once(void *rows, const wp_stored_row *stored, wp_error *error) {
  (void)error;
  json_t *row = stored->row;
  ck_assert_msg(!json_object_get(rows, wp_text_at(row, "id")), "line %d repeats a row", stored->text.line);
  return json_object_set(rows, wp_text_at(row, "id"), row) == 0;
}

static json_t *stored_rows(const char *path) {
  json_t *rows = json_object();
  wp_error error;
  ck_assert_msg(wp_results_read(path, &(wp_row_reading){WP_USE_RESUME, add_once, rows}, &error), "%s",
                error.message);
  return rows;
}

START_TEST(rows_agree_with_profiles_and_explain_illegal_variants) {
  write_jobs();
  json_t *result = result_of(0, SWEEP "--json");
  json_t *alone =
      result_of(0, "head -1 jobs.jsonl > one.json; warpool profile one.json --strategy simt --json");
  const json_t *simt = item(result, "rows", 2);
  assert_same_at(simt, alone, "counters");
  ck_assert(json_equal(json_object_get(simt, "estimate_us"),
                       json_object_get(json_object_get(alone, "estimate"), "time_us")));
  ck_assert_uint_eq(json_array_size(json_object_get(simt, "digests")), 2);
  ck_assert_str_eq(wp_row_error(item(result, "rows", 4)), "illegal_tiling");
  json_decref(alone);
  json_decref(result);
}

START_TEST(a_file_cut_anywhere_resumes_to_the_same_rows) {
  write_jobs();
  const char *path = result_files[_i];
  shell_with(0, SWEEP "--no-run --out %s && cp %s whole", path, path);
  json_t *expected = stored_rows(path);
  ck_assert_uint_eq(json_object_size(expected), 6);
  struct stat whole;
  ck_assert_int_eq(stat("whole", &whole), 0);
  const long size = whole.st_size;
  const long cuts[] = {0, 3, 30, 215, 245, size / 3, size / 2, size - 4, size - 3, size - 2, size - 1, size};
  for (int i = 0; i < WP_COUNT(cuts); i++) {
    const char *summary =
        shell_with(0, "head -c %ld whole > %s && " SWEEP "--no-run --out %s", cuts[i], path, path);
    if (cuts[i] == size - 4) assert_contains(summary, "kept from before: 5");
    json_t *rows = stored_rows(path);
    ck_assert_msg(json_equal(rows, expected), "rows differ after a cut at %ld", cuts[i]);
    json_decref(rows);
  }
  json_decref(expected);
}

START_TEST(names_stay_text_in_a_spreadsheet) {
  write_jobs();
  assert_contains(shell(0, SWEEP "--out r.csv > log && cat r.csv"), ",\"'=1+1, \"\"x\"\"\ny\",auto,");
}

static const struct {
  const char *setup, *flags, *message;
} refusals[] = {
    {"printf notes > kept", "--out kept", "not a sweep's results"},
    {"printf 'a,b\\n' > kept; ln -s kept k.csv", "--out k.csv", "not a sweep's results"},
    {SWEEP "--no-run --out kept", "--out kept", "only one of the two has --no-run"},
    {SWEEP "--compare cores=8 --out kept", "--out kept", "\"cores=8\", is not in this one"},
    {SWEEP "--out r && sed 's/\"estimate_us\":/&1/' r | cat r - > kept", "--out kept",
     "differs in estimate_us"},
    {SWEEP "--out r && sed 's/\"estimate_us\":/&1/' r | cat r - > kept", "--baseline kept",
     "differs in estimate_us"},
    {SWEEP "--out r && sed 's/\"digests\"/\"notes\"/' r > kept", "--out kept", "this row has no digests"},
    {SWEEP "--out kept", "--out kept --baseline kept", "two uses"},
    {SWEEP "--out kept", "--out kept --report kept", "two uses"},
    {"echo '{\"format\": 2}' > kept", "--baseline kept", "format is 2"},
    {": > kept", "--baseline kept", "none of these jobs"},
    {": > kept", "--variants kept", "kept holds no variant"},
    {"echo '{\"v\": {\"strategy\": \"simt \"}}' > kept", "--variants kept --compare v",
     "v: strategy is \"simt \""},
    {": > kept", "--compare revision=2026-13 --out kept", "revision is \"2026-13\""},
    {": > kept", "--compare gahter --out kept", "\"gahter\" is no variant"},
    {": > kept; echo '{\"shape\": [1, 1, 4, 4, 4], \"kernel_size\": 0}' >> jobs.jsonl", "--out kept",
     "jobs.jsonl:3: kernel_size"},
};

START_TEST(bad_input_is_refused_and_harms_no_file) {
  write_jobs();
  shell(0, refusals[_i].setup);
  assert_contains(shell_with(2, "cp kept before; " SWEEP "%s", refusals[_i].flags), refusals[_i].message);
  shell(0, "cmp kept before");
}

START_TEST(differing_digests_fail_the_sweep) {
  write_jobs();
  assert_contains(shell(0, SWEEP "--compare dtype=float16 --out r.jsonl"), "Outputs agree");
  shell(0, "sed -i '/\"variant\":\"simt\"/s/\"digests\":\\[\"/&0/' r.jsonl");
  assert_contains(shell(1, SWEEP "--compare dtype=float16 --out r.jsonl"), "Outputs that DIFFER");
}

// These rows are of the first format, and must match their job in every release.
START_TEST(a_stored_baseline_shows_what_got_worse) {
  write_jobs();
  write_text(
      "old.jsonl",
      "{\"format\":1,\"job_id\":\"j56409fd2fc505e13\",\"variant\":\"auto\",\"job\":{},\"strategy\":"
      "\"gather\",\"estimate_us\":99}\n"
      "{\"format\":1,\"job_id\":\"j56409fd2fc505e13\",\"variant\":\"gather\",\"job\":{},\"strategy\":"
      "\"gather\",\"estimate_us\":99}\n"
      "{\"format\":1,\"job_id\":\"j56409fd2fc505e13\",\"variant\":\"simt\",\"job\":{},\"strategy\":\"simt\","
      "\"estimate_us\":0.5}\n");
  json_t *result = result_of(1, SWEEP "--no-run --baseline old.jsonl --json");
  static const char *const changes[] = {"strategy", "fails", "slower", ""};
  for (size_t i = 0; i < WP_COUNT(changes); i++)
    ck_assert_str_eq(wp_text_at(item(result, "changes", i), "change"), changes[i]);
  json_decref(result);
  assert_contains(shell(0, SWEEP "--out now.csv > log && " SWEEP "--baseline now.csv"),
                  "6 rows compared, 0 changed");
}

// In that release, the daemon's --max-taps refused the job "large".
#define COPY_RELEASED "cp '" WP_SOURCE_DIR "'/tests/data/sweep-0.1.0/* . && "
#define RELEASED_SWEEP "warpool sweep jobs.jsonl --compare gather,tuned --json "

static const char *const released_files[] = {"results.jsonl", "results.csv"};

static void assert_replays(const json_t *row) {
  ck_assert_int_eq(json_dump_file(json_object_get(row, "job"), "row.json", 0), 0);
  assert_contains(shell(0, "warpool run --job row.json"), json_string_value(item(row, "digests", 0)));
}

// Whether anything has changed since that release is not the point, so any status passes.
START_TEST(files_of_the_first_release_serve_as_baselines) {
  setenv("FILE", released_files[_i], 1);
  json_t *result = result_of(0, COPY_RELEASED RELEASED_SWEEP "--baseline $FILE | cat");
  ck_assert_int_eq(wp_integer_at(result, "compared"), 4);
  ck_assert_int_eq(wp_integer_at(result, "unmatched"), 2);
  json_decref(result);
}

static void assert_same_summary(const json_t *one, const json_t *other) {
  static const char *const keys[] = {"totals", "winner", "jobs", "moves", "mismatches"};
  for (int i = 0; i < WP_COUNT(keys); i++) assert_same_at(one, other, keys[i]);
}

START_TEST(rows_of_the_first_release_stay_are_done_again_and_do_not_count) {
  const bool is_cut = _i >= WP_COUNT(released_files);
  setenv("FILE", released_files[_i % WP_COUNT(released_files)], 1);
  json_t *fresh = result_of(0, COPY_RELEASED RELEASED_SWEEP);
  shell(0, is_cut ? "head -n -1 $FILE > before; truncate -s -20 $FILE" : "cp $FILE before");
  for (int round = 0; round < 2; round++) {
    json_t *result = result_of(0, RELEASED_SWEEP "--out $FILE");
    ck_assert_int_eq(wp_integer_at(result, "rows_of_other_releases"), is_cut ? 5 : 6);
    ck_assert_int_eq(wp_integer_at(result, "resumed"), round == 0 ? 0 : 6);
    assert_same_summary(result, fresh);
    ck_assert_str_eq(wp_text_at(item(result, "rows", 0), "name"), "池化, \"a\"");
    assert_same_at(item(result, "rows", 0), item(fresh, "rows", 0), "counters");
    for (size_t i = 3; i < 6; i++) assert_replays(item(result, "rows", i));
    json_decref(result);
    shell(0, "head -n -6 $FILE | cmp - before");
  }
  json_decref(fresh);
}

// That release planned these 2-D jobs as 3-D ones, so each of its rows would count as a change.
START_TEST(a_baseline_of_two_releases_is_that_of_the_later) {
  shell(0, "cp '" WP_SOURCE_DIR "'/tests/data/sweep-0.1.0-2d/* .");
  setenv("SWEEP", "warpool sweep jobs.jsonl --compare auto,2026-08 --no-run", 1);
  assert_contains(shell(1, "$SWEEP --baseline results.jsonl"), "nc_transpose");
  const char *summary = shell(0, "$SWEEP --out results.jsonl");
  assert_contains(summary, "rows of another release left out: 4");
  assert_contains(summary, " nhwc");
  assert_lacks(summary, "nc_transpose");
  assert_contains(shell(0, "$SWEEP --baseline results.jsonl"), "4 rows compared, 0 changed");
  assert_contains(shell(0, "tac results.jsonl | $SWEEP --baseline -"), "4 rows compared, 0 changed");
}

START_TEST(a_later_release_knows_the_rows_of_the_first_and_of_this_one) {
  json_t *row = json_pack("{ss ss}", "id", "rad263e3d273cdedd", "job_id", "j1f111e5ddced566b");
  wp_variant gather = {"gather", json_pack("{ss}", "strategy", "gather")};
  ck_assert_pstr_eq(wp_row_release(row, &gather, true, "99.0.0"), "0.1.0");
  ck_assert_ptr_null(wp_row_release(row, &gather, false, "99.0.0"));
  json_object_set_new(row, "id", wp_row_id(wp_text_at(row, "job_id"), &gather, true, WP_VERSION));
  ck_assert_pstr_eq(wp_row_release(row, &gather, true, "99.0.0"), WP_VERSION);
  json_decref(gather.changes);
  json_decref(row);
}

START_TEST(a_stored_job_replays_on_the_same_data) {
  shell(
      0,
      "echo '{\"shape\": [1, 2, 4, 8, 8], \"kernel_size\": 2, \"fill\": \"nan_mix\", \"grid\": {\"seed\": "
      "[7]}}"
      "{\"op\": \"select\", \"shapes\": [[64], [64], [1]], \"range\": [-3, 9.5], \"seed\": 2}' > jobs.jsonl;"
      "warpool sweep jobs.jsonl --compare given,dtype=float16+tuned --out r.csv");
  json_t *rows = stored_rows("r.csv");
  ck_assert_uint_eq(json_object_size(rows), 4);
  const char *id;
  json_t *row;
  json_object_foreach(rows, id, row) assert_replays(row);
  json_decref(rows);
}

START_TEST(a_refusal_of_the_moment_is_tried_again_and_replaced) {
  write_jobs();
  test_daemon daemon = daemon_start("--max-taps=1");
  setenv("WARPOOL_SERVER", daemon.address, 1);
  setenv("FILE", result_files[_i], 1);
  for (int i = 0; i < 2; i++)
    ck_assert_str_eq(shell(0, SWEEP "--out $FILE > log; grep -c too_large $FILE"), "5\n");
  daemon_stop(&daemon);
  unsetenv("WARPOOL_SERVER");
  shell(0, "sed -i /simt/s/too_large/deadline_exceeded/ $FILE");
  assert_contains(shell(0, SWEEP "--out $FILE"), "kept from before: 1");
  shell(1, "grep -e too_large -e deadline_exceeded $FILE");
  json_t *rows = stored_rows(result_files[_i]);
  ck_assert_uint_eq(json_object_size(rows), 6);
  json_decref(rows);
}

START_TEST(a_superseded_row_with_a_note_stays_and_does_not_count) {
  write_jobs();
  shell(0,
        SWEEP "--out r.jsonl && sed -i '/illegal_tiling/{s//too_large/; s/}$/,\"note\":\"ask\"}/}' r.jsonl");
  assert_contains(shell(0, SWEEP "--out r.jsonl"), "kept from before: 5");
  ck_assert_str_eq(shell(0, "grep -c '\"ask\"' r.jsonl"), "1\n");
  assert_contains(shell(0, "tac r.jsonl > sorted && " SWEEP "--out sorted"), "kept from before: 6");
}

START_TEST(a_provisional_row_of_another_release_stays) {
  shell(0, COPY_RELEASED RELEASED_SWEEP "--out results.jsonl");
  shell(0, "sed -i '$s/}$/,\"error\":{\"code\":\"too_large\"}}/' results.jsonl && " RELEASED_SWEEP
           "--out results.jsonl");
  ck_assert_str_eq(shell(0, "grep -c too_large results.jsonl; wc -l < results.jsonl"), "2\n12\n");
}

START_TEST(a_baseline_survives_rounding_and_names_made_into_dates) {
  shell(0,
        "echo '{\"shape\": [1, 4, 8, 8, 8], \"kernel_size\": 2, \"grid\": {\"cores\": [3, 5, 7]}}' > j.json;"
        "warpool sweep j.json --compare 2026-02 --out r.csv");
  const char *command =
      "awk -F, -v less=$LESS 'NR == 1 {print \"id;job_id;variant;strategy;estimate_us\"} "
      "NR > 1 {printf \"%s;%s;Feb-26;%s;%.2f\\n\", $2, $3, $6, $8 - less}' r.csv | tr . , > old.csv;"
      "warpool sweep j.json --compare 2026-02 --baseline old.csv --no-run";
  setenv("LESS", "0", 1);
  assert_contains(shell(0, command), "3 rows compared, 0 changed");
  setenv("LESS", "0.01", 1);
  assert_contains(shell(1, command), "3 rows compared, 3 changed");
}

START_TEST(rows_pass_through_a_pipe) {
  write_jobs();
  assert_contains(shell(0, SWEEP "--out - 2> log | " SWEEP "--baseline -"), "6 rows compared");
  assert_contains(shell(0, SWEEP "--out r.csv > log; cat r.csv | " SWEEP "--baseline -"), "6 rows compared");
}

START_TEST(a_job_without_elements_is_no_failure) {
  shell(0,
        "echo '{\"shape\": [0, 2, 4, 4, 4], \"kernel_size\": 2}' > j.json; warpool sweep j.json --out r.csv");
  shell(0, "warpool sweep j.json --out r.csv && warpool sweep j.json --baseline r.csv");
}

START_TEST(a_sweep_that_cannot_go_on_shows_its_rows) {
  write_jobs();
  json_t *result = result_of(0, "(ulimit -f 3; " SWEEP "--out r.jsonl --json 2> /dev/null) | cat");
  json_int_t unfinished = wp_integer_at(result, "unfinished");
  ck_assert(unfinished > 0 && unfinished < 6);
  ck_assert_int_eq(json_array_size(json_object_get(result, "rows")), 6 - unfinished);
  assert_contains(wp_text_at(json_object_get(result, "error"), "message"), "r.jsonl cannot be written");
  for (size_t i = 0; i < 3; i++) ck_assert_int_eq(wp_integer_at(item(result, "totals", i), "failed"), 0);
  json_decref(result);
  assert_contains(shell(1, "ulimit -f 4; " SWEEP "--out r.csv"), "The sweep stopped early");
  assert_contains(shell(0, SWEEP "--out r.csv"), "kept from before");
}

START_TEST(an_interrupted_sweep_shows_its_rows) {
  shell(0,
        "echo '{\"name\": \"quick\", \"shape\": [1, 1, 2, 2, 2], \"kernel_size\": 2}"
        "{\"shape\": [1, 3, 96, 96, 96], \"kernel_size\": 61, \"stride\": 1, \"padding\": 30, "
        "\"strategy\": \"big_kernel\"}' > j.json");
  const char *text = shell(128 + SIGTERM,
                           "warpool sweep j.json --out r.jsonl & "
                           "while kill -0 $! && ! test -s r.jsonl; do sleep 0.02; done; kill $!; wait $!");
  assert_contains(text, "quick");
  assert_contains(text, "Unfinished rows, which this leaves out: 1.");
}

START_TEST(a_grid_finds_where_the_strategy_changes) {
  write_jobs();
  json_t *result = result_of(0,
                             "head -1 jobs.jsonl > one.json; warpool sweep one.json --grid dilation=1,2,3 "
                             "--grid seed=1,2 --no-run --json");
  ck_assert_uint_eq(json_array_size(json_object_get(result, "crossovers")), 2);
  const json_t *crossover = item(result, "crossovers", 1);
  ck_assert_str_eq(wp_text_at(crossover, "key"), "dilation");
  assert_contains(wp_text_at(json_object_get(crossover, "to"), "name"), "dilation=2 seed=2");
  ck_assert_str_eq(wp_text_at(json_object_get(crossover, "to"), "strategy"), "simt");
  json_decref(result);
}

START_TEST(variants_combine_names_settings_and_tuning) {
  write_jobs();
  json_t *result =
      result_of(0,
                "echo '{\"few\": {\"cores\": 2}}' > v.json; warpool sweep jobs.jsonl --variants v.json "
                "--compare 'few,few+tuned,few+SIMT+threads=64,tile=[1,1,2,4]' --json");
  ck_assert_double_gt(wp_row_estimate(item(result, "rows", 1)), 0);
  ck_assert_double_le(wp_row_estimate(item(result, "rows", 1)), wp_row_estimate(item(result, "rows", 0)));
  int cores = 0;
  int threads = 0;
  ck_assert_int_eq(json_unpack(item(result, "rows", 2), "{s{si s{si}}}", "job", "cores", &cores, "override",
                               "threads", &threads),
                   0);
  ck_assert_int_eq(cores, 2);
  ck_assert_int_eq(threads, 64);
  ck_assert_str_eq(wp_text_at(item(result, "rows", 3), "strategy"), "gather");
  json_decref(result);
}

START_TEST(revisions_and_rules_show_which_jobs_move) {
  write_text("jobs.jsonl",
             "{\"name\": \"copy\", \"shape\": [1, 4, 8, 8, 8], \"kernel_size\": 1}\n"
             "{\"name\": \"cube\", \"shape\": [1, 4, 8, 8, 8], \"kernel_size\": 3, \"stride\": 1}\n");
  json_t *result = result_of(0, "warpool sweep jobs.jsonl --compare 2026-02,2026-08,simt --json");
  const json_t *to = json_object_get(item(result, "moves", 0), "to");
  ck_assert_uint_eq(json_array_size(json_object_get(result, "moves")), 1);
  ck_assert_str_eq(wp_text_at(to, "strategy"), "ksize_one");
  ck_assert_double_eq_tol(json_real_value(json_object_get(item(result, "moves", 0), "speedup")),
                          wp_row_estimate(item(result, "rows", 0)) / wp_row_estimate(to), 1e-9);
  json_decref(result);
  const char *text =
      shell(0,
            "warpool sweep jobs.jsonl --compare given,gather_row_bytes=8,rules.gather_row_bytes=9"
            "| sed -n '/that move/,$p' | tr -s ' '");
  assert_contains(text, "cube gather_row_bytes=8 ");
  assert_contains(text, "cube rules.gather_row_bytes=9 ");
  assert_lacks(text, "copy");
  assert_contains(
      shell(0, "warpool plan --shape 1,4,8,8,8 --kernel-size 3 --rules gather_row_bytes=8 --json"),
      "\"strategy\": \"simt\", \"tiling_key\"");
}

START_TEST(the_examples_are_valid) {
  assert_contains(shell(0, "warpool sweep '" WP_SOURCE_DIR "'/examples/*.jsonl --no-run"), "resnet50-stem");
}

// The second sweep keeps the rows of the first, and the third has to estimate them again.
START_TEST(a_plan_that_spoils_results_is_listed) {
  write_text(
      "sppf.json",
      "{\"name\": \"sppf\", \"op\": \"max_pool2d\", \"data_format\": \"NHWC\", \"shape\": [16, 20, 20, 256],"
      " \"kernel_size\": 5, \"stride\": 1, \"padding\": 2}");
  for (int round = 0; round < 3; round++) {
    if (round == 2) shell(0, "sed -i s/low_us/mine/ rows.jsonl");
    assert_contains(
        shell(0, "warpool sweep sppf.json --no-run --compare auto,simt --out rows.jsonl | tee printed"),
        "so a winner may be wrong");
    const char *listed = shell(0, "sed -n '/^Plans that SPOIL/,$p' printed");
    assert_contains(listed, "sppf  auto");
    assert_contains(listed, "padding 2 exceeds stride 1");
    assert_lacks(listed, "simt");
  }
  assert_lacks(shell(0, "warpool sweep sppf.json --no-run --compare simt"), "SPOIL");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, rows_agree_with_profiles_and_explain_illegal_variants);
  tcase_add_loop_test(tests, a_file_cut_anywhere_resumes_to_the_same_rows, 0, WP_COUNT(result_files));
  tcase_add_test(tests, names_stay_text_in_a_spreadsheet);
  tcase_add_loop_test(tests, bad_input_is_refused_and_harms_no_file, 0, WP_COUNT(refusals));
  tcase_add_test(tests, differing_digests_fail_the_sweep);
  tcase_add_test(tests, a_stored_baseline_shows_what_got_worse);
  tcase_add_loop_test(tests, files_of_the_first_release_serve_as_baselines, 0, WP_COUNT(released_files));
  tcase_add_loop_test(tests, rows_of_the_first_release_stay_are_done_again_and_do_not_count, 0,
                      2 * WP_COUNT(released_files));
  tcase_add_test(tests, a_baseline_of_two_releases_is_that_of_the_later);
  tcase_add_test(tests, a_later_release_knows_the_rows_of_the_first_and_of_this_one);
  tcase_add_test(tests, a_stored_job_replays_on_the_same_data);
  tcase_add_loop_test(tests, a_refusal_of_the_moment_is_tried_again_and_replaced, 0, WP_COUNT(result_files));
  tcase_add_test(tests, a_superseded_row_with_a_note_stays_and_does_not_count);
  tcase_add_test(tests, a_provisional_row_of_another_release_stays);
  tcase_add_test(tests, a_baseline_survives_rounding_and_names_made_into_dates);
  tcase_add_test(tests, rows_pass_through_a_pipe);
  tcase_add_test(tests, a_job_without_elements_is_no_failure);
  tcase_add_test(tests, a_sweep_that_cannot_go_on_shows_its_rows);
  tcase_add_test(tests, an_interrupted_sweep_shows_its_rows);
  tcase_add_test(tests, a_grid_finds_where_the_strategy_changes);
  tcase_add_test(tests, variants_combine_names_settings_and_tuning);
  tcase_add_test(tests, revisions_and_rules_show_which_jobs_move);
  tcase_add_test(tests, the_examples_are_valid);
  tcase_add_test(tests, a_plan_that_spoils_results_is_listed);
}
