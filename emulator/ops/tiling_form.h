// A strategy's tiling data: its fields, and how a real build's struct or log shows them.
#pragma once

#include "emulator/base/names.h"
#include "emulator/base/writer.h"

typedef enum { WP_REVISION_2026_02, WP_REVISION_2026_08, WP_REVISION_COUNT } wp_revision;

enum { WP_LOGGED_NUMBERS = 3 };  // the most that follow one name

// A logged name that stands for other fields than itself.
typedef struct {
  const char *name;
  const char *fields[WP_LOGGED_NUMBERS];
} wp_log_alias;

// A buffer's size that is never logged. Unless the plan has no such buffer, it is the product of some logged
// fields, rounded up to a multiple, in elements of so many bytes.
typedef struct {
  const char *field;
  const char *factors[WP_LOGGED_NUMBERS + 1];
  int64_t multiple, element_bytes;
} wp_derived_size;

// An extent of the job that the tiling cuts into pieces. It tells one job's launch from another's, where the
// fields have no such extent or the log leaves it out.
typedef struct {
  const char *name;  // under which the extent itself may be logged
  // The size of a piece, that of the last, and their number; or none, if `name` is a field.
  const char *fields[3];
} wp_logged_cut;

// clang-format off
#define WP_LOGGED_CUT(name, axis) {name, {axis "Inner", axis "Tail", axis "Outer"}}
// clang-format on
#define WP_LOGGED_AXIS(axis) WP_LOGGED_CUT(axis, axis)

// Lists end with a NULL name, and may be NULL themselves.
typedef struct {
  const char *marks[3];       // a line with one of these is one of its messages, and the first opens a launch
  const char *unless;         // marks another form that has the same marks
  bool line_per_field;        // then its other lines have no mark, and the mark is a field's name
  const char *qualifiers[3];  // if it has any, one precedes each name outside the marked lines
  bool restates;              // it logs each tile that it tries, so the last value of a field counts
  const wp_log_alias *aliases;
  const char *const *unlogged;  // fields that follow from the job
  wp_derived_size derived;
  wp_logged_cut cuts[4];
  const char *cores, *ub_bytes;           // the names under which it logs the device,
  const char *value_bytes, *index_bytes;  // and the sizes of the job's elements
} wp_log_form;

#define WP_LOGGED_TYPES .value_bytes = "inputBytes", .index_bytes = "indexBytes"

// A log gives the name of the operator's type, or that of a graph's node, which may be anything.
typedef struct {
  const char *own;        // part of the first
  const char *others[6];  // words that show a name to be another operator's
} wp_logged_names;

// How a field's 64 bits are shown. A float's are those of a float32, and -inf is shown as text.
typedef enum { WP_FIELD_SIGNED, WP_FIELD_UNSIGNED, WP_FIELD_FLOAT } wp_field_type;

// A field of the vendor's struct, and its offset in the strategy's own.
typedef struct {
  const char *name;
  size_t offset;
  int length;  // of an array; else 0
  wp_field_type type;
} wp_placed_field;

// Rows of wp_placed_field, for a member of the struct `type`: a number, a wp_cut, or wp_tile_shares.
// clang-format off
#define WP_FIELD(type, name, member) {name, offsetof(type, member)}
// clang-format on
// NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes none
#define WP_CUT_FIELDS(type, name, cut)                                            \
  WP_FIELD(type, name "Inner", cut.inner), WP_FIELD(type, name "Tail", cut.tail), \
      WP_FIELD(type, name "Outer", cut.outer)
#define WP_SHARE_FIELDS(type, shares)                             \
  WP_FIELD(type, "normalCoreProcessNum", shares.per_block),       \
      WP_FIELD(type, "tailCoreProcessNum", shares.in_last_block), \
      WP_FIELD(type, "usedCoreNum", shares.blocks)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct {
  wp_revision since;
  const char *const *fields;      // each a 64-bit integer, in the struct's order
  const wp_placed_field *placed;  // in place of `fields`, where the strategy's own struct is another
  int field_count;
  // The bytes of the strategy's own struct that its planner chooses. The other fields describe the job.
  size_t first_choice, end_of_choices;
  const char *const *ones;  // fields that are always 1, which tell it from another struct of its size
  wp_log_form log;
} wp_tiling_form;

// Members of a form: its fields, in either way, and its choices from the member `first` through `last`.
#define WP_NAMED(names) .fields = (names), .field_count = WP_COUNT(names)
#define WP_PLACED(rows) .placed = (rows), .field_count = WP_COUNT(rows)
#define WP_CHOICES(type, first, last) \
  .first_choice = offsetof(type, first), .end_of_choices = offsetof(type, last) + sizeof(((type *)0)->last)

static inline wp_names wp_tiling_form_fields(const wp_tiling_form *form) {
  if (form->placed) return (wp_names){form->placed, sizeof form->placed[0], form->field_count};
  return (wp_names){form->fields, sizeof form->fields[0], form->field_count};
}

static inline wp_placed_field wp_form_field(const wp_tiling_form *form, int number) {
  if (form->placed) return form->placed[number];
  return (wp_placed_field){form->fields[number], (size_t)number * sizeof(int64_t)};
}

static inline bool wp_form_chooses(const wp_tiling_form *form, wp_placed_field field) {
  return field.offset >= form->first_choice && field.offset < form->end_of_choices;
}

void wp_field_write(wp_placed_field field, const char *key, const int64_t *words, wp_writer *out);

// Adds the form's entries to the map that is open.
void wp_tiling_form_write(const wp_tiling_form *form, wp_writer *out);
