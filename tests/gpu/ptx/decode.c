// From a mnemonic such as ld.shared.v2.f64 to an instruction's fields. Whatever is not listed here stays unknown.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ptx.h"

#define ROUNDING " rn rz rm rp ftz sat "
#define ACCESS " global const shared shared::cta local param v2 v4 volatile nc ca cg cs lu wb wt "

// Each operation, the kinds of type that it takes, and the other words that may follow its name.
static const struct {
    const char *name;
    opcode op;
    const char *kinds, *words;
} operations[] = {
    {"add", OP_ADD, "usf", ROUNDING},
    {"sub", OP_SUB, "usf", ROUNDING},
    {"mul", OP_MUL, "usf", ROUNDING "lo hi wide "},
    {"mad", OP_MAD, "us", " lo hi wide "},
    {"fma", OP_FMA, "f", ROUNDING},
    {"div", OP_DIV, "usf", ROUNDING "approx full "},
    {"rem", OP_REM, "us", ""},
    {"neg", OP_NEG, "sf", " ftz "},
    {"abs", OP_ABS, "sf", " ftz "},
    {"min", OP_MIN, "usf", " ftz "},
    {"max", OP_MAX, "usf", " ftz "},
    {"setp", OP_SETP, "usf", " ftz eq ne lt le gt ge num equ neu ltu leu gtu geu nan "},
    {"sqrt", OP_SQRT, "f", ROUNDING "approx "},
    {"rcp", OP_RCP, "f", ROUNDING "approx "},
    {"rsqrt", OP_RSQRT, "f", " approx ftz "},
    {"ex2", OP_EX2, "f", " approx ftz "},
    {"lg2", OP_LG2, "f", " approx ftz "},
    {"copysign", OP_COPYSIGN, "f", ""},
    {"and", OP_AND, "u", ""},
    {"or", OP_OR, "u", ""},
    {"xor", OP_XOR, "u", ""},
    {"not", OP_NOT, "u", ""},
    {"shl", OP_SHL, "u", ""},
    {"shr", OP_SHR, "us", ""},
    {"shf", OP_SHF, "u", " l r wrap clamp "},
    {"bfe", OP_BFE, "us", ""},
    {"bfi", OP_BFI, "u", ""},
    {"clz", OP_CLZ, "u", ""},
    {"popc", OP_POPC, "u", ""},
    {"brev", OP_BREV, "u", ""},
    {"bfind", OP_BFIND, "u", " shiftamt "},
    {"prmt", OP_PRMT, "u", ""},
    {"mov", OP_MOV, "usf", ""},
    {"selp", OP_SELP, "usf", ""},
    {"cvt", OP_CVT, "usf", ROUNDING "rni rzi rmi rpi "},
    {"cvta", OP_CVTA, "u", " to global const shared local param "},
    {"ld", OP_LD, "usf", ACCESS},
    {"ldu", OP_LD, "usf", ACCESS},
    {"st", OP_ST, "usf", ACCESS},
    {"membar", OP_FENCE, "", " cta gl "},
    {"shfl.sync", OP_SHFL, "u", " up down bfly idx "},
    {"redux.sync", OP_REDUX, "us", " min max add and or xor "},
    {"vote.sync", OP_VOTE, "u", " all any ballot "},
    {"activemask", OP_ACTIVEMASK, "u", ""},
    {"bar.warp.sync", OP_WARP_BARRIER, "", ""},
    {"bar.sync", OP_BARRIER, "", ""},
    {"barrier.sync", OP_BARRIER, "", " aligned "},
    {"bra", OP_BRA, "", " uni "},
    {"call", OP_CALL, "", " uni "},
    {"ret", OP_RET, "", " uni "},
};

// Each modifier, and the words that imply it.
static const struct {
    modifier bit;
    const char *words;
} modifiers[] = {
    {MOD_HI, " hi "},
    {MOD_WIDE, " wide "},
    {MOD_TO, " to "},
    {MOD_LEFT, " l "},
    {MOD_CLAMP, " clamp "},
    {MOD_SHIFT, " shiftamt "},
    {MOD_FTZ, " ftz "},
    {MOD_SAT, " sat "},
    {MOD_APPROX, " approx full "},
    {MOD_INTEGRAL, " rni rzi rmi rpi "},
    {MOD_NEAREST, " rn rni "},
    {MOD_TO_ZERO, " rz rzi "},
    {MOD_DOWNWARD, " rm rmi "},
    {MOD_UPWARD, " rp rpi "},
    {MOD_LESS, " ne lt le num neu ltu leu "},
    {MOD_EQUAL, " eq le ge num equ leu geu "},
    {MOD_GREATER, " ne gt ge num neu gtu geu "},
    {MOD_UNORDERED, " equ neu ltu leu gtu geu nan "},
    {MOD_UP, " up "},
    {MOD_DOWN, " down "},
    {MOD_BUTTERFLY, " bfly "},
    {MOD_ALL, " all "},
    {MOD_ANY, " any "},
    {MOD_MIN, " min "},
    {MOD_MAX, " max "},
    {MOD_ADD, " add "},
    {MOD_AND, " and "},
    {MOD_OR, " or "},
    {MOD_XOR, " xor "},
    {MOD_PARAMETER, " param "},
};

static const char *const space_words[SPACES] = {
    [SPACE_GLOBAL] = " global const ", [SPACE_SHARED] = " shared shared::cta ", [SPACE_PRIVATE] = " local param "};

static bool is_among(const char *word, const char *words) {
    const size_t length = strlen(word);
    for (const char *at = strstr(words, word); at; at = strstr(at + 1, word))
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

value_type type_named(const char *name) {
    if (strcmp(name, "pred") == 0) return (value_type){'u', 1};
    if (!is_among(name, " b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f32 f64 ")) return (value_type){0, 0};
    return (value_type){(char)(name[0] == 'b' ? 'u' : name[0]), (uint8_t)strtol(name + 1, NULL, 10)};
}

static bool decode_word(const char *word, const char *kinds, const char *allowed, instruction *in) {
    const value_type type = type_named(word);
    if (type.kind) {
        *(in->type.kind ? &in->source_type : &in->type) = type;
        return strchr(kinds, type.kind) != NULL;
    }
    for (size_t i = 0; i < COUNT(modifiers); i++)
        if (is_among(word, modifiers[i].words)) in->modifiers |= modifiers[i].bit;
    for (int i = 0; i < SPACES; i++)
        if (is_among(word, space_words[i])) in->space = (space)i;
    return is_among(word, allowed);
}

static executor executor_of(const instruction *in) {
    if (in->op == OP_UNKNOWN || in->op >= OP_BARRIER || in->op == OP_FENCE) return BY_CONTROL;
    if (in->op >= OP_SHFL) return BY_COLLECTIVE;
    if (in->op >= OP_LD) return BY_MEMORY;
    if (in->op == OP_MOV && in->result_count > 1) return BY_UNPACKING;
    if (in->op == OP_CVT && (in->type.kind == 'f' || in->source_type.kind == 'f')) return BY_CONVERSION;
    return in->type.kind == 'f' && in->op < OP_MOV ? BY_REAL : BY_INTEGER;
}

// Forms that the words alone do not rule out.
static bool is_supported(const instruction *in) {
    if (in->by == BY_INTEGER && in->modifiers & MOD_SAT) return false;
    if (in->op == OP_SETP) return in->result_count == 1;
    return in->op != OP_BARRIER || in->operand_count == 1;
}

void decode(const char *mnemonic, instruction *in) {
    in->space = SPACE_GENERIC;
    for (size_t i = 0; i < COUNT(operations); i++) {
        const size_t length = strlen(operations[i].name);
        if (strncmp(mnemonic, operations[i].name, length) != 0 || !strchr(".", mnemonic[length])) continue;

        char words[128], *rest = NULL;
        snprintf(words, sizeof words, "%s", mnemonic + length);
        for (char *word = strtok_r(words, ".", &rest); word; word = strtok_r(NULL, ".", &rest))
            if (!decode_word(word, operations[i].kinds, operations[i].words, in)) return;
        instruction known = *in;
        known.op = operations[i].op;
        known.by = executor_of(&known);
        known.converges = known.op == OP_BARRIER || (known.by == BY_COLLECTIVE && known.op != OP_ACTIVEMASK);
        if (is_supported(&known)) *in = known;
        return;
    }
}
