// Plans as operators and strategies see them.
#pragma once

#include "emulator/emulator.h"
#include "emulator/ops/cuts.h"
#include "emulator/ops/hazards.h"
#include "emulator/ops/space.h"
#include "emulator/ops/tiling_form.h"

enum {
  WP_MAX_STRATEGIES = 8,
  WP_MAX_OVERRIDES = 4,
  WP_VENDOR_WORKSPACE_BYTES = 16 << 20,  // that every launch asks for, and none uses
  WP_PROBLEM_BYTES = 640,
  WP_TILING_WORDS = 480,
  WP_MAX_NOTES = 2,
  WP_NOTE_BYTES = 256,
};

typedef struct {
  const char *name;
  char text[WP_NOTE_BYTES];
} wp_note;

void wp_note_set(wp_note *note, const char *format, ...) __attribute__((format(printf, 2, 3)));

// States the reason and yields the verdict, for `return wp_verdict(...)`.
#define wp_verdict(verdict, ...) (wp_note_set(__VA_ARGS__), (verdict))

// Sets a fused job up to leave in the outputs the very bits that the kernel would for a run of its items, and
// nothing else.
typedef struct wp_fused_job wp_fused_job;
typedef void wp_stand_in(const wp_plan *plan, wp_range items, wp_fused_job *job);
typedef struct wp_simt_kernel wp_simt_kernel;

typedef struct {
  const char *name;
  const char *summary;
  int64_t key;     // its first tiling key, where strategies share their functions
  unsigned units;  // that its kernel needs of a chip
  const wp_tiling_form *forms[WP_REVISION_COUNT];  // oldest first; a revision has the last that it reaches
  // Whether the kernel could run this job at all; gives a reason if not. NULL if it runs everything.
  bool (*can_run)(const wp_plan *plan, wp_note *reason);
  // Whether the vendor's heuristics take the job, with the reason either way.
  bool (*admits)(const wp_plan *plan, wp_note *reason);
  const char *admits_all;  // in place of `admits`, where they take all that it can run: the reason
  // Sets the tiling, the key and block_dim. Fails only on the job's override.
  bool (*tile)(wp_plan *plan, wp_error *error);
  // Sets block_dim for choices that the job imposed. False if control code could not follow them at all.
  bool (*adopt)(wp_plan *plan);
  // Flags the hazards of the final tiling, planned or adopted, its unread fields and its kernel changes.
  // Optional.
  void (*review)(wp_plan *plan);
  const char *overrides[WP_MAX_OVERRIDES];  // the keys that it takes, beside block_dim
  // Lists the overrides that `tune` should try, beside block_dim: those that the vendor's kernel can run,
  // and a wider space that needs changes to it. Both are optional.
  void (*describe_space)(const wp_plan *plan, wp_space *space);
  void (*describe_wider_space)(const wp_plan *plan, wp_space *space);
  const wp_kernel *kernel;
  bool (*can_fuse)(const wp_plan *plan);  // NULL if the stand-in takes every plan
  wp_stand_in *stand_in;                  // optional; a fast run takes it for the kernel
  const wp_simt_kernel *simt;  // if it runs on the SIMT machine; `kernel` then only numbers the items
} wp_strategy;

// The values of a rule that are worth trying: 0 if `from_zero`, then `least` and its doubles up to `most`.
typedef struct {
  const char *name;
  int64_t least, most;
  bool from_zero;
  bool changes_kernel;
} wp_rule_range;

static inline wp_number *wp_rule_at(wp_rules *rules, const wp_job_key *key) {
  return (wp_number *)((char *)rules + key->offset - offsetof(wp_job, rules));
}

// One revision of the vendor's planner for an operator, on the chips of one architecture.
typedef struct {
  const char *architecture;
  wp_revision revision;
  const wp_strategy *strategies[WP_MAX_STRATEGIES + 1];  // in order of priority, up to a NULL
  wp_rules rules;
  const void *traits;                // the operator's own
  const wp_rule_range *rule_ranges;  // up to one without a name; NULL if it has no rules
  // Refuses a job that is meant for another operator. Optional.
  bool (*screen)(const wp_plan *plan, wp_error *error);
  bool follows_override;  // one that does not suit the admitted strategy picks the first that it suits
  bool is_own;            // warpool's, where the vendor's is not modelled
} wp_planner;

// Its strategy of that name in any letter case, or NULL.
const wp_strategy *wp_planner_find(const wp_planner *planner, const char *name);

struct wp_operator {
  const char *name;
  const char *summary;
  const char *inputs[WP_MAX_INPUTS], *outputs[WP_MAX_OUTPUTS];  // their names
  // Those of the inputs and then the outputs in a SIMT kernel. Each gives a macro, as x does DTYPE_X.
  const char *kernel_tensors[WP_MAX_INPUTS + WP_MAX_OUTPUTS];
  const char *const *keys;  // the per-operator job keys that it takes, up to a NULL
  const char *shape_key;    // the one that holds its inputs' own shapes, if any does
  int indices_input;        // which input holds indices into windows; 0 if none does
  bool takes_gradient;      // its first input is a gradient, whose elements it sums
  bool divides;             // its output is a quotient of its inputs, in which the chip flushes subnormals
  // Checks the plan's job once, and sets its problem and the summary's tensor types and taps. It gets all
  // of the inputs, or none. It may hand the job to another planner of the same revision.
  bool (*validate)(wp_plan *plan, const wp_tensor_type *inputs, int input_count, wp_error *error);
  // Gives a copy of the plan's job the operator's own keys that it left out. Optional.
  void (*state_defaults)(const wp_plan *plan, wp_job *job);
  // With `indices_input`: turns the noise that `picks` has for each of these elements into a valid index.
  void (*pick_indices)(const wp_plan *plan, wp_range elements, uint64_t *picks);
  // With `indices_input`: the first of these elements whose index is not valid, or INT64_MAX.
  int64_t (*first_stray_index)(const wp_plan *plan, const void *indices, wp_range elements);
  // With `indices_input`: adds to the error what that element's index is, and why it is not valid.
  void (*explain_stray_index)(const wp_plan *plan, const void *indices, int64_t element, wp_error *error);
  const wp_planner *const *planners;  // up to a NULL; a chip's first is its default
  wp_logged_names logged_as;          // if the vendor logs its tilings
  int variant;                        // tells apart operators that share their functions
};

struct wp_plan {
  wp_plan_summary summary;
  const wp_operator *op;
  const wp_planner *planner;
  const wp_operator *planned_as;  // the operator that the chip runs in place of `op`, or NULL
  wp_device device;
  const wp_strategy *strategy;
  bool forced;
  bool borrows_ub;  // its planner ignores a smaller `ub_bytes`, so runs have the chip's whole UB
  bool has_source;  // a user's kernel runs in place of the strategy's, and nothing stands in for it
  wp_bytecode source;
  int64_t tiling_key, block_dim, workspace_bytes;
  int64_t cast_bytes;          // of an output that a second kernel reads, and widens
  int64_t used_blocks;         // by the tiling; an override can launch more
  unsigned kernel_changes;     // a set of wp_kernel_change
  int64_t index_bits;          // of the kernel's index arithmetic; 0 where there is no choice
  int64_t threads;             // per block; 0 but for SIMT
  wp_number double_buffer;     // given where there is a choice
  const wp_tiling_form *form;  // of `tiling`; NULL if there is no tiling data
  wp_names tiling_fields;      // that form's
  int considered_count;
  int hazard_count, job_hazard_count;  // the job's own come before those of its tiling
  int unread_count;
  const char *notes[WP_MAX_NOTES];  // static, up to a NULL
  // Each of the rest is written before it is read, and is too large to clear for every job.
  _Alignas(8) char problem[WP_PROBLEM_BYTES];  // the operator's own
  int64_t tiling[WP_TILING_WORDS];             // the strategy's own
  wp_program program;
  wp_job job;
  wp_note fault;  // why the plan is known to fault, if it has a name
  wp_note considered[WP_MAX_STRATEGIES];
  wp_hazard hazards[WP_MAX_HAZARDS];
  wp_unread_field unread[WP_MAX_UNREAD_FIELDS];
};

// Tells users something of the job that is no hazard. `note` is a static string.
void wp_plan_add_note(wp_plan *plan, const char *note);

// As wp_plan_create, whichever operator and chip the job names.
wp_plan *wp_plan_create_for(const wp_operator *op, const wp_chip *chip, const wp_job *job,
                            const wp_tensor_type *inputs, int input_count, wp_error *error);

// Plans the same operator and inputs on the same chip, for an edited copy of the plan's job.
wp_plan *wp_plan_again(const wp_plan *plan, const wp_job *job, wp_error *error);

// The plan's job without the choices that it makes for the planner.
wp_job wp_job_left_to_planner(const wp_plan *plan);

// Whether the chip and the kernel could run the plan's job at all; gives a reason if not.
bool wp_strategy_can_run(const wp_strategy *strategy, const wp_plan *plan, wp_note *reason);

static inline int wp_operator_input_count(const wp_operator *op) {
  return wp_names_until_null(op->inputs, WP_MAX_INPUTS).count;
}

// The first key of the job's override that belongs to another strategy, or NULL.
const char *wp_override_not_taken(const wp_strategy *strategy, const wp_job *job);

// Tiles the plan anew, for a strategy that can run it.
bool wp_plan_tile(wp_plan *plan, const wp_strategy *strategy, const wp_override *override, wp_error *error);

// Where a field of the vendor's struct lies in the plan's `tiling`.
static inline const int64_t *wp_plan_words(const wp_plan *plan, wp_placed_field field) {
  return plan->tiling + field.offset / sizeof plan->tiling[0];
}

// Writes the vendor's struct, with only the first element of an array, and returns its bytes.
size_t wp_plan_pack_tiling(const wp_plan *plan, int64_t words[WP_MAX_FIELDS]);

// Replaces fields of the tiling by those of the job's `tiling`.
bool wp_plan_impose(wp_plan *plan, wp_error *error);

// Sets an illegal_tiling that says which rule was broken, and yields false. `rule` is a static string.
#define wp_illegal(error, rule, ...) \
  (wp_error_set(error, WP_ILLEGAL_TILING, __VA_ARGS__), wp_error_add_text(error, "rule", rule), false)

// Marks a refusal as one of a key or a name that other operators or revisions have, which a comparison over a
// mixed workload must expect. `key` is a static string.
static inline void wp_mark_unavailable(wp_error *error, const char *key) {
  wp_error_add_text(error, "unavailable", key);
}

// True also if the choice was not given.
bool wp_override_within(const char *field, wp_number choice, int64_t low, int64_t high, wp_error *error);

// The blocks among which a planner shares the work.
static inline int64_t wp_blocks_for(const wp_plan *plan) {
  return wp_number_or(plan->job.override.block_dim, plan->device.cores);
}

// The device that the plan's runs are checked against.
wp_device wp_plan_run_device(const wp_plan *plan);

int64_t wp_plan_input_bytes(const wp_plan *plan);

// Points a core at the plan's tensors.
void wp_plan_bind(const wp_plan *plan, const wp_run_request *request, wp_core *core);
