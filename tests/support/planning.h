// Plans a job in-process. Each function fails the test if the job's fate is not the one that it expects.
#pragma once

#include "emulator/emulator.h"
#include "tests/support/jobs.h"
#include "tests/support/recorder.h"

wp_plan *plan_job(const wp_job *job);

// The fields of a `plan` reply, which the caller releases.
json_t *plan_fields(const wp_job *job);

// Among those fields, the hazard with that code, or NULL.
const json_t *hazard_in(const json_t *plan, const char *code);

wp_error refusal_of(const wp_job *job);

enum { MAX_PHRASES = 4 };

// `phrases` ends at its first NULL.
void assert_mentions(const char *message, const char *const phrases[MAX_PHRASES]);
