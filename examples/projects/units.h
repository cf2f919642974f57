#pragma once

OPGEN_FN float gain_of(float decibels) {
    return powf(10, decibels / 20);
}
