// The files of the generalised symmetric eigenproblem. Each needs those above it.

#include "reduce.h"

#include "api.h"
