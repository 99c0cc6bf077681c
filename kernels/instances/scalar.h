// From here on, names are those of scalars, as vectors of one lane.

#undef TLA_WIDTH
#undef TLA_V
#undef TLA_RV
#define TLA_WIDTH 1
#define TLA_V TLA_P
#define TLA_RV TLA_RP
