// The steps of a compilation: preprocess, rewrite, compile twice, and lower.
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/compiler/compiler.h"
#include "emulator/compiler/front/clang.h"
#include "emulator/compiler/front/diagnostics.h"
#include "emulator/compiler/front/dialect.h"
#include "emulator/compiler/front/entry.h"
#include "emulator/compiler/front/workspace.h"
#include "emulator/compiler/lowering.h"

enum {
  MAX_SOURCE_BYTES = 8 << 20,  // with its includes, once preprocessed
  MAX_IR_BYTES = 64 << 20,
  MAX_ENTRY_BYTES = 1000,
  MOST_TRIES = 16,  // of a step that learns from clang's errors
};

enum { FAST, CHECKED, BUILD_COUNT };

static const char *const common_flags[] = {
    "--target=nvptx64",       "-std=c++17", "-nostdinc",  "-w",
    "-fno-exceptions",        "-fno-rtti",  "-fdeclspec", "-fno-color-diagnostics",
    "-fno-crash-diagnostics", "-o",         "-",          NULL};

static const char *const compile_flags[] = {
    "-O2", "-S", "-emit-llvm", "-gline-tables-only", "-fdebug-compilation-dir=.", "-fno-discard-value-names",
    // The vendor's compiler is as lenient.
    "-fdelayed-template-parsing", "-Wno-c++11-narrowing", "-fno-strict-aliasing",
    // These keep the IR scalar and small, and within what the machine has.
    "-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize", "-fno-builtin", "-fno-jump-tables",
    "-fno-threadsafe-statics", "-fno-math-errno", "-ffp-contract=off", "-mllvm", "-inline-threshold=1000000",
    "-mllvm", "-replexitval=never",
    // An endless loop runs, and an access through null faults, where clang would drop them.
    "-fno-finite-loops", "-fno-delete-null-pointer-checks",
    // Later clangs would take a loop that overruns a private array for an endless one.
    "-mllvm", "-enable-constraint-elimination=false",
    // Before inlining, clang 14 cannot see that a call holds a barrier, and would copy it into both sides of
    // a branch.
    "-mllvm", "-simplifycfg-max-small-block-size=0",
    // wp_translate_diagnostics wants places in the program as it was written.
    "-fno-caret-diagnostics", "-Xclang", "-fno-diagnostics-use-presumed-location", NULL};

static const char *const checked_flags[] = {
    // Without these traps, clang would delete the faulty code wherever it can see the fault.
    "-ftrapv", "-Xclang", "-fsanitize=integer-divide-by-zero,return", "-Xclang",
    "-fsanitize-trap=integer-divide-by-zero,return",
    // Like accesses on the two sides of a branch stay apart, and so keep their lines.
    "-mllvm", "-simplifycfg-sink-common=false", "-mllvm", "-simplifycfg-hoist-common=false", NULL};

typedef struct {
  const wp_compile_options *options;
  const char *wanted_entry;
  FILE *problem;
  wp_arena *arena;
  wp_workspace workspace;
  wp_clang clang;
  wp_clang_run preprocessing, builds[BUILD_COUNT];
  wp_source source;
  wp_outline outline;
  char *program_text;  // as it was last written
  int entry;           // a declaration; -1 if brackets are unpaired, when clang is only run for its errors
  bool has_reported, was_cut_short;  // of clang's first errors
} compilation;

static bool out_of_memory(const compilation *job) {
  fputs("error: out of memory\n", job->problem);
  return false;
}

static bool check_options(const compilation *job) {
  const char *path = job->options->path ? job->options->path : "";
  struct stat status;
  if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
    fprintf(job->problem, "error: cannot read %s: %s\n", path, strerror(errno));
    return false;
  }
  if (!S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES) {
    fprintf(job->problem, "error: %s must be a regular file of at most %d MiB\n", path,
            MAX_SOURCE_BYTES >> 20);
    return false;
  }
  const char *entry = job->wanted_entry;
  if (entry && (strlen(entry) > MAX_ENTRY_BYTES || strpbrk(entry, "\n\r\";{}"))) {
    fprintf(job->problem,
            "error: the entry must be a name with any template arguments, of at most %d bytes\n",
            MAX_ENTRY_BYTES);
    return false;
  }
  return true;
}

// A message such as `utils.h:3:10: fatal error: 'vector' file not found` names a file that may include more.
static bool add_missing_stand_ins(const compilation *job) {
  const char *messages = job->preprocessing.errors.text, *end = strstr(messages, ": fatal error: '");
  if (!end) return false;
  const char *start = end;
  while (start > messages && start[-1] != '\n') start--;
  for (int numbers = 0; numbers < 2 && end; numbers++) end = memrchr(start, ':', end - start);
  if (!end) return false;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s", (int)(end - start), start);
  return wp_workspace_add_stand_ins(&job->workspace, path);
}

// Copies clang's messages, without the temporary folder's name.
static void report_preprocessing(const compilation *job) {
  const char *messages = job->preprocessing.errors.text, *folder = job->workspace.language;
  if (!strstr(messages, "error: ") || strstr(messages, "error: unknown target") ||
      strstr(messages, "error: \"this clang is too old")) {
    fprintf(job->problem, "error: the compiler that was run is no clang, or too old. %s", wp_clang_advice);
  }
  for (const char *at = strstr(messages, folder); at; at = strstr(messages, folder)) {
    fwrite(messages, 1, at - messages, job->problem);
    messages = at + strlen(folder);
    if (*messages) messages++;  // the slash
  }
  fputs(messages, job->problem);
}

static bool preprocess(compilation *job) {
  const wp_workspace *workspace = &job->workspace;
  // clang would take these for an option and a file of options.
  char path[PATH_MAX + 2];
  snprintf(path, sizeof path, "%s%s", strchr("-@", job->options->path[0]) ? "./" : "", job->options->path);
  const char *const own_flags[] = {
      "-E", "-include", workspace->prelude, "-I", workspace->language, "-idirafter", workspace->stand_ins,
      NULL};
  wp_clang_run *run = &job->preprocessing;
  *run = (wp_clang_run){.most_output_bytes = MAX_SOURCE_BYTES, .output_name = "the source with its includes"};
  wp_add_words(job->arena, &run->arguments, common_flags);
  wp_add_words(job->arena, &run->arguments, own_flags);
  for (const char *const *folder = job->options->include_dirs; folder && *folder; folder++)
    wp_add_words(job->arena, &run->arguments, (const char *[]){"-I", *folder, NULL});
  wp_add_words(job->arena, &run->arguments, (const char *[]){"-x", "c++", path, NULL});
  wp_workspace_add_stand_ins(workspace, path);
  bool has_run;
  int tries = 0;
  do {
    wp_clang_run_release(run);
    has_run = wp_clang_run_all(&job->clang, run, 1, job->problem);
  } while (has_run && !run->has_succeeded && ++tries < MOST_TRIES && add_missing_stand_ins(job));
  if (!has_run) return false;
  if (run->has_succeeded && wp_has_prefix(run->output.text, "# 1 \"")) return true;
  report_preprocessing(job);
  return false;
}

static bool rewrite(compilation *job) {
  job->source = wp_source_read(job->arena, job->preprocessing.output.text, job->workspace.language,
                               job->workspace.stand_ins);
  job->outline = wp_outline_read(&job->source);
  wp_rewrite_qualifiers(&job->source, &job->outline);
  wp_rewrite_ub_variables(&job->source, &job->outline);
  wp_spread_default_tiling(&job->source, &job->outline);
  job->entry = -1;
  if (job->source.has_unpaired_bracket) return true;
  job->entry = wp_find_entry(&job->source, &job->outline, job->wanted_entry, job->problem);
  return job->entry >= 0;
}

static bool write_program(compilation *job, wp_written_program *program) {
  const char *root_text =
      wp_arena_print(job->arena, "__wp_describe_entry enter %s", job->wanted_entry ? job->wanted_entry : "");
  wp_keep_reachable(&job->outline, &job->source, job->entry, root_text);
  *program = (wp_written_program){.source = &job->source, .path = job->workspace.program};
  free(job->program_text);
  job->program_text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&job->program_text, &size);
  if (!out) return out_of_memory(job);
  wp_source_print(&job->source, out);
  program->entry_offset = ftell(out);
  if (job->entry >= 0) {
    program->entry_token = job->outline.declarations[job->entry].name;
    wp_write_entry(&job->source, &job->outline, job->entry, job->wanted_entry, out);
  }
  const bool is_whole = !ferror(out);
  fclose(out);
  program->text = job->program_text;
  if (!is_whole || !program->text) return out_of_memory(job);
  return wp_workspace_write_program(&job->workspace, program->text, size, job->problem);
}

static bool run_builds(compilation *job) {
  static const char *const every_error[] = {"-ferror-limit=0", "-ftemplate-backtrace-limit=1", NULL};
  for (int build = 0; build < BUILD_COUNT; build++) {
    wp_clang_run *run = &job->builds[build];
    wp_clang_run_release(run);
    *run = (wp_clang_run){.most_output_bytes = MAX_IR_BYTES, .output_name = "the compiled kernel's IR"};
    wp_add_words(job->arena, &run->arguments, common_flags);
    wp_add_words(job->arena, &run->arguments, compile_flags);
    if (build == CHECKED) wp_add_words(job->arena, &run->arguments, checked_flags);
    if (build == FAST && job->has_reported) wp_add_words(job->arena, &run->arguments, every_error);
    wp_add_item(job->arena, &run->arguments, job->workspace.program);
  }
  return wp_clang_run_all(&job->clang, job->builds, BUILD_COUNT, job->problem);
}

static void report_errors(const compilation *job, const wp_written_program *program, const char *messages) {
  if (wp_translate_diagnostics(program, messages, job->problem) && job->wanted_entry) {
    fprintf(job->problem, "note: the entry %s does not fit its declaration: ", job->wanted_entry);
    wp_describe_entry(&job->source, &job->outline, job->entry, job->problem);
    fputc('\n', job->problem);
  }
  const char *separator = "note: these headers were not found, and were taken to be empty: ";
  for (int i = 0; i < job->source.file_count; i++) {
    if (job->source.files[i].kind != WP_FILE_STAND_IN) continue;
    fprintf(job->problem, "%s%s", separator, job->source.files[i].name);
    separator = ", ";
  }
  if (separator[0] == ',') fputc('\n', job->problem);
}

// Code with errors is set aside for another try. If it was needed after all, the first errors stand, unless
// they were so many that clang stopped before those that remain. Returns whether to try again.
static bool handle_errors(compilation *job, const wp_written_program *program, const char *errors) {
  if (wp_mend_conditionals(program, errors)) return true;
  if (!job->has_reported) {
    report_errors(job, program, errors);
    job->has_reported = true;
    job->was_cut_short = strstr(errors, "too many errors emitted") != NULL;
  }
  if (job->entry >= 0 && wp_set_errors_aside(program, errors, &job->outline)) return true;
  if (job->was_cut_short) {
    rewind(job->problem);
    report_errors(job, program, errors);
  }
  return false;
}

static bool compile(compilation *job) {
  for (int tries = 0; tries < MOST_TRIES; tries++) {
    wp_written_program program;
    if (!write_program(job, &program) || !run_builds(job)) return false;
    const wp_clang_run *worse = &job->builds[job->builds[FAST].has_succeeded ? CHECKED : FAST];
    if (worse->has_succeeded) return true;
    if (!handle_errors(job, &program, worse->errors.text)) return false;
  }
  fprintf(job->problem, "error: clang still finds errors after %d tries\n", MOST_TRIES);
  return false;
}

static bool lower(const compilation *job, int build, wp_program_bytes *program) {
  const wp_clang_text *ir = &job->builds[build].output;
  wp_error error = {0};
  program->bytes = wp_lower(ir->text, ir->size, &program->size, &error);
  if (!program->bytes && !strstr(error.message, WP_UNCOMPILED)) {
    rewind(job->problem);
    fprintf(job->problem, "%s\n", error.message);
  }
  return program->bytes != NULL;
}

static bool list_files(const compilation *job, wp_compiled *compiled) {
  compiled->files = calloc(job->source.file_count + 1, sizeof *compiled->files);
  if (!compiled->files) return out_of_memory(job);
  for (int i = 0, count = 0; i < job->source.file_count; i++) {
    if (job->source.files[i].kind != WP_FILE_USER) continue;
    compiled->files[count] = strdup(job->source.files[i].name);
    if (!compiled->files[count++]) return out_of_memory(job);
  }
  return true;
}

static bool take_steps(compilation *job, wp_compiled *compiled) {
  if (setjmp(job->arena->escape)) {
    fprintf(job->problem, "error: %s\n", job->arena->error->message);
    return false;
  }
  return check_options(job) && wp_workspace_create(&job->workspace, job->problem) &&
         wp_workspace_define(&job->workspace, job->options->defines, job->problem) && preprocess(job) &&
         rewrite(job) && list_files(job, compiled) && compile(job) && lower(job, FAST, &compiled->fast) &&
         lower(job, CHECKED, &compiled->checked);
}

bool wp_compile(const wp_compile_options *options, wp_compiled *compiled) {
  *compiled = (wp_compiled){0};
  size_t size = 0;
  wp_arena arena = {.error = &(wp_error){0}};
  compilation job = {.options = options,
                     .wanted_entry = options->entry && *options->entry ? options->entry : NULL,
                     .problem = open_memstream(&compiled->diagnostics, &size),
                     .arena = &arena,
                     .clang = {&arena, options->clang}};
  if (!job.problem) return false;
  const bool is_compiled = take_steps(&job, compiled);
  wp_workspace_remove(&job.workspace);
  wp_arena_release(&arena);
  free(job.program_text);
  wp_clang_run_release(&job.preprocessing);
  for (int build = 0; build < BUILD_COUNT; build++) wp_clang_run_release(&job.builds[build]);
  fclose(job.problem);
  if (is_compiled) {
    free(compiled->diagnostics);
    compiled->diagnostics = NULL;
  } else if (compiled->diagnostics) {
    if (size > WP_MAX_DIAGNOSTIC_BYTES) size = WP_MAX_DIAGNOSTIC_BYTES;
    while (size > 0 && compiled->diagnostics[size - 1] == '\n') size--;
    compiled->diagnostics[size] = '\0';
  }
  return is_compiled;
}

void wp_compiled_release(wp_compiled *compiled) {
  free(compiled->fast.bytes);
  free(compiled->checked.bytes);
  for (char **file = compiled->files; file && *file; file++) free(*file);
  free((void *)compiled->files);
  free(compiled->diagnostics);
  *compiled = (wp_compiled){0};
}
