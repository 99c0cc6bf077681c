// The structure of a PTX module: its variables, its functions, and each instruction's operands.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tokens.h"

typedef struct {
    module *module;
    tokens tokens;
    const token *next;
    uint64_t *constants;
    int constant_count;
    int64_t private_top;
    origin here;
    bool understood;  // every operand of the current instruction
} parser;

static const char *peek(const parser *p) { return p->next->word->text; }
static bool sees(const parser *p, const char *text) { return strcmp(peek(p), text) == 0; }

static word *take(parser *p) {
    if (!*peek(p)) stop("the PTX ends too early");
    return p->next++->word;
}

static bool takes(parser *p, const char *text) { return sees(p, text) && take(p); }
static int take_number(parser *p) { return (int)strtol(take(p)->text, NULL, 0); }

static void skip_past(parser *p, const char *text) {
    while (!takes(p, text)) take(p);
}

// A real is written as its bits: 0f3F800000 or 0d3FF0000000000000.
static uint64_t literal(const char *text) {
    return text[0] == '0' && text[1] && strchr("fFdD", text[1]) ? strtoull(text + 2, NULL, 16)
                                                                : strtoull(text, NULL, 0);
}

static bool is_literal(const char *text) { return isdigit(text[0]) || text[0] == '-'; }

// Variables

static space space_named(const char *name) {
    if (strcmp(name, ".global") == 0 || strcmp(name, ".const") == 0) return SPACE_GLOBAL;
    if (strcmp(name, ".local") == 0 || strcmp(name, ".param") == 0) return SPACE_PRIVATE;
    return strcmp(name, ".shared") == 0 ? SPACE_SHARED : SPACE_GENERIC;
}

static void initialise(parser *p, variable *v, size_t element_bytes) {
    v->data = allocate((size_t)v->bytes, 1);
    if (!takes(p, "=")) return;
    for (char *at = v->data; !sees(p, ";"); take(p)) {
        if (sees(p, "{") || sees(p, "}")) continue;
        if (!is_literal(peek(p))) stop("%s has an initial value that is no number", v->name);
        const uint64_t value = literal(peek(p));
        at = mempcpy(at, &value, element_bytes);
    }
}

// Such as: .shared .align 8 .b8 name[64]
static int declare(parser *p) {
    module *m = p->module;
    variable v = {.is_parameter = sees(p, ".param"), .alignment = 8, .points_to = SPACE_GENERIC};
    const space in = space_named(take(p)->text);
    while (peek(p)[0] == '.') {
        const char *attribute = take(p)->text;
        if (strcmp(attribute, ".align") == 0) v.alignment = most(v.alignment, take_number(p));
        if (type_named(attribute + 1).kind) v.bytes = type_named(attribute + 1).bits / 8;
        if (space_named(attribute) != SPACE_GENERIC) v.points_to = space_named(attribute);
    }
    const size_t element_bytes = (size_t)v.bytes;
    word *name = take(p);
    v.name = name->text;
    for (; takes(p, "["); skip_past(p, "]")) v.bytes *= sees(p, "]") ? 0 : take_number(p);

    if (in == SPACE_GLOBAL) initialise(p, &v, element_bytes);
    if (in == SPACE_PRIVATE) {
        v.place = round_up(p->private_top, v.alignment);
        p->private_top = v.place + v.bytes;
        m->private_bytes = most(m->private_bytes, p->private_top);
    }
    *name = (word){.text = v.name, .is_variable = true, .space = in, .index = m->variable_counts[in]++};
    m->variables[in] = grown(m->variables[in], name->index, sizeof v);
    m->variables[in][name->index] = v;
    return name->index;
}

// A function declares its parameters in the list, and a call names them.
static parameters parameter_list(parser *p) {
    parameters list = {NULL, 0};
    if (!takes(p, "(")) return list;
    while (!takes(p, ")")) {
        list.variables = grown(list.variables, list.count, sizeof(int));
        list.variables[list.count++] = sees(p, ".param") ? declare(p) : take(p)->index;
    }
    return list;
}

// Operands

static int special_register(const char *name) {
    // NVIDIA's OpenCL driver passes what CUDA lacks in the environment registers.
    static const struct {
        const char *names[3];
        int first;
    } specials[] = {{{"%tid.x", "%tid.y", "%tid.z"}, REG_ITEM},
                    {{"%ntid.x", "%ntid.y", "%ntid.z"}, REG_GROUP_SIZE},
                    {{"%ctaid.x", "%ctaid.y", "%ctaid.z"}, REG_GROUP},
                    {{"%nctaid.x", "%nctaid.y", "%nctaid.z"}, REG_GROUP_COUNT},
                    {{"%envreg3", "%envreg4", "%envreg5"}, REG_GLOBAL_OFFSET},
                    {{"%envreg6", "%envreg7", "%envreg8"}, REG_GROUP_COUNT},
                    {{"%envreg9", "%laneid", "%warpid"}, REG_DIMENSIONS}};
    for (size_t i = 0; i < COUNT(specials); i++)
        for (int k = 0; k < 3; k++)
            if (strcmp(name, specials[i].names[k]) == 0) return specials[i].first + k;
    const bool first_group = strlen(name) == 8 && strncmp(name, "%envreg", 7) == 0 && name[7] <= '2';
    return first_group ? REG_ZERO : -1;
}

static bool is_declared(parser *p, const word *w) {
    if (w->is_register || strcmp(w->text, "_") == 0) return true;
    char *stem = text_of("%s", w->text);
    for (char *end = strchr(stem, '\0'); end > stem && isdigit(end[-1]); end--) end[-1] = '\0';
    const word *numbered = find_word(&p->tokens, stem);
    free(stem);
    return numbered && numbered->is_register;
}

static int constant(parser *p, word *w, uint64_t value) {
    if (w->operand >= 0) {
        p->constants = grown(p->constants, p->constant_count, sizeof value);
        p->constants[p->constant_count] = value;
        w->operand = ~p->constant_count++;
    }
    return w->operand;
}

static int operand(parser *p) {
    word *w = take(p);
    if (w->is_variable) return constant(p, w, address_of(w->space, w->index));
    if (is_literal(w->text)) return constant(p, w, literal(w->text));
    if (strcmp(w->text, "WARP_SZ") == 0) return constant(p, w, WARP_SIZE);
    if (w->scope == p->here.function) return w->operand;

    const int number = is_declared(p, w) ? p->module->register_count++ : special_register(w->text);
    if (number < 0) {
        p->understood = false;
        return REG_ZERO;
    }
    w->scope = p->here.function;
    return w->operand = number;
}

static void add_operand(parser *p, instruction *in, bool is_result) {
    const int value = operand(p);
    if (is_result && value >= SPECIAL_REGISTERS && in->result_count < MOST_RESULTS)
        in->results[in->result_count++] = value;
    else if (!is_result && in->operand_count < MOST_OPERANDS)
        in->operands[in->operand_count++] = value;
    else
        p->understood = false;
}

static void read_operands(parser *p, instruction *in, bool has_result) {
    for (bool is_result = has_result; !sees(p, ";"); is_result = takes(p, "|")) {
        if (takes(p, "{")) {
            while (!takes(p, "}")) add_operand(p, in, is_result);
        } else if (takes(p, "[")) {
            add_operand(p, in, false);
            if (takes(p, "+")) in->offset = (int64_t)literal(take(p)->text);
            skip_past(p, "]");
        } else {
            add_operand(p, in, is_result);
        }
    }
}

// Functions

static int function_named(module *m, word *name) {
    if (!name->is_function) {
        m->functions = grown(m->functions, m->function_count, sizeof(function));
        m->functions[m->function_count].name = name->text;
        *name = (word){.text = name->text, .is_function = true, .index = m->function_count++, .scope = -1};
    }
    return name->index;
}

static int read_call(parser *p) {
    module *m = p->module;
    m->calls = grown(m->calls, m->call_count, sizeof(call));
    call *c = &m->calls[m->call_count];
    c->results = parameter_list(p);
    c->function = function_named(m, take(p));
    c->arguments = parameter_list(p);
    return m->call_count++;
}

static void read_instruction(parser *p) {
    module *m = p->module;
    instruction in = {.op = OP_UNKNOWN};
    p->understood = true;
    if (takes(p, "@")) {
        in.guard_negated = takes(p, "!");
        in.guard = operand(p);
    }
    p->here.ptx_line = p->next->line;
    const char *mnemonic = p->here.mnemonic = take(p)->text;
    if (strncmp(mnemonic, "bra", 3) == 0)
        in.target = (int)(take(p) - p->tokens.words);  // the label's word, until the function has been read
    else if (strncmp(mnemonic, "call", 4) == 0)
        in.target = read_call(p);
    else
        read_operands(p, &in, strncmp(mnemonic, "bar", 3) != 0);
    skip_past(p, ";");
    if (p->understood) decode(mnemonic, &in);

    m->code = grown(m->code, m->length, sizeof in);
    m->origins = grown(m->origins, m->length, sizeof(origin));
    m->origins[m->length] = p->here;
    m->code[m->length++] = in;
}

static void read_label(parser *p) {
    const char *text = take(p)->text;
    char *name = text_of("%.*s", (int)strlen(text) - 1, text);
    word *label = find_word(&p->tokens, name);
    if (label) label->label = p->module->length;
    free(name);
}

// .loc FILE LINE COLUMN, and perhaps: function_name NAME inlined_at FILE LINE COLUMN
static void read_location(parser *p) {
    const token *first = p->next;
    p->here.line = (int)literal(first[1].word->text);
    p->here.inlined_at = 0;
    while (p->next->line == first->line)
        if (strcmp(take(p)->text, "inlined_at") == 0) p->here.inlined_at = (int)literal(p->next[1].word->text);
}

static void read_statement(parser *p) {
    if (takes(p, ".loc")) {
        read_location(p);
    } else if (takes(p, ".reg")) {
        while (!takes(p, ";")) take(p)->is_register = true;
    } else if (space_named(peek(p)) != SPACE_GENERIC) {
        declare(p);
    } else if (peek(p)[0] == '.' || sees(p, ";")) {
        skip_past(p, ";");
    } else if (strchr(peek(p), '\0')[-1] == ':') {
        read_label(p);
    } else {
        read_instruction(p);
    }
}

static void read_body(parser *p) {
    int64_t outer_top = 0;
    for (int depth = 1; depth > 0;) {
        // One call's parameters take the place of the last one's.
        if (takes(p, "{")) {
            if (depth++ == 1) outer_top = p->private_top;
        } else if (takes(p, "}")) {
            if (--depth == 1) p->private_top = outer_top;
        } else {
            read_statement(p);
        }
    }
}

static void read_sizes(parser *p, int sizes[3]) {
    for (int i = 0; i < 3; i++) sizes[i] = is_literal(peek(p)) ? take_number(p) : 1;
}

// Nothing recurses, so each function's private memory has one place.
static void read_function(parser *p, bool is_kernel) {
    module *m = p->module;
    p->private_top = m->private_bytes;
    function f = {.is_kernel = is_kernel, .begin = m->length};
    f.results = parameter_list(p);
    p->here = (origin){.function = function_named(m, take(p))};
    f.name = m->functions[p->here.function].name;
    f.arguments = parameter_list(p);
    while (!sees(p, "{") && !sees(p, ";")) {
        int largest[3];
        if (takes(p, ".reqntid")) {
            read_sizes(p, f.required_size);
        } else if (takes(p, ".maxntid")) {
            read_sizes(p, largest);
            f.largest_size = largest[0] * largest[1] * largest[2];
        } else {
            take(p);
        }
    }
    if (takes(p, "{")) read_body(p);
    f.end = m->length;
    for (instruction *in = m->code + f.begin; in < m->code + f.end; in++)
        if (in->op == OP_BRA) in->target = p->tokens.words[in->target].label;
    find_joins(m->code, f.begin, f.end);

    function *declared = &m->functions[p->here.function];
    free(declared->arguments.variables);
    free(declared->results.variables);
    *declared = f;
}

module *parse_ptx(const char *text) {
    module *m = allocate(1, sizeof *m);
    parser p = {.module = m, .tokens = split_tokens(text)};
    m->names = p.tokens.names;
    m->register_count = SPECIAL_REGISTERS;
    for (p.next = p.tokens.list; *peek(&p);) {
        if (space_named(peek(&p)) != SPACE_GENERIC)
            declare(&p);
        else if (takes(&p, ".entry"))
            read_function(&p, true);
        else if (strcmp(take(&p)->text, ".func") == 0)
            read_function(&p, false);
    }
    pack_registers(m);

    m->constants = aligned_alloc(_Alignof(lanes), (size_t)(p.constant_count + 1) * sizeof(lanes));
    if (!m->constants) stop("out of memory");
    for (int i = 0; i < p.constant_count; i++)
        for (int lane = 0; lane < WARP_SIZE; lane++) m->constants[i].of[lane] = p.constants[i];
    free(p.constants);
    free_tokens(&p.tokens);
    return m;
}

void free_module(module *m) {
    if (!m) return;
    for (int i = 0; i < m->function_count; i++) {
        free(m->functions[i].arguments.variables);
        free(m->functions[i].results.variables);
    }
    for (int i = 0; i < m->call_count; i++) {
        free(m->calls[i].arguments.variables);
        free(m->calls[i].results.variables);
    }
    for (int i = 0; i < m->variable_counts[SPACE_GLOBAL]; i++) free(m->variables[SPACE_GLOBAL][i].data);
    for (int in = 0; in < SPACES; in++) free(m->variables[in]);
    free(m->code);
    free(m->origins);
    free(m->functions);
    free(m->calls);
    free(m->constants);
    free(m->names);
    free(m);
}
