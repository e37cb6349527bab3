// Result files as spreadsheets, data frames and editors leave them.
#include "clients/cli/sweep/result_file.h"

#include <stdlib.h>
#include <string.h>

#include "clients/c/files/contents.h"
#include "clients/cli/sweep/csv_cell.h"
#include "tests/clients/scratch.h"

#define BOM "\xef\xbb\xbf"
#define R1 "r1111111111111111"
#define J1 "j1111111111111111"
#define R2 "r2222222222222222"
#define J2 "j2222222222222222"

// The same two rows in each form.
#define HEADER "id,job_id,variant,strategy,estimate_us,error_code"
#define FIRST_WITH(estimate) R1 "," J1 ",auto,simt," estimate ","
#define FIRST FIRST_WITH("2.5")
#define SECOND R2 "," J2 ",gather,,,illegal_tiling"
#define FIRST_KEYS "\"id\": \"" R1 "\", \"job_id\": \"" J1 "\", \"variant\": \"auto\", \"strategy\": \"simt\""
#define FIRST_JSON "{" FIRST_KEYS ", \"estimate_us\": 2.5}"
#define SECOND_JSON                        \
  "{\"id\": \"" R2 "\", \"job_id\": \"" J2 \
  "\", \"variant\": \"gather\", \"error\": {\"code\": \"illegal_tiling\"}}"

static bool add_row(void *rows, const wp_stored_row *stored, wp_error *error) {
  (void)error;
  return json_array_append(rows, stored->row) == 0;
}

static json_t *rows_of(const char *path, unsigned uses) {
  json_t *rows = json_array();
  wp_error error;
  ck_assert_msg(wp_results_read(path, &(wp_row_reading){uses, add_row, rows}, &error), "%s", error.message);
  return rows;
}

static void assert_rows(const char *path, unsigned uses, const char *list) {
  json_t *rows = rows_of(path, uses);
  json_t *expected = json_loads(list, 0, NULL);
  ck_assert_msg(json_equal(rows, expected), "the rows are %s", json_dumps(rows, 0));
  json_decref(expected);
  json_decref(rows);
}

// Appends those of `rows` that the file lacks.
static void complete(const char *path, const json_t *rows) {
  json_t *held = json_array();
  wp_result_file file;
  wp_error error;
  ck_assert_msg(wp_result_file_open(&file, path, &(wp_row_reading){WP_USE_RESUME, add_row, held}, &error),
                "%s", error.message);
  for (size_t i = json_array_size(held); i < json_array_size(rows); i++)
    ck_assert(wp_result_file_append(&file, json_array_get(rows, i), &error));
  wp_result_file_close(&file);
  json_decref(held);
}

// `added` is how a copy of the first row must then be appended.
static const struct {
  const char *text, *added;
} savings[] = {
    {HEADER "\r\n" FIRST "\r\n" SECOND "\r\n", FIRST "\r\n"},
    {BOM HEADER "\n\n" FIRST "\n,,,,,\n \n" SECOND, "\n" FIRST "\n"},
    {HEADER "\r" FIRST "\r" SECOND "\r", FIRST "\r"},
    {"sep=,\nResults, May\n" HEADER "\n" FIRST "\n" SECOND "\nMean,,,,2.5,\nchecked", "\n" FIRST "\n"},
    {FIRST "\n" SECOND "\n" HEADER "\n", FIRST "\n"},
    {HEADER "\n" FIRST "\n" BOM HEADER "\n" SECOND "\n", FIRST "\n"},
    {"ID, Job ID ,Variant,Strategy,Estimate_us,error_code\n" R1
     ", J1111111111111111 ,auto,SIMT, 2.50E+00\n" SECOND "\n",
     FIRST "\n"},
    {HEADER "\n" FIRST "NA\n" R2 "," J2 ",\"gather\",NA,NaN,illegal_tiling\n", FIRST "\n"},
    {HEADER "\n" FIRST_WITH("\"2,5\"") "\n" SECOND "\n", FIRST_WITH("\"2,5\"") "\n"},
    {"note;estimate_us;error_code;job_id;;id;strategy;variant\n\"a;\nb\";2,5;;" J1 ";;" R1
     ";simt;auto\n;;illegal_tiling;" J2 ";;" R2 ";;gather\n",
     ";\"2,5\";;" J1 ";;" R1 ";simt;\"auto\"\n"},
    {"\tid\tjob_id\tvariant\terror_code\tstrategy\testimate_us\n0\t" R1 "\t" J1 "\tauto\t\tsimt\t2.5\n1\t" R2
     "\t" J2 "\tgather\tillegal_tiling\t\t\n",
     "\t" R1 "\t" J1 "\tauto\t\tsimt\t\"2.5\"\n"},
    {BOM FIRST_JSON "\r\n \r\n" SECOND_JSON, NULL},
    {"{\n" FIRST_KEYS ",\n\"estimate_us\": 2.5, \"error\": null\n}\n" SECOND_JSON "\n", NULL},
};

START_TEST(every_way_of_saving_gives_the_same_rows_and_is_followed) {
  const char *text = savings[_i].text;
  write_text("r.csv", text);
  assert_rows("r.csv", WP_USE_BASELINE, "[" FIRST_JSON "," SECOND_JSON "]");
  const char *all = "[" FIRST_JSON "," SECOND_JSON "," FIRST_JSON "]";
  json_t *rows = json_loads(all, 0, NULL);
  complete("r.csv", rows);
  json_decref(rows);
  assert_rows("r.csv", WP_USE_RESUME, all);
  const char *now = shell(0, "cat r.csv");
  ck_assert_mem_eq(now, text, strlen(text));
  if (savings[_i].added) ck_assert_str_eq(now + strlen(text), savings[_i].added);
}

// A baseline needs less than a resume.
static const struct {
  const char *text, *message;
  bool serves_as_baseline;
} damages[] = {
    {HEADER "\n" R1 "," J1 ",\"auto,simt,2.5,\n" SECOND "\n", "r:2: a quote opens a cell"},
    {HEADER "\n" R1 "," J1 ",\"auto,simt,2.5,\n" SECOND, "r:2: a quote opens a cell"},
    {HEADER "\n" FIRST "\n\"" SECOND "\n", "r:3: a quote opens a cell"},
    {HEADER ",note\n" FIRST ",\"\n" SECOND ",\"\n", "r:2: a quote opens a cell"},
    {HEADER "\n" R1 "," J1 ",au\"to,simt,2.5,\n" SECOND "\n", "r:2: there is a stray quote"},
    {HEADER "\n" FIRST_WITH("2,5") "\n", "r:2: the header has 6 cells, but this row has 7"},
    {HEADER "\n\"" FIRST "\"\n", "r:2: the header has 6 cells, but this row has 1"},
    {HEADER "\n" FIRST_WITH("\"2,456\"") "\n", "r:2: estimate_us is 2,456, where the mark"},
    {HEADER "\n" FIRST_WITH("02-May"), "r:2: estimate_us is \"02-May\""},
    {HEADER "\n" FIRST_WITH("") "\n", "r:2: this row has no estimate_us"},
    {HEADER "\n" FIRST_WITH("0") "\n", "r:2: estimate_us is 0"},
    {HEADER "\n" FIRST "5\n", "r:2: error_code is \"5\""},
    {HEADER "\n" R1 ",1.11E+15,auto,simt,2.5,\n", "r:2: job_id is \"1.11e+15\""},
    {HEADER ",Estimate_us\n", "r:1: two columns are named estimate_us"},
    {"id,job_id,variant,strategy,error_code\n", "r:1: the header has no column estimate_us"},
    {FIRST "\n", "r: these are not a sweep's results"},
    {"\xff\xfeid", "UTF-16"},
    {"PK\x03\x04", "workbook"},
    {HEADER "\n" R1 "," J1 ",\xb3\xd8,simt,2.5,\n", "is not UTF-8"},
    {HEADER ",name\n" FIRST ",\xb3\xd8\n", "r:2: this line is not UTF-8", true},
    {HEADER ",digests\n" FIRST ",1.2E+31\n", "r:2: digests is \"1.2E+31\"", true},
    {HEADER ",digests\n" FIRST ",\"[\"\"12 ab\"\"]\"\n", "r:2: digests is [\"12 ab\"]", true},
    {HEADER ",job\n" FIRST ",{shape}", "r:2: job is \"{shape}\"", true},
    {"job_id,variant,strategy,estimate_us\n" J1 ",auto,simt,2.5\n", "r:1: the header has no column id", true},
    {"{" FIRST_KEYS ", \"estimate_us\": \"2,5\"}\n", "r:1: estimate_us is \"2,5\""},
    {"{" FIRST_KEYS ", \"estimate_us\": null}\n", "r:1: this row has no estimate_us"},
    {"{" FIRST_KEYS ", \"estimate_us\": 2.5, \"error\": \"\"}\n", "r:1: this row has no error_code"},
    {"{" FIRST_KEYS ", \"estimate_us\": 2.5, \"estimate_us\": 3}\n", "r:1: not valid JSON: duplicate"},
    {SECOND_JSON "\n{\"format\":1,\"id\":\"" R1 "\",\"estimate_us\":2,5,\"job\":{}}", "r:2: not valid JSON"},
    {"{\"format\":1,\"id\":\"" R1 "\",\n" SECOND_JSON "\n", "r:1: not valid JSON"},
    {"{\"shape\": [1]}\n", "r:1: this is no row"},
    {"[\n" FIRST_JSON "\n]\n", "r:2: the rows are in a JSON list", true},
};

START_TEST(damage_is_named_with_its_line_and_the_file_is_left_alone) {
  const char *text = damages[_i].text;
  write_text("r", text);
  json_t *rows = json_array();
  wp_result_file file;
  wp_error error;
  ck_assert(!wp_result_file_open(&file, "r", &(wp_row_reading){WP_USE_RESUME, add_row, rows}, &error));
  wp_result_file_close(&file);
  assert_contains(error.message, damages[_i].message);
  ck_assert_str_eq(shell(0, "cat r"), text);
  if (damages[_i].serves_as_baseline) {
    json_t *served = rows_of("r", WP_USE_BASELINE);
    ck_assert_double_eq(wp_row_estimate(json_array_get(served, 0)), 2.5);
    json_decref(served);
  } else {
    ck_assert(!wp_results_read("r", &(wp_row_reading){WP_USE_BASELINE, add_row, rows}, &error));
    assert_contains(error.message, damages[_i].message);
  }
  json_decref(rows);
}

// A value of 0 stands for a refusal.
static const struct {
  const char *text;
  char file_mark;
  double value;
} times[] = {
    {"0,5", '.', 0.5},
    {"0.125", ',', 0.125},
    {"2.456", '.', 2.456},
    {"2,456", ',', 2.456},
    {"1,234.5", 0, 1234.5},
    {"1.234,5", 0, 1234.5},
    {"1\u202f234,5", 0, 1234.5},
    {"1234,567", 0, 1234.567},
    {"2,5E-01", 0, 0.25},
    {"'2.5 ", 0, 2.5},
    {"1e17", 0, 1e17},
    {"12", 0, 12},
    {"2.456", ',', 0},
    {"2,456", '.', 0},
    {"2.456", 0, 0},
    {"24.563.272", ',', 0},
    {"2,45633E+16", ',', 0},
    {"24563272727272700", 0, 0},
    {"1,23.5", 0, 0},
    {"2.5.1", 0, 0},
    {"0x10", 0, 0},
    {"inf", 0, 0},
    {"1e999", 0, 0},
    {"2.5%", 0, 0},
};

START_TEST(a_number_is_read_unless_it_is_in_doubt) {
  json_t *cell = json_string(times[_i].text);
  json_t *row = json_object();
  wp_error error;
  bool read = wp_csv_cell_read(cell, &(wp_row_field){"t", WP_FIELD_TIME}, times[_i].file_mark, row, &error);
  ck_assert_double_eq(read ? wp_real_at(row, "t") : 0, times[_i].value);
  json_decref(row);
  json_decref(cell);
}

START_TEST(a_file_cut_at_any_byte_is_completed) {
  const char *path = _i ? "r.csv" : "r.jsonl";
  json_t *rows = json_loads("[{\"format\": 1, " FIRST_KEYS
                            ", \"name\": \"池\\\"\\n,\", \"estimate_us\": 2.5, \"exact\": true, \"job\": "
                            "{\"name\": \"池\\\"\", \"shape\": [12]}}]",
                            0, NULL);
  json_array_append(rows, json_array_get(rows, 0));
  complete(path, rows);
  json_t *expected = rows_of(path, WP_USE_RESUME);
  ck_assert_uint_eq(json_array_size(expected), 2);
  ck_assert_int_eq(rename(path, "whole"), 0);
  wp_contents whole;
  ck_assert(wp_contents_read("whole", SIZE_MAX, &whole, &(wp_error){0}));
  for (size_t cut = 0; cut <= whole.bytes; cut++) {
    write_file(path, whole.data, cut);
    complete(path, rows);
    json_t *found = rows_of(path, WP_USE_RESUME);
    ck_assert_msg(json_equal(found, expected), "rows differ after a cut at %zu", cut);
    json_decref(found);
  }
  wp_contents_free(&whole);
  json_decref(expected);
  json_decref(rows);
}

START_TEST(a_row_cut_within_a_moved_column_is_not_taken_for_whole) {
  const char *text = "id,job_id,variant,strategy,error_code,estimate_us\n" R1 "," J1 ",auto,simt,,\"2.4";
  write_text("r.csv", text);
  assert_rows("r.csv", WP_USE_RESUME, "[]");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, every_way_of_saving_gives_the_same_rows_and_is_followed, 0, WP_COUNT(savings));
  tcase_add_loop_test(tests, damage_is_named_with_its_line_and_the_file_is_left_alone, 0, WP_COUNT(damages));
  tcase_add_loop_test(tests, a_number_is_read_unless_it_is_in_doubt, 0, WP_COUNT(times));
  tcase_add_loop_test(tests, a_file_cut_at_any_byte_is_completed, 0, 2);
  tcase_add_test(tests, a_row_cut_within_a_moved_column_is_not_taken_for_whole);
}
