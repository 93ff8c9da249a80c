// Buffer instructions. Outside a resource's range a load gives zero and a store is dropped,
// as kernels intend; inside it, the bytes must belong to an allocation like any others.
#include "image.h"

enum {
    ADDRESS_BITS = 48
};

enum {
    CHECK_INDEX_AND_OFFSET,
    CHECK_INDEX,
    CHECK_EMPTY,
    CHECK_RAW,
};

typedef struct {
    Access access;
    BufferResource resource;
    uint32_t scalar_offset;
} BufferAccess;

static unsigned swizzle_element_size(const Chip *chip, uint64_t low, uint64_t high) {
    if (chip->family >= FAMILY_GFX11)
        return bit_field(low, 62, 2) ? 2U << bit_field(low, 62, 2) : 0;
    if (!bit_field(low, 63, 1))
        return 0;
    return chip->family < FAMILY_GFX9 ? 2U << bit_field(high, 51, 2) : 4;
}

BufferResource read_buffer_resource(const Wave *wave, Operand operand) {
    uint64_t low = sgpr_pair(wave, operand.reg), high = sgpr_pair(wave, operand.reg + 2);
    return (BufferResource){.base = low & low_bits(ADDRESS_BITS),
                            .stride = bit_field(low, 48, 14),
                            .records = (uint32_t)high,
                            .element_size = swizzle_element_size(wave->chip, low, high),
                            .index_stride = 8U << bit_field(high, 53, 2),
                            .adds_lane = bit_field(high, 55, 1),
                            .range_check = bit_field(high, 60, 2)};
}

static bool is_in_range(const BufferAccess *buffer, uint64_t index, uint64_t end) {
    const BufferResource *resource = &buffer->resource;
    bool has_index = buffer->access.inst->memory.flags & MEMORY_IDXEN;
    Family family = buffer->access.wave->chip->family;
    if (family < FAMILY_GFX10) {
        if (resource->adds_lane && !has_index)
            return true;
        if (family == FAMILY_GFX8 && !resource->element_size) // It counts bytes with any stride.
            return index * resource->stride + end <= resource->records;
        return (has_index && resource->stride ? index + 1 : end) <= resource->records;
    }
    bool is_in_record = index < resource->records && end <= resource->stride;
    switch (resource->range_check) {
    case CHECK_INDEX_AND_OFFSET: return is_in_record;
    case CHECK_INDEX: return index < resource->records;
    case CHECK_EMPTY: return resource->records != 0;
    default:
        return resource->element_size && resource->stride
                   ? is_in_record
                   : end + buffer->scalar_offset <= resource->records;
    }
}

// The scalar parts of a scratch address count bytes of the whole wave, and the rest of one lane.
static Location locate_in_scratch(const BufferAccess *buffer, uint64_t lane, uint32_t vector,
                                  uint32_t immediate) {
    const Wave *wave = buffer->access.wave;
    const BufferResource *resource = &buffer->resource;
    uint64_t frame = resource->base + buffer->scalar_offset - SCRATCH_ADDRESS;
    frame -= wave_scratch_offset(wave);
    if (!resource->adds_lane || resource->element_size != sizeof(uint32_t) ||
        resource->index_stride != wave->lane_count || (int64_t)frame < 0 ||
        frame % (wave->lane_count * sizeof(uint32_t)) != 0)
        wave_fault(wave, lane, "the resource and soffset do not point at this wave's scratch");
    if (buffer->access.row->size > sizeof(uint32_t))
        wave_fault(wave, lane, "scratch is interleaved by dword, so a buffer access takes 4 bytes");
    if (vector > INT32_MAX && wave->chip->family < FAMILY_GFX9)
        wave_fault(wave, lane, "a negative scratch offset in a VGPR fails the range check");
    return (Location){SPACE_SCRATCH, frame / wave->lane_count + (uint32_t)(vector + immediate)};
}

static uint64_t record_offset(const BufferResource *resource, uint64_t index, uint64_t offset) {
    uint64_t element = resource->element_size, group = resource->index_stride;
    if (!element)
        return index * resource->stride + offset;
    return (index / group * resource->stride + offset / element * element) * group +
           index % group * element + offset % element;
}

static Location locate(const Access *access, uint64_t lane, unsigned piece) {
    const BufferAccess *buffer = (const BufferAccess *)access;
    const BufferResource *resource = &buffer->resource;
    unsigned flags = access->inst->memory.flags;
    uint64_t vector = read_lane(access->wave, inst_sources(access->inst)[BUFFER_VADDR], lane);
    uint32_t immediate = (uint32_t)access->inst->memory.offset + piece;
    uint64_t start = resource->base + buffer->scalar_offset;
    if (flags & MEMORY_ADDR64)
        return (Location){SPACE_GLOBAL, (start + vector + immediate) & low_bits(ADDRESS_BITS)};

    uint64_t index =
        (flags & MEMORY_IDXEN ? (uint32_t)vector : 0) + (resource->adds_lane ? lane : 0);
    uint32_t varying =
        flags & MEMORY_OFFEN ? (uint32_t)(vector >> (flags & MEMORY_IDXEN ? 32 : 0)) : 0;
    if (resource->base >> REGION_BITS == SCRATCH_ADDRESS >> REGION_BITS)
        return locate_in_scratch(buffer, lane, varying, immediate);
    uint64_t offset = (uint32_t)(varying + immediate);
    if (!is_in_range(buffer, index, offset + access->piece_size))
        return (Location){0};
    return (Location){SPACE_GLOBAL, start + record_offset(resource, index, offset)};
}

static BufferAccess describe_access(Wave *wave, const Inst *inst, const Semantics *row) {
    const Operand *sources = inst_sources(inst);
    // The range is checked for each dword, except for an atomic.
    bool is_whole = (row->flags & ATOMIC) || (inst->memory.flags & MEMORY_ADDR64);
    BufferAccess buffer = {
        .access = {.wave = wave,
                   .inst = inst,
                   .row = row,
                   .piece_size = is_whole ? row->size : MIN(row->size, sizeof(uint32_t)),
                   .locate = locate},
        .resource = read_buffer_resource(wave, sources[BUFFER_RESOURCE]),
        .scalar_offset = (uint32_t)read_scalar(wave, sources[BUFFER_SOFFSET])};
    if (inst->source_count > BUFFER_DATA)
        buffer.access.data = sources[BUFFER_DATA];
    return buffer;
}

static void execute(Wave *wave, const Inst *inst, const Semantics *row) {
    BufferAccess buffer = describe_access(wave, inst, row);
    access_memory(&buffer.access);
}

static TexelFormat format_of(const Wave *wave, const Inst *inst) {
    unsigned number = inst->memory.format;
    if (opcode_format(inst->opcode) != FORMAT_MTBUF)
        return buffer_format(wave->chip, wave->sgprs[inst_sources(inst)[BUFFER_RESOURCE].reg + 3]);
    if (wave->chip->family >= FAMILY_GFX10)
        return unified_format(wave->chip, number, SWIZZLE(X, Y, Z, W));
    return (TexelFormat){(TexelLayout)bit_field(number, 0, 4), (ChannelKind)bit_field(number, 4, 3),
                         SWIZZLE(X, Y, Z, W)};
}

// The range is checked for a texel as a whole. The row's size counts its components.
static void convert(Wave *wave, const Inst *inst, const Semantics *row) {
    if (!active_lanes(wave))
        return;
    TexelFormat format = format_of(wave, inst);
    require_known_format(wave, format);
    BufferAccess buffer = describe_access(wave, inst, row);
    buffer.access.piece_size = texel_bytes(format);
    TexelRegisters registers = {wave, inst, format, (unsigned)low_bits(row->size),
                                row->flags & HALF_COMPONENTS};
    FOR_EACH_LANE (lane, active_lanes(wave)) {
        Location location = locate(&buffer.access, lane, 0);
        if (row->flags & LOAD)
            write_texel_result(&registers, lane, load_texel(wave, lane, format, location));
        else
            store_texel(wave, lane, format, location,
                        read_texel_data(&registers, lane, buffer.access.data));
    }
}

// clang-format off
#define COMPONENT_COUNTS(name, flags) \
    TRANSFER(name##_X, convert, flags, U32, 1), TRANSFER(name##_XY, convert, flags, U32, 2), \
    TRANSFER(name##_XYZ, convert, flags, U32, 3), TRANSFER(name##_XYZW, convert, flags, U32, 4)
#define CONVERSIONS(name, flags) \
    COMPONENT_COUNTS(name##_FORMAT, flags), \
    COMPONENT_COUNTS(name##_FORMAT_D16, (flags) | HALF_COMPONENTS)
// clang-format on

static const Semantics rows[] = {
    LOADS_AND_STORES(BUFFER, execute),
    CONVERSIONS(BUFFER_LOAD, LOAD),
    CONVERSIONS(BUFFER_STORE, STORE),
    CONVERSIONS(TBUFFER_LOAD, LOAD),
    CONVERSIONS(TBUFFER_STORE, STORE),
    VECTOR_ATOMICS(BUFFER, execute),
    ATOMIC_ROW(BUFFER_ATOMIC_CSUB, execute, ATOMIC_SUBTRACT_OR_ZERO, U32, 4),
    NO_EFFECT(BUFFER_GL0_INV),
    NO_EFFECT(BUFFER_GL1_INV),
    NO_EFFECT(BUFFER_INV),
    NO_EFFECT(BUFFER_INVL2),
    NO_EFFECT(BUFFER_WBINVL1),
    NO_EFFECT(BUFFER_WBINVL1_SC),
    NO_EFFECT(BUFFER_WBINVL1_VOL),
    NO_EFFECT(BUFFER_WBL2),
};

const SemanticsTable buffer_semantics = {rows, COUNT_OF(rows)};
