// The files of the gradients. Each needs those above it.

#include "gradients.h"

#include "api.h"
