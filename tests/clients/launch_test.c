// `warpool launch`, as a user types it.
#include <string.h>

#include "clients/cli/files/tensor_file.h"
#include "tests/clients/scratch.h"

#define SCALE "warpool launch scale.asc -I inc --block 4 "

static void write_inputs(void) {
  shell(0, "mkdir inc");
  write_text("inc/own.h", "#ifndef OFFSET\n#define OFFSET 0\n#endif\n");
  write_text("scale.asc",
             "#include \"own.h\"\n"
             "__global__ void scale(const int16_t* x, int16_t* y, int16_t* sums, float factor) {\n"
             "  y[threadIdx.x] = x[threadIdx.x] * factor + OFFSET;\n"
             "  if (sums) sums[threadIdx.x] += x[threadIdx.x];\n"
             "}\n");
  const int16_t x[] = {2, 4, 6, -8};
  write_npy("x.npy", 1, "{'descr': '<i2', 'fortran_order': False, 'shape': (2, 2)}", x, sizeof x);
  write_file("x.bin", x, sizeof x);
}

static void assert_holds(const char *path, const char *shape, const int16_t wanted[4]) {
  wp_tensor_file file;
  wp_error error;
  ck_assert_msg(wp_tensor_file_read(path, &(wp_shape){1, {4}}, &(wp_dtype){WP_INT16}, &file, &error), "%s",
                error.message);
  ck_assert_int_eq(file.tensor.type.dtype, WP_INT16);
  ck_assert_str_eq(wp_format_shape(&file.tensor.type.shape).text, shape);
  ck_assert(memcmp(file.tensor.data, wanted, 4 * sizeof *wanted) == 0);
  wp_tensor_file_close(&file);
}

START_TEST(outputs_are_saved_and_inputs_are_left_alone) {
  write_inputs();
  assert_contains(shell(0, SCALE "x.bin out:a:y.npy:int16:1,4 inout:x.npy -1.5 -D OFFSET=1"), "not saved");
  assert_holds("a:y.npy", "[1, 4]", (int16_t[]){-2, -5, -8, 13});
  assert_contains(shell(0,
                        "warpool launch -Iinc -DOFFSET=-2 --block=4 --json scale.asc - out:y.bin:int16:4 "
                        "inout:x.npy:sums.npy 0x2 < x.npy"),
                  "\"argument\": \"sums\", \"file\": \"sums.npy\"");
  assert_holds("y.bin", "[4]", (int16_t[]){2, 6, 10, -18});
  assert_holds("sums.npy", "[2, 2]", (int16_t[]){4, 8, 12, -16});
  assert_holds("x.npy", "[2, 2]", (int16_t[]){2, 4, 6, -8});
  shell(0, SCALE "x.npy out:-:int16:4 null 1 > piped.npy");
  assert_holds("piped.npy", "[4]", (int16_t[]){2, 4, 6, -8});
}

static const struct {
  const char *words, *says;
} mistakes[] = {
    {"x.npy", "takes 4 arguments, not 1: x, y, sums, factor"},
    {"x.npy out:y.npy null 1", "out:FILE:DTYPE:SHAPE"},
    {"x.npy out:y.npy:int16:4x4 null 1", "out:FILE:DTYPE:SHAPE"},
    {"x.npy out:y.npy:short:4 null 1", "argument y is \"out:y.npy:short:4\": dtype"},
    {"x.npy out:y.npy:int16:-4 null 1", "negative"},
    {"x.npy out:y.npy:int32:4 null 1", "pointer to int16_t"},
    {"x.npy out:no/y.npy:int16:4 null 1", "no/y.npy"},
    {"7 out:y.npy:int16:4 null 1", "takes memory"},
    {"gone.npy out:y.npy:int16:4 null 1", "No such file"},
    {"x.npy out:y.npy:int16:4 null x.npy", "takes a number"},
    {"x.npy out:y.npy:int16:4 null 1e99", "does not fit"},
    {"x.npy out:y.npy:int16:4 null 1 -x", "unknown option"},
    {"x.npy out:y.npy:int16:4 null 1 --tiling-key -1", "--tiling-key"},
    {"x.npy out:y.npy:int16:4 null 1 --entry other", "other"},
    {"x.npy out:y.npy:int16:4 null 1 -DOFFSET=nothing", "\nscale.asc:3:"},
    {"x.npy out:./x.npy:int16:4 null 1", "two uses"},
    {"x.bin out:y.npy:int16:4 inout:x.npy:x.npy 1", "two uses"},
    {"x.npy out:y.npy:int16:4 inout:x.npy:y.npy 1", "two uses"},
    {"x.npy out:scale.asc:int16:4 null 1", "two uses"},
    {"x.npy out:inc/own.h:int16:4 null 1", "two uses"},
    {"x.npy out:y.npy:int16:4 null 1 --report inc/own.h", "two uses"},
    {"x.npy out:y.npy:int16:4 null 1 --json >> inc/own.h", "two uses"},
    {"x.npy out:y.npy:int16:4 null 1 --json -DOFFSET=nothing >> scale.asc", "does not compile"},
    {"x.npy out:y.npy:int16:4 null --json >> scale.asc", "takes 4 arguments"},
};

START_TEST(a_mistake_is_named_and_changes_no_file) {
  write_inputs();
  shell(0, "cksum x.* scale.asc inc/* > before");
  assert_contains(shell_with(2, SCALE "%s", mistakes[_i].words), mistakes[_i].says);
  shell(0, "cksum x.* scale.asc inc/* | diff before - && test ! -e y.npy");
}

START_TEST(a_fault_quotes_its_line_as_text) {
  write_text("k.asc", "__global__ void f(int* y) {\n\ty[threadIdx.x] = 1;  // \033[2J\n}\n");
  assert_contains(shell(1, "warpool launch k.asc --block 5 out:y.npy:int32:4"),
                  "\nk.asc:2: error: global_bounds\n    2 | y[threadIdx.x] = 1;  // \\x1b[2J\n");
  assert_contains(shell(1, "warpool launch k.asc --block 5 out:y.npy:int32:4 --json 2> /dev/null"),
                  "\"source\": \"y[threadIdx.x] = 1;");
  assert_contains(shell(1, "warpool launch k.asc --block 3 out:y.npy:int32:4 --checked"), "output_unwritten");
  shell(0, "test ! -e y.npy");
}

START_TEST(the_guide_runs_and_prints_what_it_shows) {
  follow_page(WP_SOURCE_DIR "/docs/kernels.md",
              "exec 2>&1; ln -s '" WP_SOURCE_DIR "/examples' '" WP_SOURCE_DIR "/emulator' .");
  shell(0, "test -s y.npy && test -s transpose.html");
  shell(0, "grep -A1 'bank conflicts  source' printed | grep 'transpose.asc:20 .* 8,192  *122,880  y'");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_test(tests, outputs_are_saved_and_inputs_are_left_alone);
  tcase_add_loop_test(tests, a_mistake_is_named_and_changes_no_file, 0, WP_COUNT(mistakes));
  tcase_add_test(tests, a_fault_quotes_its_line_as_text);
  tcase_add_test(tests, the_guide_runs_and_prints_what_it_shows);
}
