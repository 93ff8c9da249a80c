// Chip bugs that concern a single instruction.
#include "checker.h"

enum {
    VGPR_BLOCK = 8
};

// The hardware fetches the amount as a pair, and gets it wrong if half of that is not allocated.
static void check_shift_amount(Checker *checker) {
    Operand amount = inst_sources(checker->facts->inst)[0];
    unsigned next = amount.reg + 1 - REG_VGPR0;
    if (amount.kind == OPERAND_VGPR && next % VGPR_BLOCK == 0 &&
        next >= checker->machine->kernel->vgpr_count)
        report_rule(checker, "shift64", SEVERITY_FAULT, (Event){0},
                    "%s is the amount of a 64-bit shift and the kernel's last VGPR: needs another "
                    "register",
                    register_name(checker, amount.reg).text);
}

static void check_release(Checker *checker) {
    Event previous = recall(&checker->state->history, 0);
    if (!previous.facts || previous.facts->opcode != OP_S_NOP)
        report_rule(checker, "release-nop", SEVERITY_FAULT, previous,
                    "the VGPRs are released: needs s_nop just before, has another instruction");
}

void check_quirks(Checker *checker) {
    switch (checker->facts->opcode) {
    case OP_V_LSHLREV_B64:
    case OP_V_LSHRREV_B64:
    case OP_V_ASHRREV_I64:
        if (checker->chips & GFX90A)
            check_shift_amount(checker);
        break;
    case OP_S_INST_PREFETCH:
        if (checker->chips & GFX10_1)
            report_rule(checker, "inst-prefetch", SEVERITY_FAULT, (Event){0},
                        "s_inst_prefetch can hang this chip: needs to be left out");
        break;
    case OP_S_SENDMSG:
        if (releases_vgprs(checker))
            check_release(checker);
        break;
    default: break;
    }
}
