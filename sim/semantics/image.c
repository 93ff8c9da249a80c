// Image instructions that have no sampler. As with buffers, a load outside the image gives zero,
// and a store there is dropped.
#include "image.h"

enum {
    HAS_LEVEL = 1 << 8
};

Texel load_texel(const Wave *wave, uint64_t lane, TexelFormat format, Location location) {
    if (!location.space)
        return swizzle_texel(format, (Texel){{0}});
    uint8_t bytes[MAX_TEXEL_BYTES];
    load_memory(wave, lane, location, bytes, texel_bytes(format));
    return decode_texel(format, bytes);
}

void store_texel(const Wave *wave, uint64_t lane, TexelFormat format, Location location,
                 Texel texel) {
    uint8_t bytes[MAX_TEXEL_BYTES];
    encode_texel(format, texel, bytes);
    if (location.space)
        store_memory(wave, lane, location, bytes, texel_bytes(format));
}

static bool packs_halves(const TexelRegisters *registers) {
    return registers->has_halves && !chip_has(registers->wave->chip, FEATURE_UNPACKED_D16);
}

// All memory is resident here, so the status of tfe and lwe stays as the program has set it.
void write_texel_result(const TexelRegisters *registers, uint64_t lane, Texel texel) {
    Operand result = inst_defs(registers->inst)[0];
    unsigned count = 0;
    for (unsigned mask = registers->mask; mask; mask &= mask - 1, count++) {
        uint32_t bits = texel.components[trailing_zeros(mask)];
        if (registers->has_halves && format_is_integer(registers->format))
            bits &= UINT16_MAX;
        else if (registers->has_halves)
            bits = (uint32_t)narrow_float(F16, widen_float(F32, bits), ROUND_NEAREST_EVEN);
        if (packs_halves(registers) && count % 2)
            vector_dword(registers->wave, result, count / 2)[lane] |= bits << 16;
        else
            vector_dword(registers->wave, result, count >> packs_halves(registers))[lane] = bits;
    }
}

static uint32_t widen_component(TexelFormat format, uint16_t half) {
    if (format_is_integer(format))
        return (uint32_t)extend_integer(format.kind == CHANNEL_SINT ? I16 : U16, half);
    return (uint32_t)narrow_float(F32, widen_float(F16, half), ROUND_NEAREST_EVEN);
}

// The components that are left out are zero, but from gfx12 on they repeat the first.
Texel read_texel_data(const TexelRegisters *registers, uint64_t lane, Operand data) {
    Texel texel = {{0}};
    unsigned count = 0;
    for (unsigned mask = registers->mask; mask; mask &= mask - 1, count++) {
        uint32_t bits = vector_dword(registers->wave, data, count >> packs_halves(registers))[lane];
        if (packs_halves(registers) && count % 2)
            bits >>= 16;
        if (registers->has_halves)
            bits = widen_component(registers->format, (uint16_t)bits);
        if (count == 0 && registers->wave->chip->family >= FAMILY_GFX12)
            texel = (Texel){{bits, bits, bits, bits}};
        texel.components[trailing_zeros(mask)] = bits;
    }
    return texel;
}

void require_known_format(const Wave *wave, TexelFormat format) {
    if (texel_bytes(format) == 0)
        wave_fault(wave, NO_LANE,
                   "data format %u with number format %u is invalid or not simulated",
                   format.layout, format.kind);
}

Image image_of(const Wave *wave, const Inst *inst) {
    Image image = decode_image(wave->chip, &wave->sgprs[inst_sources(inst)[IMAGE_RESOURCE].reg]);
    if (image.type < IMAGE_1D)
        wave_fault(wave, NO_LANE, "the resource is not the descriptor of an image");
    if (image.type > IMAGE_2D_ARRAY || image.type == IMAGE_CUBE || image.is_tiled_or_has_levels ||
        (inst->memory.flags & MEMORY_R128))
        wave_fault(wave, NO_LANE,
                   "cubes, multisampling, tiling, levels and r128 are not simulated");
    require_known_format(wave, image.format);
    if (wave->chip->family >= FAMILY_GFX10
            ? inst->memory.format != image.type - IMAGE_1D
            : ((inst->memory.flags & MEMORY_DA) != 0) != image_is_layered(&image))
        wave_fault(wave, NO_LANE, "the instruction is for another type of image than it is given");
    if (inst->memory.dmask == 0)
        wave_fault(wave, NO_LANE, "a dmask of 0 is not simulated");
    return image;
}

Location locate_texel(const Image *image, const int64_t place[AXES]) {
    uint64_t index = 0;
    for (unsigned axis = AXES; axis-- > 0;) {
        if (place[axis] < 0 || place[axis] >= image->size[axis])
            return (Location){0};
        index = index * image->size[axis] + (uint64_t)place[axis];
    }
    return (Location){SPACE_GLOBAL, image->address + index * texel_bytes(image->format)};
}

// Before gfx10 the encoding does not say how long the address is: the descriptor decides.
static uint32_t address_register(const AddressReader *reader, unsigned index) {
    const Inst *inst = reader->inst;
    const Operand *part = &inst_sources(inst)[IMAGE_ADDRESS];
    for (; part < &inst_sources(inst)[inst->source_count - 1] && index >= part->dwords; part++)
        index -= part->dwords;
    if (part->reg - REG_VGPR0 + index >= reader->wave->machine->kernel->vgpr_count)
        wave_fault(reader->wave, NO_LANE, "the image address runs past the kernel's VGPRs");
    return vector_dword(reader->wave, *part, index)[reader->lane];
}

uint32_t next_address_register(AddressReader *reader) {
    unsigned index = (reader->next_half + 1) / 2;
    reader->next_half = 2 * index + 2;
    return address_register(reader, index);
}

uint32_t next_address_value(AddressReader *reader, bool is_half) {
    if (!is_half)
        return next_address_register(reader);
    unsigned half = reader->next_half++;
    return address_register(reader, half / 2) >> 16 * (half % 2) & UINT16_MAX;
}

static Location locate_lane(const Wave *wave, const Inst *inst, const Semantics *row,
                            const Image *image, uint64_t lane) {
    AddressReader reader = {wave, inst, lane, 0};
    bool is_half = inst->memory.flags & MEMORY_A16;
    int64_t place[AXES] = {0};
    for (unsigned axis = 0; axis < image_axes(image); axis++)
        place[axis] = next_address_value(&reader, is_half);
    if (image_is_layered(image))
        place[AXES - 1] = next_address_value(&reader, is_half);
    if ((row->flags & HAS_LEVEL) && next_address_value(&reader, is_half) != 0)
        return (Location){0};
    return locate_texel(image, place);
}

static TexelRegisters registers_for(Wave *wave, const Inst *inst, TexelFormat format) {
    return (TexelRegisters){wave, inst, format, inst->memory.dmask,
                            inst->memory.flags & MEMORY_D16};
}

static void transfer(Wave *wave, const Inst *inst, const Semantics *row) {
    if (!active_lanes(wave))
        return;
    Image image = image_of(wave, inst);
    TexelRegisters registers = registers_for(wave, inst, image.format);
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        Location location = locate_lane(wave, inst, row, &image, lane);
        if (row->flags & LOAD)
            write_texel_result(&registers, lane, load_texel(wave, lane, image.format, location));
        else
            store_texel(wave, lane, image.format, location,
                        read_texel_data(&registers, lane, inst_sources(inst)[IMAGE_DATA]));
    }
}

typedef struct {
    Access access;
    Image image;
} ImageAtomic;

static Location locate_for_atomic(const Access *access, uint64_t lane, unsigned offset) {
    (void)offset; // An atomic is one piece.
    const Image *image = &((const ImageAtomic *)access)->image;
    return locate_lane(access->wave, access->inst, access->row, image, lane);
}

// The rows are for 32 bits, and dmask may double that.
static void update(Wave *wave, const Inst *inst, const Semantics *row) {
    if (!active_lanes(wave))
        return;
    Semantics sized = *row;
    Operand data = inst_sources(inst)[IMAGE_DATA];
    if (data.dwords == (row->variant == ATOMIC_COMPARE_SWAP ? 4 : 2)) {
        if (type_bits(row->result) != 32)
            wave_fault(wave, NO_LANE, "packed atomics of 64 bits are not simulated");
        sized.size = sizeof(uint64_t);
        static const uint8_t doubled[] = {[U32] = U64, [I32] = I64, [F32] = F64};
        sized.result = doubled[row->result];
    }
    ImageAtomic atomic = {
        {wave, inst, &sized, data, .piece_size = sized.size, .locate = locate_for_atomic},
        image_of(wave, inst)};
    if (texel_bytes(atomic.image.format) != sized.size)
        wave_fault(wave, NO_LANE, "an atomic of %u bytes needs texels of that size", sized.size);
    access_memory(&atomic.access);
}

// The width, the height, the depth and the number of levels. Layers follow the last axis.
static void report_size(Wave *wave, const Inst *inst, const Semantics *row) {
    (void)row;
    if (!active_lanes(wave))
        return;
    Image image = image_of(wave, inst);
    Texel size = {{image.size[0], image.size[1], image.size[2], 1}};
    if (image.type == IMAGE_1D_ARRAY)
        size = (Texel){{image.size[0], image.size[2], 1, 1}};
    TexelRegisters registers = registers_for(wave, inst, image.format);
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        AddressReader reader = {wave, inst, lane, 0};
        if (next_address_value(&reader, inst->memory.flags & MEMORY_A16) != 0)
            wave_fault(wave, lane, "the image has no such level");
        write_texel_result(&registers, lane, size);
    }
}

#define UPDATE(name, operation, type) ATOMIC_ROW(IMAGE_ATOMIC_##name, update, operation, type, 4)

static const Semantics rows[] = {
    ROW(IMAGE_LOAD, transfer, .flags = LOAD),
    ROW(IMAGE_LOAD_MIP, transfer, .flags = LOAD | HAS_LEVEL),
    ROW(IMAGE_STORE, transfer, .flags = STORE),
    ROW(IMAGE_STORE_MIP, transfer, .flags = STORE | HAS_LEVEL),
    PLAIN(IMAGE_GET_RESINFO, report_size),
    UPDATE(SWAP, ATOMIC_SWAP, U32),
    UPDATE(CMPSWAP, ATOMIC_COMPARE_SWAP, U32),
    UPDATE(ADD, ATOMIC_ADD, U32),
    UPDATE(SUB, ATOMIC_SUBTRACT, U32),
    UPDATE(RSUB, ATOMIC_SUBTRACT_FROM, U32),
    UPDATE(SMIN, ATOMIC_MIN, I32),
    UPDATE(UMIN, ATOMIC_MIN, U32),
    UPDATE(SMAX, ATOMIC_MAX, I32),
    UPDATE(UMAX, ATOMIC_MAX, U32),
    UPDATE(AND, ATOMIC_AND, U32),
    UPDATE(OR, ATOMIC_OR, U32),
    UPDATE(XOR, ATOMIC_XOR, U32),
    UPDATE(INC, ATOMIC_INCREMENT, U32),
    UPDATE(DEC, ATOMIC_DECREMENT, U32),
    UPDATE(FCMPSWAP, ATOMIC_COMPARE_SWAP, F32),
    UPDATE(FMIN, ATOMIC_MIN, F32),
    UPDATE(FMAX, ATOMIC_MAX, F32),
    UPDATE(ADD_FLT, ATOMIC_ADD, F32),
    UPDATE(MIN_FLT, ATOMIC_MIN, F32),
    UPDATE(MAX_FLT, ATOMIC_MAX, F32),
    UPDATE(PK_ADD_F16, ATOMIC_ADD, F16),
    UPDATE(PK_ADD_BF16, ATOMIC_ADD, BF16),
};

const SemanticsTable image_semantics = {rows, COUNT_OF(rows)};
