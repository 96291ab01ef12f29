//! Dealing bits to the lanes that want one.

use fearless_simd::Simd;

/// Deals the bits of `source` from number `*at` on, in order, to the set lanes of `lanes`.
#[inline(always)]
pub(super) fn deal<S: Simd>(simd: S, source: &[u64], at: &mut usize, lanes: u64) -> u64 {
    let (pair, shift) = (&source[*at / 64..*at / 64 + 2], *at % 64);
    *at += lanes.count_ones() as usize;
    deposit(simd, pair[0] >> shift | pair[1] << 1 << (63 - shift), lanes)
}

/// Deals the low bits of `bits`, in order, to the set bits of `lanes`. It is one instruction on
/// x86 from AVX2 on, when inlined into `fearless_simd`'s dispatch.
#[inline(always)]
pub fn deposit<S: Simd>(_simd: S, bits: u64, lanes: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _simd.level().as_avx2() {
        return pdep(avx2, bits, lanes);
    }
    by_table(bits, lanes)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn pdep(_avx2: Avx2, bits: u64, lanes: u64) -> u64 {
        std::arch::x86_64::_pdep_u64(bits, lanes)
    }
);

/// The same bits as x86's `pdep`, a byte of lanes at a time.
#[inline(always)]
fn by_table(mut bits: u64, lanes: u64) -> u64 {
    u64::from_le_bytes(lanes.to_le_bytes().map(|lanes| {
        let (count, dealt) = &TABLE[usize::from(lanes)];
        // Masking keeps the lookups to the 3⁸ entries that differ, which stay in cache.
        let byte = dealt[bits as usize & ((1 << count) - 1) & 255];
        bits >>= count;
        byte
    }))
}

/// For each byte of lanes: how many are set, and each byte of bits dealt to them.
static TABLE: [(u8, [u8; 256]); 256] = {
    let mut table = [(0, [0; 256]); 256];
    let mut lanes: usize = 1;
    while lanes < 256 {
        let (lowest, rest) = (1 << lanes.trailing_zeros(), lanes & (lanes - 1));
        table[lanes].0 = table[rest].0 + 1;
        let mut bits = 0;
        while bits < 256 {
            table[lanes].1[bits] = ((bits as u8 & 1) * lowest) | table[rest].1[bits / 2];
            bits += 1;
        }
        lanes += 1;
    }
    table
};
