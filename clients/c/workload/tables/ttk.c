#include "clients/c/workload/tables/ttk.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "clients/c/json.h"
#include "clients/c/workload/csv_records.h"
#include "clients/c/workload/tables/python_literal.h"
#include "clients/c/workload/tables/translate.h"
#include "clients/c/workload/tables/vocabulary.h"
#include "emulator/base/names.h"

enum { MAX_COLUMNS = 256 };

typedef enum {
  TEXT,
  LITERAL,
  IDLE,      // it cannot change a result
  REPLACED,  // it names files of data
  REFUSED,   // it could change a result, and warpool has nothing like it
} column_kind;

typedef struct {
  const char *name;
  column_kind kind;
} column;

static const column columns[] = {
    {"testcase_name", TEXT},
    {"op_name", TEXT},
    {"api_name", TEXT},
    {"is_enabled", TEXT},
    {"soc_series", TEXT},
    {"attributes", LITERAL},
    {"input_data_ranges", LITERAL},
    {"input_shapes", LITERAL},
    {"input_dtypes", LITERAL},
    {"input_formats", LITERAL},
    {"output_shapes", LITERAL},
    {"output_dtypes", LITERAL},
    {"output_formats", LITERAL},
    {"output_inplace_indexes", LITERAL},
    {"tensor_view_shapes", LITERAL},
    {"tensor_view_strides", LITERAL},
    {"tensor_dtypes", LITERAL},
    {"tensor_formats", LITERAL},
    {"output_tensor_indexes", LITERAL},
    {"scalar_dtypes", LITERAL},
    {"scalar_data_ranges", LITERAL},
    {"input_ori_shapes", IDLE},
    {"input_ori_formats", IDLE},
    {"output_ori_shapes", IDLE},
    {"output_ori_formats", IDLE},
    {"output_shape_unknown_indexes", IDLE},
    {"const_input_indexes", IDLE},
    {"tensor_storage_shapes", IDLE},
    {"tensor_view_offsets", IDLE},
    {"precision_tolerances", IDLE},
    {"absolute_precision", IDLE},
    {"network_name", IDLE},
    {"remark", IDLE},
    {"priority", IDLE},
    {"dump_file_prefix", IDLE},
    {"manual_input_binaries", REPLACED},
    {"manual_tensor_binaries", REPLACED},
    {"manual_golden_binaries", REPLACED},
    {"input_as_list_distribution", REFUSED},
    {"other_compilation_params", REFUSED},
    {"other_runtime_params", REFUSED},
};

// Its position, or -1.
static int find_column(const wp_csv_record *header, const char *name) {
  for (size_t i = 0; i < json_array_size(header->cells); i++) {
    if (strcasecmp(wp_csv_cell(header, i), name) == 0) return (int)i;
  }
  return -1;
}

static bool is_header(const wp_csv_record *record) {
  return find_column(record, "testcase_name") >= 0 &&
         (find_column(record, "op_name") >= 0 || find_column(record, "api_name") >= 0);
}

// Passes the header and gives the delimiter, which a spreadsheet may have changed; or 0 for another file.
static char read_header(wp_cursor *text, wp_csv_record *header) {
  wp_cursor_skip(text, " \t\r\n");
  if (wp_cursor_sees(text, "[") || wp_cursor_sees(text, "{")) return 0;
  for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
    wp_cursor rest = *text;
    if (!wp_csv_next(&rest, *delimiter, header) || !is_header(header)) continue;
    *text = rest;
    return *delimiter;
  }
  return 0;
}

bool wp_is_ttk_table(const wp_cursor *text) {
  wp_cursor start = *text;
  wp_csv_record header = {0};
  const bool is_table = read_header(&start, &header) != 0;
  json_decref(header.cells);
  return is_table;
}

static bool is_blank(const char *cell) {
  return cell[strspn(cell, " ()[]{},")] == '\0' || strcmp(cell, "None") == 0;
}

// `row` takes the cell under its column's name.
static bool read_cell(wp_table_call *call, const char *name, const char *cell, json_t *row,
                      wp_error *reason) {
  const int found = wp_name_find(WP_NAMES(columns), name);
  if (found < 0) {
    if (!is_blank(cell)) wp_call_note(call, "the column \"%.64s\" is unknown, and is not read", name);
    return true;
  }
  const column *known = &columns[found];
  // Among shapes, "((), ())" is two scalars.
  const bool is_empty = strstr(known->name, "shapes") ? !*cell : is_blank(cell);
  if (known->kind == IDLE || is_empty) return true;
  if (known->kind == REFUSED) return wp_skip(reason, "warpool has nothing like its %s", known->name);
  if (known->kind == REPLACED) {
    wp_call_note(call, "the files of %s are not read; inputs are generated", known->name);
    return true;
  }
  if (json_object_get(row, known->name)) return wp_skip(reason, "it has two columns %s", known->name);
  json_t *value = known->kind == TEXT ? json_string_nocheck(cell) : wp_python_literal(cell);
  return json_object_set_new(row, known->name, value) == 0 ||
         wp_skip(reason, "%s is no Python literal", known->name);
}

// A list that is too short repeats its last entry, and a lone value stands for all.
static json_t *entry_at(const json_t *row, const char *name, size_t position) {
  json_t *list = json_object_get(row, name);
  const size_t count = json_array_size(list);
  return json_is_array(list) ? json_array_get(list, position < count ? position : count - 1) : list;
}

static json_t *range_at(const json_t *row, const char *name, size_t position) {
  json_t *entry = entry_at(row, name, position);
  return json_is_array(entry) || json_is_null(entry) ? entry : json_object_get(row, name);
}

typedef struct {
  const char *shapes, *dtypes, *formats;
} tensor_columns;

static wp_call_operand tensor_at(const json_t *row, const tensor_columns *names, size_t position) {
  json_t *shape = json_array_get(json_object_get(row, names->shapes), position);
  return (wp_call_operand){.dtype = json_string_value(entry_at(row, names->dtypes, position)),
                           .format = json_string_value(entry_at(row, names->formats, position)),
                           .shape = json_is_null(shape) ? NULL : shape,
                           .values = range_at(row, "input_data_ranges", position)};
}

static bool read_tensors(const json_t *row, const tensor_columns *names, wp_call_operands *operands,
                         wp_error *reason) {
  const size_t stated = json_array_size(json_object_get(row, names->shapes));
  const size_t count = stated ? stated : json_array_size(json_object_get(row, names->dtypes));
  for (size_t i = 0; i < count; i++) {
    if (!wp_call_add_operand(operands, tensor_at(row, names, i), reason)) return false;
  }
  return true;
}

static bool read_kernel_operands(wp_table_call *call, const json_t *row, wp_error *reason) {
  static const tensor_columns inputs = {"input_shapes", "input_dtypes", "input_formats"};
  static const tensor_columns outputs = {"output_shapes", "output_dtypes", "output_formats"};
  return read_tensors(row, &inputs, &call->inputs, reason) &&
         read_tensors(row, &outputs, &call->outputs, reason);
}

static bool is_contiguous(const json_t *shape, const json_t *strides) {
  double elements = 1;
  for (size_t axis = json_array_size(strides); axis-- > 0;) {
    const double extent = json_number_value(json_array_get(shape, axis));
    if (extent != 1 && json_number_value(json_array_get(strides, axis)) != elements) return false;
    elements *= extent;
  }
  return true;
}

// Positions may count from the end. Without any, an aclnn function's output is its last tensor.
static bool is_output(const wp_table_call *call, const json_t *row, int position, int count) {
  const json_t *positions = json_object_get(row, "output_tensor_indexes");
  if (!positions && wp_names_in_place_api(call->name)) return position == 0;
  if (!positions) return position == count - 1 && !strchr(call->name, '.');
  const size_t listed = (size_t)wp_max((int64_t)json_array_size(positions), 1);  // or it is a lone number
  for (size_t i = 0; i < listed; i++) {
    const json_int_t stated = json_integer_value(entry_at(row, "output_tensor_indexes", i));
    if (stated == position || stated == position - count) return true;
  }
  return false;
}

// An API's scalars follow its tensors. The first may have its value among the attributes.
static bool read_numbers(wp_table_call *call, const json_t *row, wp_error *reason) {
  json_t *value = json_object_get(call->attributes, "number");  // the row keeps it
  json_object_del(call->attributes, "number");
  const size_t typed = json_array_size(json_object_get(row, "scalar_dtypes"));
  for (size_t i = 0; i < typed || (i == 0 && value); i++) {
    wp_call_operand number = {.dtype = json_string_value(entry_at(row, "scalar_dtypes", i)),
                              .values = i == 0 && value ? value : range_at(row, "scalar_data_ranges", i),
                              .is_number = true};
    if (!number.dtype && json_is_integer(number.values)) number.dtype = "int64";
    if (!wp_call_add_operand(&call->inputs, number, reason)) return false;
  }
  return true;
}

static bool read_api_operands(wp_table_call *call, const json_t *row, wp_error *reason) {
  static const tensor_columns names = {"tensor_view_shapes", "tensor_dtypes", "tensor_formats"};
  wp_call_operands tensors = {0};
  if (!read_tensors(row, &names, &tensors, reason)) return false;
  for (int i = 0; i < tensors.count; i++) {
    if (!is_contiguous(tensors.at[i].shape,
                       json_array_get(json_object_get(row, "tensor_view_strides"), (size_t)i)))
      return wp_skip(reason, "it has a strided view; warpool's tensors are contiguous");
    const bool is_written = is_output(call, row, i, tensors.count);
    if (is_written) call->outputs.at[call->outputs.count++] = tensors.at[i];
    if (!is_written || wp_names_in_place_api(call->name))
      call->inputs.at[call->inputs.count++] = tensors.at[i];
  }
  return read_numbers(call, row, reason);
}

static bool read_call(wp_table_call *call, const json_t *row, wp_error *reason) {
  const char *enabled = wp_text_at(row, "is_enabled");
  if (strcmp(enabled, "0") == 0 || strcasecmp(enabled, "false") == 0)
    return wp_skip(reason, "the table disables it");
  if (json_object_get(row, "soc_series"))
    wp_call_note(call, "soc_series does not choose the chip; --grid chip=NAME does");
  if (json_object_get(row, "output_inplace_indexes")) wp_call_note(call, WP_IN_PLACE_NOTE);
  json_t *attributes = json_object_get(row, "attributes");
  if (attributes && !json_is_object(attributes)) return wp_skip(reason, "attributes is no Python dict");
  const char *name;
  json_t *value;
  json_object_foreach(attributes, name, value) {
    if (!wp_call_set_attribute(call, name, value, reason)) return false;
  }
  return call->form == WP_CALL_API ? read_api_operands(call, row, reason)
                                   : read_kernel_operands(call, row, reason);
}

static bool read_cells(wp_table_call *call, const wp_csv_record *header, const wp_csv_record *record,
                       json_t *row, wp_error *reason) {
  for (size_t i = 0; i < json_array_size(record->cells); i++) {
    const char *cell = wp_csv_cell(record, i);
    if (i >= json_array_size(header->cells) && *cell)
      return wp_skip(reason, "it has more cells than the header");
    if (!read_cell(call, wp_csv_cell(header, i), cell, row, reason)) return false;
  }
  return true;
}

static bool add_row(const wp_job_file *file, const wp_csv_record *header, const wp_csv_record *record,
                    wp_error *error) {
  wp_table_call call = wp_call_new(WP_CALL_KERNEL, record->text.line);
  json_t *row = json_object();
  wp_error fault;
  bool is_read = read_cells(&call, header, record, row, &fault);
  if (json_object_get(row, "api_name")) call.form = WP_CALL_API;
  call.name = wp_text_at(row, call.form == WP_CALL_API ? "api_name" : "op_name");
  const bool is_empty = is_read && json_object_size(row) == 0;
  is_read = is_read && read_call(&call, row, &fault);
  char line[24];
  snprintf(line, sizeof line, "line %d", record->text.line);
  const char *id = wp_csv_cell(record, (size_t)find_column(header, "testcase_name"));
  call.id = *id ? id : line;
  const bool ok = is_empty || wp_table_add_call(file, &call, call.id, is_read ? NULL : &fault, error);
  wp_call_free(&call);
  json_decref(row);
  return ok;
}

bool wp_ttk_read(const wp_job_file *file, wp_cursor *text, wp_error *error) {
  wp_csv_record header = {0};
  wp_csv_record record = {0};
  const char delimiter = read_header(text, &header);
  bool ok = json_array_size(header.cells) <= MAX_COLUMNS ||
            wp_fail(error, WP_INVALID_ARGUMENT, "the table has over %d columns", MAX_COLUMNS);
  while (ok && wp_csv_next(text, delimiter, &record)) {
    ok = record.quoting == WP_CSV_WELL_QUOTED
             ? add_row(file, &header, &record, error)
             : wp_fail(error, WP_INVALID_ARGUMENT, "a quote is out of place");
    if (!ok) text->line = record.text.line;
  }
  json_decref(header.cells);
  json_decref(record.cells);
  return ok;
}
