// The reports, as headless Chromium draws them.
#include "tests/clients/scratch.h"

#define NAME "</script><img src=x onerror=alert(1)><!--"
#define SHOWN_NAME "&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&lt;!--"
#define LAYER "--shape 1,64,8,28,28 --kernel-size 3 --stride 2 --padding 1 --cores 56 --name '" NAME "'"
#define BUILT_IN "'" WP_SOURCE_DIR "/emulator/ops/pool/simt/max_pool3d.asc'"

// The sandbox cannot start as root or in most containers.
#define DRAW                                                                                            \
  "chromium --headless --no-sandbox --disable-background-networking --user-data-dir=\"$PWD/chromium\" " \
  "--enable-logging=stderr --dump-dom \"file://$PWD/r.html\" > dom 2> log"

static const struct {
  const char *command;
  const char *shown[7];
} pages[] = {
    {"warpool profile " LAYER,
     {"Profile of " SHOWN_NAME, "title=\"core 55: ", "UB map", "Hazard: idle_cores"}},
    {"warpool tune " LAYER,
     {("Tuning of " SHOWN_NAME), "best simt", "Use: gather tile=", "cell strong best", "revision 2026-02",
      "<small>by "}},
    {"warpool tune " LAYER " --strategy simt --override threads=32",
     {"Keep the vendor's plan", "The kernel must change", "<td>launch"}},
    {"(sed 's/2}/3, \"stride\": 2}/' jobs.json; sed 's/2}/4, \"stride\": 2}/' jobs.json) | warpool tune - "
     "--shape 1,64,8,28,28 --cores 56",
     {"Rules for 2 jobs", "<b>gather_tile_target", "<td>" SHOWN_NAME}},
    {"warpool tune --shape 0,1,4,4,4 --kernel-size 2", {"Keep the vendor's plan"}},
    {"warpool tune --op avg_pool2d --shape 16,128,56,56 --kernel-size 2",
     {"The default is warpool's own plan", "Default plan (estimate)", "default simt", "Default: "}},
    {"warpool profile --op avg_pool2d --shape 1,8,8 --kernel-size 2", {"This is warpool's own plan"}},
    {"warpool sweep jobs.json --variants variants.json --compare auto,simt,tuned,huge",
     {("<b>" SHOWN_NAME), "Least total: ", "revision 2026-02", "0 of 1", "illegal_tiling",
      "\"kernel_size\":2"}},
    {"warpool sweep jobs.json --no-run --compare gather,big_kernel --grid kernel_size=1,16",
     {"Sweep of 2 jobs", "<li>from " SHOWN_NAME}},
    {"warpool sweep jobs.json --no-run --grid op=max_pool3d,avg_pool3d", {"is not modelled: 1."}},
    {"warpool load jobs.json --no-run --grid op=max_pool3d,avg_pool3d", {"is not modelled: 1."}},
    {"(cat jobs.json; sed 's/2}/2, \"op\": \"avg_pool3d\"}/' jobs.json) | warpool tune -",
     {"is not modelled: 1.", "Default plans (estimate)"}},
    {"warpool sweep jobs.json --no-run --compare op=max_pool2d+data_format=NHWC+shape=[16,20,20,256]"
     "+kernel_size=5+stride=1+padding=2",
     {"so a winner may be wrong", "padding 2 exceeds stride 1"}},
    {"warpool launch k.asc --grid 3,2 --block 32 out:/dev/null:int32:32",
     {"Launch of ramp", SHOWN_NAME, "<code>y[threadIdx.x] = threadIdx.x;", "k.asc:2", "3 × 2", "6 of "}},
    {"warpool profile jobs.json --source " BUILT_IN, {"user's kernel max_pool3d"}},
    {"warpool sweep jobs.json --compare auto,source=" BUILT_IN, {"<small>user's kernel</small>"}},
    {"warpool load jobs.json --requests 5 --compare source=" BUILT_IN, {"User's kernels"}},
    {"warpool load jobs.json --requests 5 --compare auto,simt",
     {"1 in flight", "On 1 chip (estimate)", "On this host (measured)", "Host p99.9", "<td>2026-02"}},
    {"warpool load jobs.json --no-run --ramp --max-p99 1ms --chips 2 --variants variants.json --compare "
     "auto,simt,huge",
     {"On 2 chips (estimate)", "Nothing was run", "target 1&nbsp;ms",
      "Highest chip rate with p99 within 1&nbsp;ms", "Ranking on the chip",
      ("huge can run no job; " SHOWN_NAME)}},
    {"! warpool load jobs.json --no-run --rate 9000k --max-p99 1us", {"queue grows without end", ">failed<"}},
    {"warpool load jobs.json --ramp --max-p99 60s --duration 20ms",
     {"Host p99 against rate (measured)", "<polyline points=", "<circle"}},
};

// What the script drew, without the script itself or its data.
static const char *draw(const char *command) {
  static const char job[] = "{\"name\": \"" NAME "\", \"shape\": [1, 2, 16, 16, 16], \"kernel_size\": 2}";
  static const char variants[] =
      "{\"huge\": {\"strategy\": \"gather\", \"override\": {\"tile\": [99, 99, 99, 99]}}}";
  write_text("k.asc", "__global__ void ramp(int* y) {\n  y[threadIdx.x] = threadIdx.x;  // " NAME "\n}\n");
  write_text("jobs.json", job);
  write_text("variants.json", variants);
  shell_with(0, "%s --report r.html > printed", command);
  shell(0, DRAW);
  ck_assert_str_eq(shell(0, "sed -n /CONSOLE/p log"), "");  // script errors and breaches of the policy
  return shell(0, "grep -o '<main>.*</main>' dom");
}

START_TEST(a_page_draws_its_charts_and_keeps_names_as_text) {
  const char *page = draw(pages[_i].command);
  for (const char *const *part = pages[_i].shown; *part; part++) assert_contains(page, *part);
  assert_contains(page, "class=\"bar series");
  assert_contains(page, "(estimate)");
  static const char *const faults[] = {"<img", "NaN", "undefined", "Infinity", "[object"};
  for (int i = 0; i < WP_COUNT(faults); i++) assert_lacks(page, faults[i]);
}

START_TEST(a_heat_map_of_one_choice_is_one_row) {
  const char *page = draw("warpool tune " LAYER " --strategy simt");
  assert_contains(page, "class=\"cell");
  assert_lacks(page, "Rows");
  assert_lacks(page, "<div></div>");  // a blank cell
}

START_TEST(a_page_lists_skipped_cases_and_notes) {
  write_text("table.json",
             "{\"id\": 7, \"name\": \"torch.nn.Conv2d\", \"api_type\": \"function\", \"inputs\": []}");
  static const char *const commands[] = {"warpool sweep table.json", "warpool sweep jobs.json table.json",
                                         "warpool load jobs.json table.json --no-run"};
  const char *page = draw(commands[_i]);
  assert_contains(page, "<li>table.json:1: case 7: ");
  assert_contains(page, "<li>table.json: every case is skipped");
}

START_TEST(the_policy_stops_any_other_script) {
  shell(0, "warpool profile " LAYER " --report r.html");
  shell(0, "sed -i 's|</body>|<script>document.body.id = \"ran\"</script>&|' r.html && " DRAW);
  assert_contains(shell(0, "grep CONSOLE log"), "Content Security Policy");
  ck_assert_str_eq(shell(0, "grep '^<body' dom"), "<body>\n");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, a_page_draws_its_charts_and_keeps_names_as_text, 0, WP_COUNT(pages));
  tcase_add_test(tests, a_heat_map_of_one_choice_is_one_row);
  tcase_add_loop_test(tests, a_page_lists_skipped_cases_and_notes, 0, 3);
  tcase_add_test(tests, the_policy_stops_any_other_script);
}
