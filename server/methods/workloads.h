// The methods that ask about many jobs at once, each planned from its shapes. They need no data.
#pragma once

#include "server/methods/handler.h"

// The estimates of the same jobs under several variants, and which differences can be trusted.
wp_handler wp_method_compare;

// The planner's thresholds that suit a workload best.
wp_handler wp_method_tune_rules;

// The timing constants that best explain jobs' measured times.
wp_handler wp_method_calibrate;

// Jobs whose measured times would settle the most timing constants.
wp_handler wp_method_suggest;
