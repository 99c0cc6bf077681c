// Instantiates the public products that mix address spaces. The letters are those of A, B and C: global or local.

#define TLA_PUBLIC_ROUTE

#include "local.h"

#define TLA_ROUTE(name) TLA_P(name##_lgg)
#define TLA_B TLA_P
#define TLA_C TLA_P
#include "route.h"

#define TLA_ROUTE(name) TLA_P(name##_lgl)
#define TLA_B TLA_P
#define TLA_C TLA_L
#include "route.h"

#define TLA_ROUTE(name) TLA_P(name##_llg)
#define TLA_B TLA_L
#define TLA_C TLA_P
#include "route.h"

#include "global.h"

#define TLA_ROUTE(name) TLA_P(name##_ggl)
#define TLA_B TLA_P
#define TLA_C TLA_L
#include "route.h"

#define TLA_ROUTE(name) TLA_P(name##_glg)
#define TLA_B TLA_L
#define TLA_C TLA_P
#include "route.h"

#define TLA_ROUTE(name) TLA_P(name##_gll)
#define TLA_B TLA_L
#define TLA_C TLA_L
#include "route.h"

#undef TLA_PUBLIC_ROUTE
