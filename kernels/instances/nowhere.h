// Forgets the address space's names.

#undef TLA_SPACE
#undef TLA_IN_GLOBAL
#undef TLA_IN_LOCAL
#undef TLA
#undef TLA_R
#undef TLA_TO_LOCAL
#undef TLA_FROM_LOCAL
