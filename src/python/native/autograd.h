// The short way through PyTorch's autograd. _torch/eager.py works out what it needs to know.
#pragma once

#include "call.h"

// For a call that needs a gradient. Returns NULL with no exception set if it needs more than that.
PyObject *differentiate(const NewCall *wanted);

// Adds `forward` and `backward`, of the torch.autograd.Function.
bool add_autograd_function(PyObject *module);
