// Puts the groups of one block into a new sequence, for the steps of the scheduler.
#ifndef WAVELC_SCHEDULE_PLACER_H
#define WAVELC_SCHEDULE_PLACER_H

#include "schedule/dependences.h"

enum {
    NOT_PLACED = 0
};

typedef struct {
    Arena *scratch;
    const BlockAnalyser *analyser;
    const BlockOrder *order;
    const Inst *insts;
    const Node *nodes;
    uint32_t *placed; // For each group: NOT_PLACED, or the number of the batch that placed it.
    uint32_t *sequence;
    uint32_t placed_count;
    IndexList stack; // Of groups that wait for their sources to be placed.
} Placer;

// `sequence` has room for every node.
static inline Placer new_placer(const BlockAnalyser *analyser, const BlockOrder *order,
                                uint32_t *sequence) {
    Arena *scratch = analyser->function->scratch;
    return (Placer){.scratch = scratch,
                    .analyser = analyser,
                    .order = order,
                    .insts = order->insts,
                    .nodes = order->nodes,
                    .placed = NEW_ARRAY(scratch, uint32_t, order->count),
                    .sequence = sequence};
}

static inline void place_group(Placer *placer, uint32_t group, uint32_t batch) {
    placer->placed[group] = batch;
    for (uint32_t i = group, end = placer->nodes[group].group_end; i < end; i++)
        placer->sequence[placer->placed_count++] = i;
}

// The group in this block that defines a source, or NOT_FOUND.
static inline uint32_t group_of_source(const Placer *placer, Operand source) {
    uint32_t origin = origin_of(placer->analyser, placer->order, source);
    return origin == NOT_FOUND ? NOT_FOUND : placer->nodes[origin].group_start;
}

// The same for a read. It is above every group if the source is from outside the block.
static inline uint32_t group_of_read(const Placer *placer, const Read *read) {
    return placer->nodes[read->origin].group_start;
}

// It loads one half of a register, and keeps the other.
static inline bool completes_register(const Inst *inst) {
    return opcode_is(inst->opcode, OPCODE_LOADS) && opcode_is(inst->opcode, OPCODE_TIED) &&
           operand_reads_temp(inst_sources(inst)[inst->source_count - 1]);
}

#endif
