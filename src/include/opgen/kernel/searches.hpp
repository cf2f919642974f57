// The collectives of order.
#pragma once

#include "searches/best.hpp"
#include "searches/draws.hpp"
#include "searches/thresholds.hpp"
