// Arithmetic that frees more registers than it takes goes as early as it can still do that: right
// after its sources are made, and after the other readers of those that it frees. LLVM sinks a
// reduction to where its total is needed, and all of its terms would be live until then.
#include "schedule/steps.h"

enum {
    MIN_DISTANCE = 32 // Shorter moves gain little, and would undo the front end's order.
};

// An instruction that moves is listed behind the one that it follows, which is one that stays.
typedef struct {
    uint32_t anchor;    // The instruction itself, if it stays.
    uint32_t last_read; // The anchor of the last reader of its result so far.
    uint32_t next;      // In the list. These two are indices plus one.
    uint32_t last;      // Of an anchor's list.
} Place;

static bool frees_registers(const Node *node, const Inst *inst, uint32_t index) {
    return node->mobility == MOVES_FREELY && node->group_start == index &&
           node->group_end == index + 1 && opcode_is_valu(inst->opcode) && inst->def_count == 1 &&
           inst_defs(inst)[0].dwords == 1 && operand_is_vector(inst_defs(inst)[0]) &&
           !is_power_of_two(node->last_uses) && node->last_uses;
}

static uint32_t earliest_anchor(const BlockAnalyser *analyser, const BlockOrder *order,
                                uint32_t index, const Place *places) {
    const Inst *inst = &order->insts[index];
    uint32_t anchor = 0;
    for (uint32_t i = 0; i < inst->source_count; i++) {
        Operand source = inst_sources(inst)[i];
        uint32_t origin = origin_of(analyser, order, source);
        bool is_freed = order->nodes[index].last_uses >> i & 1;
        if (origin != NOT_FOUND)
            anchor = MAX(anchor, is_freed ? places[origin].last_read : places[origin].anchor);
        else if (is_freed || (operand_is_register(source) && !operand_is_temp(source)))
            return NOT_FOUND;
    }
    return anchor;
}

static void list_behind(Place *places, uint32_t anchor, uint32_t index) {
    uint32_t last = places[anchor].last;
    places[last ? last - 1 : anchor].next = places[anchor].last = index + 1;
}

bool retire_values_early(const BlockAnalyser *analyser, const BlockOrder *order,
                         uint32_t *sequence) {
    const Node *nodes = order->nodes;
    Place *places = NEW_ARRAY(analyser->function->scratch, Place, order->count);
    uint32_t barrier = 0;
    bool moved = false;
    for (uint32_t index = 0; index < order->count; index++) {
        const Inst *inst = &order->insts[index];
        uint32_t anchor = frees_registers(&nodes[index], inst, index)
                              ? earliest_anchor(analyser, order, index, places)
                              : NOT_FOUND;
        if (anchor != NOT_FOUND)
            anchor = nodes[nodes[MAX(anchor, barrier)].group_start].group_end - 1;
        if (anchor == NOT_FOUND || anchor + MIN_DISTANCE > index)
            anchor = index;
        else
            list_behind(places, anchor, index);
        moved |= anchor != index;
        places[index].anchor = places[index].last_read = anchor;
        if (stops_arithmetic(&nodes[index], inst))
            barrier = index;
        for (uint32_t i = 0; i < inst->source_count && !inst_is_phi(inst); i++) {
            uint32_t origin = origin_of(analyser, order, inst_sources(inst)[i]);
            if (origin < index)
                places[origin].last_read = MAX(places[origin].last_read, anchor);
        }
    }
    for (uint32_t index = 0; moved && index < order->count; index++)
        for (uint32_t at = index + 1; places[index].anchor == index && at; at = places[at - 1].next)
            *sequence++ = at - 1;
    return moved;
}
