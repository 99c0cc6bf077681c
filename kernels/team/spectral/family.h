// The files of the gradients of eigh, the SVD and polar. Each needs those above it.

#include "spectral.h"

#include "polar.h"

#include "api.h"
