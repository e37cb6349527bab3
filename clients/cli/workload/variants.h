// The ways of running a job that --compare names.
#pragma once

#include "clients/cli/session.h"

enum { WP_MAX_VARIANTS = 64 };

typedef struct {
  char name[512];
  json_t *changes;  // job keys
  bool tuned;       // the changed job then goes through `tune`
  json_t *choices;  // in place of `changes`, a list with those of each job; or NULL
} wp_variant;

typedef struct {
  int count;
  wp_variant items[WP_MAX_VARIANTS];
} wp_variants;

// Rows for a command's flags.
#define WP_COMPARE_FLAG                                                                \
  {                                                                                    \
    "compare", WP_FLAG_WORDS, "A,B,...",                                               \
        "the variants to compare; see below (default: those of the files, else given)" \
  }
#define WP_VARIANTS_FLAG                                                       \
  {                                                                            \
    "variants", WP_FLAG_INPUT, "FILE",                                         \
        "further variants, as a JSON map from each one's name to its job keys" \
  }

// For its help.
#define WP_VARIANTS_NOTES                                                            \
  "A variant is one of these, or several joined with +, such as simt+threads=512:\n" \
  "  given      each job as it is written\n"                                         \
  "  auto       the planner's choice\n"                                              \
  "  tuned      the best that `warpool tune` finds\n"                                \
  "  NAME       a strategy, a revision, or a name from --variants\n"                 \
  "  KEY=VALUE  a key of the job, of --override or of --rules, as in cores=8\n"

// Reads the session's --compare, --variants and --choices. Without --compare they are all of the files', or
// else the one variant "given", which changes nothing. Free them even on failure.
bool wp_variants_load(wp_session *session, wp_variants *variants);
void wp_variants_free(wp_variants *variants);

// The variant as it is for the workload's job of this number. It borrows its changes.
wp_variant wp_variant_for_job(const wp_variant *variant, size_t job);

// A changed copy of the job. A variant that chooses the kernel drops the job's own choices. That of a tuned
// variant is still to be tuned.
json_t *wp_variant_apply(const wp_variant *variant, const json_t *job);

// Gives the job the best strategy and override of `tune`'s reply.
void wp_job_adopt_best(json_t *job, const json_t *tuning);

// Both of the above, waiting for `tune` if need be. NULL with the failure recorded in the session.
json_t *wp_variant_resolve(wp_session *session, const wp_variant *variant, const json_t *job);

// Whether an error only says that a variant does not suit this job: its tiling is illegal, or the job's
// operator lacks its strategy, revision or key.
bool wp_refuses_variant(const json_t *refusal);
