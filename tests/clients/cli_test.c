// The real command line against the real daemon.
#include <stdio.h>
#include <string.h>

#include "clients/cli/files/tensor_file.h"
#include "tests/clients/scratch.h"

static void write_floats(const char *path, const char *descr, const char *fortran, const char *shape,
                         const void *data, size_t bytes) {
  char header[128];
  snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}\n", descr, fortran,
           shape);
  write_npy(path, 1, header, data, bytes);
}

static void assert_file(const char *path, wp_dtype dtype, const char *shape, const void *data) {
  wp_tensor_file file;
  wp_error error;
  ck_assert_msg(wp_tensor_file_read(path, NULL, NULL, &file, &error), "%s", error.message);
  ck_assert_int_eq(file.tensor.type.dtype, dtype);
  ck_assert_str_eq(wp_format_shape(&file.tensor.type.shape).text, shape);
  ck_assert_int_eq(memcmp(file.tensor.data, data, (size_t)wp_tensor_bytes(&file.tensor.type)), 0);
  wp_tensor_file_close(&file);
}

static const float row[] = {1, 5, 0, -2, 7, 3, 4, 9};

static void write_row(void) { write_floats("x.npy", "<f4", "False", "1, 2, 1, 1, 4", row, sizeof row); }

START_TEST(the_main_job_writes_values_and_indices) {
  float volume[27];
  for (int i = 0; i < 27; i++) volume[i] = (float)i / 2;
  write_floats("x.npy", "<f4", "False", "1, 1, 3, 3, 3", volume, sizeof volume);
  assert_contains(
      shell(0, "warpool run x.npy --kernel-size 3 --stride 2 --padding 1 --out y.npy --out i.npy"), "i.npy");
  assert_file("y.npy", WP_FLOAT32, "[1, 1, 2, 2, 2]", (float[]){6.5F, 7, 8, 8.5F, 11, 11.5F, 12.5F, 13});
  assert_file("i.npy", WP_INT32, "[1, 1, 2, 2, 2]", (int32_t[]){13, 14, 16, 17, 22, 23, 25, 26});
}

// NumPy saves a transposed view as its base's bytes, marked as Fortran order.
START_TEST(a_transposed_view_gets_its_own_indices) {
  float base[24];  // 6 by 4
  for (int i = 0; i < 24; i++) base[i] = (float)-i;
  write_floats("x.npy", "<f4", "True", "1, 1, 1, 4, 6", base, sizeof base);
  shell(0, "warpool run x.npy --kernel-size 1,2,3 --out y.npy --out i.npy");
  assert_file("y.npy", WP_FLOAT32, "[1, 1, 1, 2, 2]", (float[]){0, -12, -2, -14});
  assert_file("i.npy", WP_INT32, "[1, 1, 1, 2, 2]", (int32_t[]){0, 3, 12, 15});
}

START_TEST(fortran_order_is_not_ignored) {
  float stored[24];  // element (d, h, w) is d + 2h + 6w
  for (int i = 0; i < 24; i++) stored[i] = (float)i;
  write_floats("x.npy", "<f4", "True", "1, 1, 2, 3, 4", stored, sizeof stored);
  shell(0, "warpool run x.npy --kernel-size 1,2,2 --stride 1,1,2 --out y.npy --out i.npy");
  assert_file("y.npy", WP_FLOAT32, "[1, 1, 2, 2, 2]", (float[]){8, 20, 10, 22, 9, 21, 11, 23});
  assert_file("i.npy", WP_INT32, "[1, 1, 2, 2, 2]", (int32_t[]){5, 7, 9, 11, 17, 19, 21, 23});
}

START_TEST(big_endian_floats_are_not_read_as_native) {
  const uint8_t stored[] = {0x3f, 0x80, 0, 0, 0x40, 0, 0, 0, 0x40, 0x80, 0, 0, 0x40, 0x40, 0, 0};  // 1 2 4 3
  write_floats("x.npy", ">f4", "False", "1, 1, 1, 1, 4", stored, sizeof stored);
  shell(0, "warpool run x.npy --kernel-size 1,1,2 --index-dtype INT64 --out y.npy --out i.npy");
  assert_file("y.npy", WP_FLOAT32, "[1, 1, 1, 1, 2]", (float[]){2, 4});
  assert_file("i.npy", WP_INT64, "[1, 1, 1, 1, 2]", (int64_t[]){1, 2});
}

START_TEST(raw_bfloat16_comes_through_a_pipe) {
  write_file("x.bin", (uint16_t[]){0x3f80, 0x4000, 0xbf80, 0xc000}, 8);
  shell(0,
        "cat x.bin | warpool run /dev/stdin --shape 1,1,1,4 --dtype bfloat16 --kernel-size 1,1,2 --out y.npy "
        "--out i.bin");
  assert_file("y.npy", WP_BFLOAT16, "[1, 1, 1, 2]", (uint16_t[]){0x4000, 0xbf80});
  ck_assert_str_eq(shell(0, "od -An -td4 i.bin | xargs"), "1 2\n");
}

START_TEST(expect_tells_real_differences_from_harmless_ones) {
  write_row();
  write_file("y.bin", (float[]){5, -0.0F, 7, 9}, 16);
  write_file("i.bin", (int32_t[]){1, 2, 0, 2}, 16);
  assert_contains(shell(0, "warpool run x.npy --kernel-size 1,1,2 --expect y.bin"), "equivalent");
  assert_contains(shell(1, "warpool run x.npy --kernel-size 1,1,2 --expect y.bin --expect i.bin"),
                  "[0, 1, 0, 0, 1]");
}

START_TEST(expect_knows_where_the_chip_flushes) {
  write_file("a.bin", (float[]){0x1p-127F, 1}, 8);
  write_file("b.bin", (float[]){0x1p-100F, 1, 0x1p127F}, 12);
  write_file("chip.bin", (float[]){0, 0, 0, 0x1p100F, 1, 0}, 24);
  write_file("zeros.bin", (float[6]){0}, 24);
  assert_contains(
      shell(0, "warpool run a.bin b.bin --op div --shapes 2,1:3 --dtype float32 --expect chip.bin"),
      "3 where the chip flushes");
  assert_contains(
      shell(1, "warpool run a.bin b.bin --op div --shapes 2,1:3 --dtype float32 --expect zeros.bin"),
      "2 of 6 elements differ");
  shell(1, "warpool run --op add --shapes 6: --range 1e-40,1e-39 --expect zeros.bin");
  shell(1, "warpool run --op div --shapes 6: --range 1e-40,1e-39 --expect zeros.bin");
  shell(0, "tr '\\0' '\\377' < zeros.bin > nans.bin");
  assert_contains(shell(0, "warpool run --op div --shapes 6: --range 1e-40,1e-39 --expect nans.bin --json"),
                  "\"flushed_subnormal\": 6");
}

START_TEST(a_difference_names_its_core) {
  shell(0, "warpool run --shape 1,1,1,1,1024 --kernel-size 1 --out y.bin --out i.bin");
  shell(0, "printf XXXX | dd of=y.bin bs=4 seek=600 conv=notrunc");
  json_t *result =
      result_of(1, "warpool run --shape 1,1,1,1,1024 --kernel-size 1 --strategy simt --expect y.bin --json");
  int element = 0;
  int core = 0;
  ck_assert_int_eq(json_unpack(result, "{s[{s{s[{si si}!]}}]}", "outputs", "comparison", "differences",
                               "element", &element, "core", &core),
                   0);
  ck_assert_int_eq(element, 600);
  ck_assert_int_eq(core, 600 / 256);
  json_decref(result);
}

static json_t *generated_outputs(int seed, const char *strategy) {
  json_t *result = result_of(
      0, "warpool run --json --shape 2,3,8,8,8 --kernel-size 2 --seed %d --strategy %s", seed, strategy);
  json_t *outputs = json_incref(json_object_get(result, "outputs"));
  json_decref(result);
  return outputs;
}

START_TEST(digests_follow_the_seed_and_not_the_strategy) {
  json_t *runs = json_pack("[ooo]", generated_outputs(1, "gather"), generated_outputs(1, "simt"),
                           generated_outputs(2, "simt"));
  ck_assert(json_equal(json_array_get(runs, 0), json_array_get(runs, 1)));
  ck_assert(!json_equal(json_array_get(runs, 1), json_array_get(runs, 2)));
  json_decref(runs);
}

static const struct {
  int status;
  const char *command, *says;
} uses[] = {
    {0, "warpool plan x.npy --kernel-size 1,1,3 --ceil-mode", "[1, 2, 1, 1, 2]"},
    {0, "warpool plan x.npy --kernel-size 1 --name \"$(printf 'a\\033[2Jb')\"", "a\\x1b[2Jb"},
    {0, "warpool run x.npy --kernel-size 1 --checked", "estimated device time"},
    {0, "warpool profile x.npy --kernel-size 1,1,2 --strategy gather", "UB map"},
    {0, "warpool profile --chip ascend910b --shape 1,64,8,8,8 --kernel-size 2 --ub-bytes 16384", "(overrun)"},
    {0, "warpool plan x.npy --chip ascend910b --kernel-size 1 --dilation 2 --index-dtype int64",
     "includes it; the chip's"},
    {0, "warpool profile --shape 1,64,8,8,8 --kernel-size 2 --strategy gather", "\n  0-63  █"},
    {0, "warpool profile --help", "double_buffer=true|false"},
    {0,
     "warpool plan x.npy --kernel-size 1 --strategy gather --override tile=1,1,1,2 --override "
     "double-buffer=no --json",
     "\"override\": {\"tile\": [1, 1, 1, 2], \"double_buffer\": false}"},
    {0, "warpool plan x.npy --kernel-size 1 --strategy simt --override '{\"threads\": 64}' --json",
     "\"override\": {\"threads\": 64}"},
    {1,
     "warpool profile --shape 1,1,1300,1300,1300 --kernel-size 2 --index-dtype int64 --strategy simt "
     "--override index_bits=32",
     ": error: index_wrap"},
    {2, "warpool plan x.npy --override tiles=1", "did you mean tile?"},
    {2, "warpool plan x.npy --override threads", "--override threads is \"\""},
    {2, "warpool plan x.npy --override '{tile'", "a JSON object"},
    {2, "warpool profile x.npy --kernel-size 0 --trace old", "kernel_size"},
    {2, "warpool profile x.npy --kernel-size 1 --trace absent/new", "cannot be written"},
    {0, "warpool info", "ascend950"},
    {0, "warpool run --help", "--kernel-size"},
    {0, "warpool run x.npy --kernel-size 1 --out /dev/null --out /dev/null", "/dev/null"},
    {0, "p=$(command -v warpool); PATH=/absent $p info", "version"},
    {1, "warpool plan x.npy --kernel-size 1 --dilation 2 --strategy gather --json",
     "\"code\": \"illegal_tiling\""},
    {1, "warpool info > /dev/full", "cannot write the result"},
    {2, "warpool", "Usage"},
    {2, "warpool walk", "run, plan, profile, tune, check, launch, sweep, load, calibrate, stats, info"},
    {2, "warpool plan --kernel_size=3", "did you mean --kernel-size?"},
    {2, "warpool plan --kernel 3", "did you mean --kernel-size?"},
    {2, "warpool plan -shape 3", "did you mean --shape?"},
    {2, "warpool run --output y.npy", "did you mean --out or --output-size?"},
    {2, "warpool plan --verbose", "--verbose: unknown option; --help lists"},
    {2, "warpool plan x.npy --override banana=1", "no key \"banana\"; it takes tile, double_buffer, "},
    {2, "warpool run --checked=no", "takes no value"},
    {2, "warpool plan --ceil-mode=maybe", "true or false"},
    {2, "warpool plan --kernel-size 1 -- --json", "--json: cannot be read"},
    {0, "warpool help check", "--tiling"},
    {0, "warpool sweep --help", "simt+threads=512"},
    {0, "warpool plan -h", "--emit-tiling FILE"},
    {0, "POSIXLY_CORRECT=1 POSIX_ME_HARDER=1 warpool plan x.npy --kernel-size=1 --json", "\"strategy\": "},
    {0, "warpool plan --kernel-size 1 --name 'a!#:+b' x.npy --json", "\"name\": \"a!#:+b\""},
    {0, "warpool plan x.npy --kernel-size 1 --name '--a=\\ !#:+' --json", "\"name\": \"--a=\\\\ !#:+\""},
    {0, "warpool plan --name= x.npy --kernel-size 1", "strategy"},
    {2, "warpool plan --cores many --json", "{\"error\": "},
    {2, "warpool plan --shape", "missing argument"},
    {2, "warpool plan --kernel-size 3", "--shape"},
    {2, "warpool info extra", "unexpected argument"},
    {2, "warpool info --server nowhere", "nowhere"},
    {2, "warpool run x.npy x.npy x.npy old", "unexpected argument \"old\""},
    {2, "warpool run - < /dev/null", "the file is empty"},
    {2, "warpool run absent.npy", "absent.npy: cannot be read"},
    {2, "head -c 90 x.npy > cut.npy; warpool run cut.npy; s=$?; rm cut.npy; exit $s", "truncated"},
    {2, "warpool run x.npy --kernel-size 1 --dtype float16", "holds float32"},
    {2, "warpool run x.npy --kernel-size 1 --seed 1", "not both"},
    {2, "warpool run x.npy --kernel-size 1 --stride 0 --out old --out new", "stride"},
    {2, "warpool run x.npy --kernel-size 1 --out old", "has 2 outputs"},
    {2, "warpool run x.npy --kernel-size 1 --out old --out absent/new", "cannot be written"},
    {2, "warpool run x.npy --kernel-size 1 --out other --out new --expect old", "holds 4 bytes"},
    {3, "warpool info --server unix:absent", "cannot connect to unix:absent"},
    {3, "WARPOOL_SERVER=unix:absent warpool info", "cannot connect"},
};

START_TEST(each_use_has_its_status_and_message_and_harms_no_file) {
  write_row();
  write_file("old", "kept", 4);
  assert_contains(shell(uses[_i].status, uses[_i].command), uses[_i].says);
  ck_assert_str_eq(shell(0, "ls -A; cat old"), "old\nx.npy\nkept");
}

START_TEST(planning_reads_only_the_header_of_a_stream) {
  write_floats("header", ">f4", "True", "1, 1, 4000, 4000, 4000", row, sizeof row);
  assert_contains(
      shell(0, "cat header /dev/zero | warpool plan /dev/stdin --kernel-size 2 --index-dtype int64"),
      "[1, 1, 2000, 2000, 2000]");
}

// Each span lies on a named track, after the one before it.
START_TEST(a_trace_has_a_track_for_each_core_and_pipe) {
  shell(0, "warpool profile --shape 2,8,16,56,56 --kernel-size 3 --cores 2 --strategy gather --trace t.json");
  json_t *file = json_load_file("t.json", 0, NULL);
  const json_t *events = json_object_get(file, "traceEvents");
  json_t *track_ends = json_object();
  int spans = 0;
  for (size_t i = 0; i < json_array_size(events); i++) {
    const char *name = NULL;
    const char *phase = NULL;
    int pid = 0;
    int tid = 0;
    double start = 0;
    double duration = 0;
    ck_assert_int_eq(json_unpack(json_array_get(events, i), "{ss ss si si s?F s?F}", "name", &name, "ph",
                                 &phase, "pid", &pid, "tid", &tid, "ts", &start, "dur", &duration),
                     0);
    char track[32];
    snprintf(track, sizeof track, "%d %d", pid, tid);
    if (strcmp(name, "thread_name") == 0) json_object_set_new(track_ends, track, json_real(0));
    if (strcmp(phase, "X") != 0) continue;
    json_t *end = json_object_get(track_ends, track);
    ck_assert(end && start > json_real_value(end) - 1e-6);
    json_real_set(end, start + duration);
    spans++;
  }
  ck_assert_int_ge(spans, 6);
  ck_assert_uint_ge(json_object_size(track_ends), 6);  // load, vector and store, twice
  json_decref(track_ends);
  json_decref(file);
}

START_TEST(a_named_daemon_serves_the_command) {
  json_t *info = result_of(
      0,
      "warpoold --listen unix:$PWD/socket --threads 3 > log 2>&1 & daemon=$!; "
      "for try in $(seq 600); do warpool info --server unix:socket > log 2>&1 && break; sleep 0.05; done; "
      "WARPOOL_SERVER=unix:socket warpool info --json; status=$?; kill $daemon; wait $daemon 2> log; exit "
      "$status");
  ck_assert_int_eq(json_integer_value(json_object_get(info, "threads")), 3);
  json_decref(info);
}

START_TEST(div_broadcasts_npy_raw_scalar_and_complex_files) {
  const float a[] = {2, 4, 6, 8};
  const float b[] = {2, -4};
  write_floats("a.npy", "<f4", "False", "2, 2", a, sizeof a);
  write_floats("b.npy", "<f4", "False", "2,", b, sizeof b);
  write_floats("two.npy", "<f4", "False", "", b, sizeof b[0]);
  write_file("b.bin", b, sizeof b);
  shell(0, "warpool run a.npy b.npy --op div --out y.npy");
  assert_file("y.npy", WP_FLOAT32, "[2, 2]", (float[]){1, -1, 3, -2});
  shell(0, "warpool run a.npy b.bin --op div --shapes 2,2:2 --dtype float32 --checked --expect y.npy");
  shell(1, "warpool run a.npy two.npy --op div --expect y.npy --out half.npy");
  assert_file("half.npy", WP_FLOAT32, "[2, 2]", (float[]){1, 2, 3, 4});
  shell(0, "warpool run two.npy two.npy --op maximum --expect two.npy");

  write_floats("h.npy", "<f2", "False", "1,", (uint16_t[]){0x4400}, 2);
  shell(0, "warpool run h.npy two.npy --op div --out y.npy");
  assert_file("y.npy", WP_FLOAT16, "[1]", (uint16_t[]){0x4000});

  write_floats("c.npy", "<c8", "False", "2,", a, sizeof a);
  write_floats("d.npy", "<c8", "False", "", (float[]){0, 2}, 2 * sizeof(float));
  shell(0, "warpool run c.npy d.npy --op div --out y.npy");
  assert_file("y.npy", WP_COMPLEX64, "[2]", (float[]){2, -1, 4, -3});
  assert_contains(shell(2, "warpool plan a.npy c.npy --op div"), "float32 and inputs[1] is complex64");
  assert_contains(shell(2, "warpool run a.npy b.npy --op div --shapes 2,2:1"), "must agree");
  assert_contains(shell(2, "warpool run a.npy b.npy --op div --dtype int32"), "must agree");
  assert_contains(shell(2, "warpool plan --op div --shapes 2,x:1"), "colons");
  assert_contains(shell(2, "warpool run a.npy --op div"), "div takes 2");
}

START_TEST(select_takes_a_bool_condition) {
  write_floats("mask.npy", "|b1", "False", "2, 1", "\1", 2);
  write_file("mask.bin", "\1", 2);
  write_floats("a.npy", "<i4", "False", "2,", (int32_t[]){1, 2}, 8);
  write_floats("b.npy", "<i4", "False", "", (int32_t[]){-7}, 4);
  shell(0, "warpool run mask.npy a.npy b.npy --op select --out y.npy");
  assert_file("y.npy", WP_INT32, "[2, 2]", (int32_t[]){1, 2, -7, -7});
  shell(0,
        "echo '{\"op\": \"select\"}' > job.json; warpool run job.json mask.npy a.npy b.npy --expect y.npy");
  shell(
      0,
      "warpool run mask.bin a.npy b.npy --op select --shapes '[[2,1],[2],[]]' --dtype int32 --expect y.npy");
  shell(0, "warpool run --op select --shapes 3:3: --dtype int32 --range 5,5 --out y.npy");
  assert_file("y.npy", WP_INT32, "[3]", (int32_t[]){5, 5, 5});
}

START_TEST(generated_inputs_differ_from_one_another) {
  write_file("ones.bin", (float[]){1, 1, 1, 1}, 4 * sizeof(float));
  shell(1, "warpool run --op div --shapes 4:4 --expect ones.bin");
}

START_TEST(an_elementwise_job_goes_through_every_command) {
  assert_contains(shell(0, "warpool tune --op select --shapes 64,1:64,512: --report t.html"),
                  "--shapes 64,1:64,512: ");
  assert_contains(shell(0, "warpool profile --op add --shapes 64,512:512 --report p.html"), "broadcast");
  write_text("jobs.jsonl", "{\"op\": \"select\", \"shapes\": [[64.0, 1], [64, 512], []], \"range\": [2, 9]}");
  json_t *sweep = result_of(0, "warpool sweep jobs.jsonl --compare auto,tuned,dtype=int8 --json");
  const json_t *rows = json_object_get(sweep, "rows");
  const json_t *digests[3];
  for (size_t i = 0; i < 3; i++) digests[i] = json_object_get(json_array_get(rows, i), "digests");
  ck_assert(json_equal(digests[0], digests[1]) && digests[2] && !json_equal(digests[0], digests[2]));
  json_decref(sweep);
  shell(0, "warpool load jobs.jsonl --requests 20");
}

START_TEST(a_dash_reads_jobs_from_standard_input) {
  write_text("job", "{\"shape\": [1, 4, 4, 4], \"kernel_size\": 2}");
  assert_contains(shell(0, "cat job | warpool profile -"), "gather");
  assert_contains(shell(0, "warpool plan --job - <job"), "gather");
  assert_contains(shell(0, "cat job | warpool sweep -"), "gather");
  assert_contains(shell(2, "cat job | warpool profile /dev/stdin"), "--job");
  write_floats("x.npy", "<f4", "False", "", (float[]){1}, sizeof(float));
  assert_contains(shell(2, "warpool sweep x.npy"), "a .npy tensor");
}

static const struct {
  const char *command, *says;
} slips[] = {
    {"warpool plan --shape 1,4,4,4 --kernel-size 2 2 2", "without spaces"},
    {"warpool plan --shape 1,4,4,4 --kernel-size 2 --ceil-mode true", "without a value"},
    {"warpool plan --override gather_row_bytes=3", "give it to --rules"},
    {"warpool plan -k 2", "--help lists"},
    {"warpool sweep jobs.jsonl --revision 2026-08", "--grid KEY=VALUE"},
    {"warpool plan --shape 1,4,4,4 --kernel-size 2 --emit-tiling t.bin && "
     "warpool check --op div --shapes 4:4 --tiling t.bin",
     "none is modelled for div"},
    {"warpool plan --shape 1,4,4,4 --kernel-size 2 --emit-tiling t.bin && "
     "warpool check --shape 0,1,4,4,4 --kernel-size 2 --tiling t.bin",
     "check needs a job that has outputs"},
};

START_TEST(a_slip_is_answered_with_what_to_type) {
  assert_contains(shell(2, slips[_i].command), slips[_i].says);
}

START_TEST(a_run_ends_at_its_deadline) {
  assert_contains(shell(1,
                        "warpool run --shape 1,1,64,64,256 --kernel-size 32,32,128 --stride 1 --checked "
                        "--deadline-ms 20 --json"),
                  "deadline_exceeded");
}

START_TEST(a_job_file_may_follow_its_input) {
  write_floats("x.npy", "<f4", "False", "1, 1, 1, 2", (float[]){1, 2}, 2 * sizeof(float));
  shell(0, "echo '{\"kernel_size\": [1, 1, 2]}' >job.json && warpool run x.npy job.json");
}

#ifndef WP_SANITIZED  // sanitizers reserve terabytes of addresses
START_TEST(a_lack_of_memory_is_named_as_such) {
  shell(0, "{ printf '{\"shape\": ['; yes 1, | head -n 1000000; echo '1]}'; } > long.json");
  assert_contains(shell_with(0, "ulimit -v %d; ! warpool plan long.json", 32000 + 16000 * _i),
                  "memory ran out");
}
#endif

void add_tests(TCase *tests) {
#ifndef WP_SANITIZED
  tcase_add_loop_test(tests, a_lack_of_memory_is_named_as_such, 0, 3);
#endif
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, a_slip_is_answered_with_what_to_type, 0, WP_COUNT(slips));
  tcase_add_test(tests, a_run_ends_at_its_deadline);
  tcase_add_test(tests, a_job_file_may_follow_its_input);
  tcase_add_test(tests, a_dash_reads_jobs_from_standard_input);
  tcase_add_test(tests, the_main_job_writes_values_and_indices);
  tcase_add_test(tests, a_transposed_view_gets_its_own_indices);
  tcase_add_test(tests, fortran_order_is_not_ignored);
  tcase_add_test(tests, big_endian_floats_are_not_read_as_native);
  tcase_add_test(tests, raw_bfloat16_comes_through_a_pipe);
  tcase_add_test(tests, expect_tells_real_differences_from_harmless_ones);
  tcase_add_test(tests, expect_knows_where_the_chip_flushes);
  tcase_add_test(tests, a_difference_names_its_core);
  tcase_add_test(tests, digests_follow_the_seed_and_not_the_strategy);
  tcase_add_loop_test(tests, each_use_has_its_status_and_message_and_harms_no_file, 0, WP_COUNT(uses));
  tcase_add_test(tests, planning_reads_only_the_header_of_a_stream);
  tcase_add_test(tests, a_trace_has_a_track_for_each_core_and_pipe);
  tcase_add_test(tests, div_broadcasts_npy_raw_scalar_and_complex_files);
  tcase_add_test(tests, select_takes_a_bool_condition);
  tcase_add_test(tests, generated_inputs_differ_from_one_another);
  tcase_add_test(tests, an_elementwise_job_goes_through_every_command);
  tcase_add_test(tests, a_named_daemon_serves_the_command);
}
