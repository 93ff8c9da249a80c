// Loops and conditional code for the expansions that need them. The block being written is cut in
// two, and the rest of its instructions go to the second half.
#include "expand/emit.h"
#include "ir/cfg.h"

static Region new_region(Expander *pass) {
    Region region;
    region.first = ir_new_block(pass->function);
    region.after = ir_new_block(pass->function);
    cfg_move_successors(pass->function, pass->folder.builder.block, region.after);
    pass->added_blocks = true;
    return region;
}

static LoopVariable new_phi(Expander *pass, BlockId block, ValueId first) {
    Type type = type_of(pass, first);
    ValueId phi = ir_new_phi(pass->function, block, type);
    value_of(pass, phi)->operands[0] = first;
    return (LoopVariable){phi, type_class(type) == CLASS_PLAIN ? phi : split_phi(pass, phi)};
}

Region open_loop(Expander *pass) {
    Region loop = new_region(pass);
    build_branch(&pass->folder.builder, loop.first);
    // The edge back comes first, or the folder would take a variable for its initial value.
    cfg_add_edge(pass->function, loop.first, loop.first);
    cfg_add_edge(pass->function, loop.first, loop.after);
    pass->folder.builder.block = loop.first;
    return loop;
}

LoopVariable loop_variable(Expander *pass, Region loop, ValueId initial) {
    return new_phi(pass, loop.first, initial);
}

void close_loop(Expander *pass, Region loop, ValueId repeat) {
    CHECK(ir_failure(pass->function), pass->folder.builder.block == loop.first);
    ValueId branch = build_unary(&pass->folder.builder, IR_COND_BR, TYPE_VOID, repeat);
    value_of(pass, branch)->flags = FLAG_NO_UNROLL;
    pass->folder.builder.block = loop.after;
}

void set_next_value(Expander *pass, LoopVariable variable, ValueId next) {
    value_of(pass, variable.phi)->operands[1] = next;
}

Region open_guard(Expander *pass, ValueId condition) {
    Region guard = new_region(pass);
    build_conditional_branch(&pass->folder.builder, condition, guard.first, guard.after);
    pass->folder.builder.block = guard.first;
    return guard;
}

void close_guard(Expander *pass, Region guard) {
    build_branch(&pass->folder.builder, guard.after);
    pass->folder.builder.block = guard.after;
}

ValueId guarded_value(Expander *pass, ValueId if_skipped, ValueId if_run) {
    LoopVariable joined = new_phi(pass, pass->folder.builder.block, if_skipped);
    set_next_value(pass, joined, if_run);
    return joined.value;
}
