// warpool_check: finds the job's tiling in what a real build left, and has the daemon check it.
#include <stdarg.h>
#include <stdlib.h>
#include <strings.h>

#include "clients/c/client.h"
#include "clients/c/failure.h"
#include "clients/c/json.h"
#include "clients/c/text.h"
#include "clients/c/tiling/choice.h"
#include "clients/c/tiling/log.h"
#include "clients/c/tiling/structs.h"
#include "clients/c/workload/text_cursor.h"

enum { MOST_SHORT_BYTES = 1 << 20 };  // of JSON or a bare list

typedef struct {
  warpool_client *client;
  warpool_request request;  // the caller's, with parameters of its own
  const warpool_tiling *tiling;
  warpool_reply **reply;
  warpool_error *error;
  warpool_status status;
  json_t *description;
  wp_file_forms forms;
  json_t *plans[WP_MAX_FORMS];
  wp_choice choice;
} checking;

// Takes the facts, which have a message.
static bool refuse_with(checking *check, json_t *facts) {
  json_t *name = wp_json_text(check->tiling->name ? check->tiling->name : "the tiling");
  json_t *message = json_sprintf("%s: %s", json_string_value(name), wp_text_at(facts, "message"));
  json_t *refusal = json_pack("{ss}", "code", wp_code_names[WP_INVALID_ARGUMENT]);
  json_object_update_new(refusal, facts);
  json_object_set_new(refusal, "message", message);
  check->status = wp_client_fail(check->error, WARPOOL_INVALID, "%s", wp_text_at(refusal, "message"));
  *check->reply = wp_client_refusal(refusal);
  json_decref(name);
  return false;
}

static bool refuse(checking *check, const wp_error *cause) {
  return refuse_with(check, json_pack("{so}", "message", wp_json_text(cause->message)));
}

__attribute__((format(printf, 2, 3))) static bool refuse_as(checking *check, const char *format, ...) {
  wp_error cause;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause.message, sizeof cause.message, format, arguments);
  va_end(arguments);
  return refuse(check, &cause);
}

// The last reply as JSON, unless it is a refusal, which is kept.
static json_t *take_result(checking *check) {
  if (check->status != WARPOOL_OK) return NULL;
  json_t *result = wp_client_reply_to_json(check->reply);
  if (!result) check->status = wp_client_lack_memory(check->error, "a reply");
  return result;
}

static bool list_forms(checking *check) {
  json_t *params = json_object();
  wp_copy_fields(params, check->request.params, (const char *[]){"op", "chip", NULL});
  check->status = wp_exchange_ask(&check->client->exchange, "describe", params, check->reply, check->error);
  check->description = take_result(check);
  if (!check->description) return false;
  wp_error cause;
  if (wp_file_forms_list(check->description, wp_text_at(check->request.params, "revision"), "check",
                         &check->forms, &cause))
    return true;
  check->status = wp_client_fail(check->error, WARPOOL_INVALID, "%s", cause.message);
  return false;
}

// Plans the job with these changes, which it takes. A null removes a key.
static json_t *plan_with(checking *check, json_t *changes) {
  wp_client_reply_drop(check->reply);
  warpool_request changed = check->request;
  changed.params = json_copy(changed.params);
  json_object_update_new(changed.params, changes);
  json_object_update_new(changed.params, json_pack("{sb sn sn}", "defaults", true, "tiling", "source"));
  json_object_del(changed.params, "logged");
  check->status = wp_ask_types(&check->client->exchange, &changed, check->reply, check->error);
  json_decref(changed.params);
  return take_result(check);
}

static bool suits_revision(const checking *check, const wp_file_form *form) {
  const char *stated = wp_text_at(check->request.params, "revision");
  return !*stated || strcasecmp(stated, form->revision) == 0;
}

// A fault of the job itself is its own error, and no reason why a launch does not fit.
static bool plan_forms(checking *check) {
  json_decref(plan_with(check, json_pack("{sn sn sn}", "strategy", "override", "rules")));
  if (check->status != WARPOOL_OK) return false;
  for (int i = 0; i < check->forms.count; i++) {
    const wp_file_form *form = &check->forms.forms[i];
    if (!suits_revision(check, form)) continue;
    check->plans[i] =
        plan_with(check, json_pack("{ss ss}", "strategy", form->strategy, "revision", form->revision));
    // The job's own override or rules may not suit this strategy.
    if (check->status == WARPOOL_REFUSED)
      check->plans[i] = plan_with(check, json_pack("{ss ss sn sn}", "strategy", form->strategy, "revision",
                                                   form->revision, "override", "rules"));
    if (check->status != WARPOOL_OK && check->status != WARPOOL_REFUSED) return false;
  }
  wp_client_reply_drop(check->reply);
  return true;
}

// Takes the fields.
static bool use_fields(checking *check, const wp_file_form *form, json_t *fields) {
  json_t *params = check->request.params;
  json_object_set_new(params, "tiling", fields);
  if (!suits_revision(check, form))
    return refuse_as(check, "this tiling of %s is of revision %s, but the job's is %.32s", form->strategy,
                     form->revision, wp_text_at(params, "revision"));
  json_object_set_new(params, "revision", json_string(form->revision));
  return true;
}

static bool refuse_words(checking *check, size_t count) {
  wp_error cause;
  wp_error_set(&cause, WP_INVALID_ARGUMENT, "the list has %zu numbers", count);
  wp_error_append_structs(&cause, &check->forms, sizeof(int64_t));
  return refuse(check, &cause);
}

static bool explain_no_winner(checking *check) {
  wp_choice *choice = &check->choice;
  const bool is_cut_short =
      choice->fragment_line && (choice->launches == 0 || choice->fragment_line == choice->picked_line);
  if (is_cut_short) return refuse(check, &choice->fragment);
  if (choice->count > 0) return refuse_with(check, wp_choice_explain(choice));
  if (choice->stray_words) return refuse_words(check, choice->stray_words);
  if (!memchr(check->tiling->data, 0, check->tiling->bytes))
    return refuse_as(check, "no line logs a tiling of %s; it is logged at info level", check->forms.op);
  wp_error cause;
  wp_error_set(&cause, WP_INVALID_ARGUMENT, "the file has %zu bytes", check->tiling->bytes);
  wp_error_append_structs(&cause, &check->forms, 1);
  return refuse(check, &cause);
}

static bool read_log(checking *check) {
  if (!plan_forms(check)) return false;
  const warpool_tiling *log = check->tiling;
  wp_choice *choice = &check->choice;
  *choice = (wp_choice){&check->forms, check->plans, log->line};
  wp_error cause;
  if (!wp_tiling_log_read(log->data, log->bytes, choice, &cause)) return refuse(check, &cause);
  const wp_tiling_candidate *winner = wp_choice_winner(choice);
  if (!winner) return explain_no_winner(check);
  json_object_set(check->request.params, "logged", winner->logged);
  return use_fields(check, winner->form, json_incref(winner->fields));
}

// The fields themselves, or a plan's. NULL for other JSON, such as a log's one line.
static json_t *fields_in(json_t *root) {
  if (json_object_get(root, "tiling")) return json_object_get(root, "tiling");
  if (!json_is_object(root)) return NULL;
  const json_t *first = json_object_iter_value(json_object_iter(root));
  return !first || json_is_number(first) || json_is_number(json_array_get(first, 0)) ? root : NULL;
}

static bool is_field_value(const json_t *value) {
  int64_t word = 0;
  if (json_is_string(value)) return wp_field_word_of_text(json_string_value(value), &word);
  if (!json_is_array(value)) return json_is_integer(value);
  for (size_t i = 0; i < json_array_size(value); i++) {
    if (!json_is_integer(json_array_get(value, i))) return false;
  }
  return true;
}

// Anything else could pass the wire's limits, which would cost the connection.
static bool is_flat(json_t *fields) {
  const char *name;
  json_t *value;
  size_t elements = 0;
  json_object_foreach(fields, name, value) {
    if (strlen(name) >= WP_WORD_BYTES || !is_field_value(value)) return false;
    elements += json_array_size(value);
  }
  return json_is_object(fields) && elements <= WP_MAX_FIELD_ELEMENTS &&
         json_object_size(fields) <= WP_MAX_FIELDS;
}

static bool use_json(checking *check, const json_t *root, json_t *fields) {
  json_t *params = check->request.params;
  if (!is_flat(fields)) return refuse_as(check, "a tiling must be a map of its fields' names to integers");
  json_object_set(params, "tiling", fields);
  const char *revision = wp_text_at(root, "revision");
  if (!*wp_text_at(params, "revision") && *revision)
    json_object_set_new(params, "revision", json_sprintf("%.31s", revision));
  return true;
}

static bool use_words(checking *check, const json_t *words) {
  const wp_file_form *form = NULL;
  json_t *fields = wp_struct_of_words(words, &check->forms, &form);
  return fields ? use_fields(check, form, fields) : refuse_words(check, json_array_size(words));
}

static bool check_no_line_is_picked(checking *check) {
  const int line = check->tiling->line;
  return line == 0 || refuse_as(check, "line %d is picked, but this is one tiling, and no log", line);
}

// JSON, a bare list of numbers, or else a log.
static bool read_short_text(checking *check, wp_cursor contents) {
  wp_cursor_accept(&contents, WP_BYTE_ORDER_MARK);
  char *text = strndup(contents.at, wp_cursor_left(&contents));
  if (!text) return read_log(check);
  json_t *root = json_loads(text, 0, NULL);
  json_t *fields = fields_in(root);
  json_t *words = wp_words_of_text(text);
  bool ok;
  if (fields) {
    ok = use_json(check, root, fields) && check_no_line_is_picked(check);
  } else if (words) {
    ok = use_words(check, words) && check_no_line_is_picked(check);
  } else {
    ok = read_log(check);
  }
  json_decref(words);
  json_decref(root);
  free(text);
  return ok;
}

// A struct may start with the same two bytes, but its small numbers have runs of zeros.
static bool is_utf16(const wp_cursor *contents) {
  const size_t bytes = wp_cursor_left(contents);
  return bytes >= 4 && wp_cursor_sees_utf16(contents) && !memmem(contents->at, bytes, "\0\0\0", 4);
}

static bool read_tiling(checking *check) {
  const char *data = check->tiling->data;
  const size_t bytes = check->tiling->bytes;
  if (bytes > WARPOOL_MAX_TILING_BYTES)
    return refuse_as(check, "the file is over %d MiB", WARPOOL_MAX_TILING_BYTES >> 20);
  const wp_cursor contents = {data, data + bytes};
  const bool is_binary = memchr(data, 0, bytes) != NULL;
  if (is_binary) {
    if (is_utf16(&contents)) return refuse_as(check, "the file is UTF-16; save it as UTF-8");
    const wp_file_form *form = NULL;
    json_t *fields = wp_struct_of_bytes(data, bytes, &check->forms, &form);
    if (fields) return use_fields(check, form, fields) && check_no_line_is_picked(check);
  }
  if (wp_cursor_sees(&contents, "\x1f\x8b\x08"))
    return refuse_as(check, "the file is compressed; unpack it with gunzip");
  return is_binary || bytes > MOST_SHORT_BYTES ? read_log(check) : read_short_text(check, contents);
}

static void add_count(warpool_reply *reply, const char *key, int count) {
  wp_client_reply_add(reply, key,
                      (msgpack_object){MSGPACK_OBJECT_POSITIVE_INTEGER, {.u64 = (uint64_t)count}});
}

static void add_origin(const checking *check, warpool_reply *reply) {
  const wp_tiling_candidate *winner = wp_choice_winner(&check->choice);
  if (!winner) return;
  add_count(reply, "line", winner->line);
  add_count(reply, "launches", check->choice.launches);
  const bool fits_job = winner->fit > WP_FIT_OTHER_JOB;
  wp_client_reply_add(reply, "fits_job", (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = fits_job}});
}

warpool_status warpool_check(warpool_client *client, const warpool_request *request,
                             const warpool_tiling *tiling, warpool_reply **reply, warpool_error *error) {
  *reply = NULL;
  if (!wp_request_is(request, "check"))
    return wp_client_fail(error, WARPOOL_INVALID, "the method is %.32s; it must be check", request->method);
  if (tiling->line < 0)
    return wp_client_fail(error, WARPOOL_INVALID, "the tiling's line is %d; lines count from 1",
                          tiling->line);
  warpool_tiling given = *tiling;
  if (given.bytes == 0) given.data = "";
  checking check = {client, *request, &given, reply, error};
  json_t *params = json_copy(request->params);
  if (!params) return wp_client_lack_memory(error, "a request");
  check.request.params = params;
  check.request.encoded = NULL;
  // The daemon refuses a source, so none is compiled for it.
  if (json_is_string(json_object_get(params, "source"))) json_object_set_new(params, "source", json_true());
  if (list_forms(&check) && read_tiling(&check))
    check.status = warpool_call(client, &check.request, reply, error);
  if (check.status == WARPOOL_OK) add_origin(&check, *reply);
  wp_choice_free(&check.choice);
  for (int i = 0; i < WP_MAX_FORMS; i++) json_decref(check.plans[i]);
  json_decref(check.description);
  json_decref(params);
  return check.status;
}
