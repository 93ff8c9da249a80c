#include "block_runner.h"

#include "base/map.h"
#include "isa/form.h"
#include "run.h"
#include "semantics/semantics.h"

enum {
    FIRST_SPARE_SGPR = 16
};

static struct {
    CodeObject object;
    Kernel kernel;
    Machine machine;
    Wave wave;
    VectorRegister vgprs[REG_AGPR0 - REG_VGPR0];
    RegisterValue temps[MAX_RUN_TEMPS];
} bench;

void set_up_runner(const Chip *chip, Arena *arena) {
    bench.kernel.chip = *chip;
    bench.machine = (Machine){.arena = arena, .object = &bench.object, .kernel = &bench.kernel};
    bench.wave = (Wave){.machine = &bench.machine,
                        .chip = &bench.kernel.chip,
                        .lane_count = chip->wave_size,
                        .vgprs = bench.vgprs};
    prepare_decoding(&bench.machine);
}

bool runner_knows(Opcode opcode) {
    return bench.machine.semantics[opcode] != NULL;
}

// Which of two NaNs comes out of an addition depends on the order of its sources, and nobody minds.
// So no half, float or double in here is a NaN.
static void fill_register(uint64_t seed, uint32_t *lanes, unsigned count) {
    for (unsigned lane = 0; lane < count; lane++) {
        seed = hash_mix(seed, lane);
        lanes[lane] = (uint32_t)(seed >> 16) & (seed & 1 ? 0xBFFFBFFF : 0xEFFFEFFF);
    }
}

static void start_wave_from(uint64_t seed) {
    Wave *wave = &bench.wave;
    fill_register(seed, wave->sgprs, REG_VGPR0);
    wave->sgprs[REG_NULL] = 0;
    for (unsigned i = 0; i < 8; i++) {
        fill_register(seed + i + 1, bench.vgprs[i], MAX_LANES);
        fill_register(seed - i - 1, bench.vgprs[HALF_REGISTER_LIMIT + i], MAX_LANES);
    }
    wave->scc = seed & 1;
    wave->mode =
        (uint32_t)(seed >> 8) & (MODE_DX10_CLAMP | MODE_IEEE | 0xF << MODE_DENORMALS_SHIFT);
}

static void transfer(Operand physical, RegisterValue value, bool to_wave) {
    for (unsigned i = 0; i < physical.dwords; i++) {
        bool is_vector = operand_is_vector(physical);
        uint32_t *place = is_vector ? vector_dword(&bench.wave, physical, i)
                                    : &bench.wave.sgprs[physical.reg + i];
        memcpy(to_wave ? place : value[i], to_wave ? value[i] : place,
               is_vector ? sizeof(VectorRegister) : sizeof(uint32_t));
    }
}

// Gives each temporary of the instruction a register for as long as it runs.
static void lend_registers(Inst *inst) {
    int tied = inst_tied_source(inst);
    for (uint32_t i = 0; i < inst_operand_count(inst); i++) {
        Operand *operand = &inst->operands[i];
        if (!operand_is_temp(*operand))
            continue;
        CHECK(bench.machine.arena->failure, operand->temp < MAX_RUN_TEMPS);
        unsigned place = tied >= 0 && i == inst->def_count + (unsigned)tied ? 0 : i;
        if (operand->reg == REG_NONE)
            operand->reg = (operand_is_vector(*operand) ? REG_VGPR0 : FIRST_SPARE_SGPR) + 2 * place;
        RegisterValue zero = {{0}};
        transfer(*operand, i < inst->def_count ? zero : bench.temps[operand->temp], true);
    }
}

static void execute(const Inst *original, uint64_t seed) {
    InstBuffer buffer = {.inst = *original};
    Inst *inst = &buffer.inst;
    inst->operands =
        memcpy(buffer.storage, original->operands, inst_operand_count(inst) * sizeof(Operand));
    Operand result = inst->operands[0];
    if (inst->opcode == OP_IMPLICIT_DEF) {
        for (unsigned i = 0; i < 2; i++)
            fill_register(hash_mix(seed, 2 * result.temp + i), bench.temps[result.temp][i],
                          MAX_LANES);
        return;
    }
    lend_registers(inst);
    if (inst->opcode != OP_COPY) {
        const Semantics *row = bench.machine.semantics[inst->opcode];
        row->execute(&bench.wave, inst, row);
    } else if (operand_is_vector(result)) {
        FOR_EACH_LANE (lane, active_lanes(&bench.wave))
            for (unsigned i = 0; i < result.dwords; i++)
                vector_dword(&bench.wave, inst->operands[0], i)[lane] =
                    (uint32_t)(read_lane(&bench.wave, inst->operands[1], lane) >> 32 * i);
    } else {
        write_scalar(&bench.wave, inst->operands[0], read_scalar(&bench.wave, inst->operands[1]));
    }
    for (uint32_t i = 0; i < inst->def_count; i++)
        if (operand_is_temp(inst->operands[i]))
            transfer(inst->operands[i], bench.temps[inst->operands[i].temp], false);
}

void run_block(const Inst *insts, uint32_t count, uint64_t seed, RegisterValue *results) {
    const Inst *end = &insts[count - 1];
    start_wave_from(seed);
    memset(bench.temps, 0, sizeof bench.temps);
    memset(results, 0, end->extra_count * sizeof(RegisterValue));
    for (const Inst *inst = insts; inst < end; inst++)
        execute(inst, seed);
    bench.wave.sgprs[REG_SCC] = bench.wave.scc;
    for (uint32_t i = 0; i < end->extra_count; i++) {
        Operand result = inst_extras(end)[i];
        if (!operand_is_temp(result)) {
            transfer(result, results[i], false);
            continue;
        }
        // A temporary has no particular value in the lanes that are off.
        FOR_EACH_LANE (lane, operand_is_vector(result) ? active_lanes(&bench.wave) : 1)
            for (unsigned dword = 0; dword < result.dwords; dword++)
                results[i][dword][lane] = bench.temps[result.temp][dword][lane];
    }
}
