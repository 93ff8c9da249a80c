#include "ir/legal.h"

enum {
    MAX_VECTOR_ACCESS_BYTES = 16,
    MAX_SCALAR_ACCESS_BYTES = 64,
};

static bool lds_may_be_misaligned(const Chip *chip) {
    return chip_has(chip, FEATURE_UNALIGNED_LDS_ACCESS) &&
           (chip->cu_mode || !chip_has(chip, FEATURE_BUG_LDS_MISALIGNED_IN_WGP_MODE));
}

static bool local_access_is_legal(const Chip *chip, uint32_t bytes, uint32_t alignment) {
    if (bytes <= 4)
        return alignment >= bytes || lds_may_be_misaligned(chip);
    // The two-address forms move two dwords or two pairs. gfx6 gets their second offset wrong
    // for some addresses, and has no wider access.
    if (chip_has(chip, FEATURE_BUG_DS_NEGATIVE_BASE))
        return bytes == 8 && alignment >= 8;
    switch (bytes) {
    case 8: return alignment >= 4;
    case 12: return alignment >= 16;
    case 16: return alignment >= 8;
    default: return false;
    }
}

static bool private_access_is_legal(const Chip *chip, uint32_t bytes, uint32_t alignment) {
    // Scratch that is reached through a buffer is interleaved by dword.
    uint32_t most = chip_has(chip, FEATURE_ARCHITECTED_FLAT_SCRATCH) ? MAX_VECTOR_ACCESS_BYTES : 4;
    return bytes <= most &&
           (alignment >= MIN(bytes, 4) || chip_has(chip, FEATURE_UNALIGNED_SCRATCH_ACCESS));
}

static bool flat_access_is_legal(const Chip *chip, uint32_t bytes, uint32_t alignment) {
    if (bytes > MAX_VECTOR_ACCESS_BYTES)
        return false;
    // It may reach LDS or scratch, and must suit them too.
    if (chip_has(chip, FEATURE_BUG_LDS_MISALIGNED_IN_WGP_MODE) && !chip->cu_mode)
        return alignment >= bytes;
    return alignment >= MIN(bytes, 4) || chip_has(chip, FEATURE_UNALIGNED_SCRATCH_ACCESS);
}

bool access_is_legal(const Chip *chip, unsigned space, uint32_t bytes, uint32_t alignment) {
    if (bytes == 0 || (bytes > 2 && bytes % 4 != 0))
        return false;
    switch (space) {
    case SPACE_LOCAL:
    case SPACE_REGION: return local_access_is_legal(chip, bytes, alignment);
    case SPACE_PRIVATE: return private_access_is_legal(chip, bytes, alignment);
    case SPACE_FLAT: return flat_access_is_legal(chip, bytes, alignment);
    default:
        if (alignment >= MIN(bytes, 4))
            return bytes <= MAX_SCALAR_ACCESS_BYTES;
        return bytes <= MAX_VECTOR_ACCESS_BYTES && chip_has(chip, FEATURE_UNALIGNED_GLOBAL_ACCESS);
    }
}
