// A PTX module, decoded once so that running it needs no text.
#ifndef TEAMLA_SIM_PTX_H
#define TEAMLA_SIM_PTX_H

#include "base.h"

enum { WARP_SIZE = 32 };

// One register of a warp. The bits above a value's width mean nothing.
typedef struct {
    _Alignas(64) uint64_t of[WARP_SIZE];
} lanes;

// clang-format off
typedef enum {
    OP_UNKNOWN,
    OP_ADD, OP_SUB, OP_MUL, OP_MAD, OP_FMA, OP_DIV, OP_REM, OP_NEG, OP_ABS, OP_MIN, OP_MAX, OP_SETP,
    OP_SQRT, OP_RCP, OP_RSQRT, OP_EX2, OP_LG2, OP_COPYSIGN,
    OP_AND, OP_OR, OP_XOR, OP_NOT, OP_SHL, OP_SHR, OP_SHF, OP_BFE, OP_BFI, OP_CLZ, OP_POPC, OP_BREV, OP_BFIND, OP_PRMT,
    OP_MOV, OP_SELP, OP_CVT, OP_CVTA,
    OP_LD, OP_ST, OP_FENCE,
    OP_SHFL, OP_REDUX, OP_VOTE, OP_ACTIVEMASK, OP_WARP_BARRIER,
    OP_BARRIER, OP_BRA, OP_CALL, OP_RET
} opcode;

typedef enum {
    MOD_HI = 1 << 0, MOD_WIDE = 1 << 1, MOD_TO = 1 << 2, MOD_LEFT = 1 << 3, MOD_CLAMP = 1 << 4, MOD_SHIFT = 1 << 5,
    MOD_FTZ = 1 << 6, MOD_SAT = 1 << 7, MOD_APPROX = 1 << 8, MOD_INTEGRAL = 1 << 9,
    MOD_NEAREST = 1 << 10, MOD_TO_ZERO = 1 << 11, MOD_DOWNWARD = 1 << 12, MOD_UPWARD = 1 << 13,
    MOD_LESS = 1 << 14, MOD_EQUAL = 1 << 15, MOD_GREATER = 1 << 16, MOD_UNORDERED = 1 << 17,  // where setp is true
    MOD_UP = 1 << 18, MOD_DOWN = 1 << 19, MOD_BUTTERFLY = 1 << 20, MOD_ALL = 1 << 21, MOD_ANY = 1 << 22,
    MOD_MIN = 1 << 23, MOD_MAX = 1 << 24, MOD_ADD = 1 << 25, MOD_AND = 1 << 26, MOD_OR = 1 << 27, MOD_XOR = 1 << 28,
    MOD_PARAMETER = 1 << 29
} modifier;
// clang-format on

// Which function carries an instruction out.
typedef enum { BY_CONTROL, BY_INTEGER, BY_REAL, BY_CONVERSION, BY_UNPACKING, BY_MEMORY, BY_COLLECTIVE } executor;

typedef struct {
    char kind;  // 'u', 's' or 'f'; 0 for none
    uint8_t bits;
} value_type;

// Constants count as global, and parameters as private. OpenCL's local memory is PTX's shared.
typedef enum { SPACE_GLOBAL, SPACE_SHARED, SPACE_PRIVATE, SPACES, SPACE_GENERIC = SPACES } space;

// Every variable and buffer has a range of addresses to itself, far from the next, so an overrun lands in none. A
// generic address has its space in the top bits.
enum { GENERIC_SHIFT = 60 };
static inline int range_shift(space in) { return in == SPACE_GLOBAL ? 36 : 20; }
static inline uint64_t address_of(space in, int index) { return (uint64_t)(index + 1) << range_shift(in); }

typedef struct {
    const char *name;
    int64_t bytes, alignment;  // no bytes: shared memory whose size comes with the launch
    int64_t place;             // in a work-item's private memory
    char *data;                // of a global variable
    bool is_parameter;
    space points_to;  // for a kernel's parameter; generic where the PTX does not say
} variable;

typedef struct {
    int *variables, count;  // private ones
} parameters;

// The registers that a launch fills. Each triple is x, y and z.
enum {
    REG_ZERO,
    REG_ITEM,
    REG_GROUP_SIZE = REG_ITEM + 3,
    REG_GROUP = REG_GROUP_SIZE + 3,
    REG_GROUP_COUNT = REG_GROUP + 3,
    REG_GLOBAL_OFFSET = REG_GROUP_COUNT + 3,
    REG_DIMENSIONS = REG_GLOBAL_OFFSET + 3,
    REG_LANE,
    REG_WARP,
    SPECIAL_REGISTERS
};

enum { MOST_RESULTS = 4, MOST_OPERANDS = 5, FUNCTION_END = -1 };

// An operand is a register, or for a negative number i the constant ~i. An access has its address first.
typedef struct {
    opcode op;
    executor by;
    unsigned modifiers;
    value_type type, source_type;
    space space;
    int guard;  // a register, or REG_ZERO for none
    bool guard_negated;
    bool converges;   // it needs several lanes to arrive together
    bool predicated;  // a branch so short that ptxas would make it guards
    int result_count, operand_count, results[MOST_RESULTS], operands[MOST_OPERANDS];
    int target;  // a branch's instruction, or a call's index
    int join;    // where the lanes that part at a branch meet again
    int64_t offset;
} instruction;

typedef struct {
    const char *mnemonic;
    int function, ptx_line;
    int line, inlined_at;  // in the source, if it was compiled with line numbers
} origin;

typedef struct {
    int function;
    parameters arguments, results;
} call;

typedef struct {
    const char *name;
    bool is_kernel;
    int begin, end;  // equal if it has no body
    parameters arguments, results;
    int required_size[3], largest_size;  // of a work-group, or zeros
} function;

typedef struct {
    instruction *code;
    origin *origins;  // one for each instruction
    function *functions;
    call *calls;
    variable *variables[SPACES];
    lanes *constants;
    int length, function_count, call_count, variable_counts[SPACES], register_count;
    int64_t private_bytes;
    char *names;  // holds all the text above
} module;

// parse.c. The text must be PTX that ptxas accepts.
module *parse_ptx(const char *text);
void free_module(module *m);

// decode.c: fills in what the mnemonic and the number of operands say, or leaves OP_UNKNOWN.
void decode(const char *mnemonic, instruction *in);
value_type type_named(const char *name);

// flow.c
void find_joins(instruction *code, int begin, int end);
// Renumbers the registers so that those which live within one basic block share a few, which stay in the host's cache.
void pack_registers(module *m);

#endif
