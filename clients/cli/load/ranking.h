// The order of the variants on the chip, and how far it can be trusted.
#pragma once

#include "clients/cli/load/mix.h"

// {order, comparisons, undecided, summary}, by the weighted mean of the device times. Each variant is
// compared with the fastest, and with the one just ahead of it. NULL with the failure recorded.
json_t *wp_rank_mixes(wp_session *session, const wp_mix *mixes, int count);
