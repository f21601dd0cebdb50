//! AMDGPU's byte permutation and cube-map intrinsics.

use rustc_apfloat::Float;

use crate::Op;

/// Each byte of `selectors` picks a byte of `high:low`, a spread sign bit, or a fixed byte.
pub(super) fn permute(high: u128, low: u128, selectors: u128) -> u128 {
    let source = (high << 32 | low).to_le_bytes();
    let bytes = (selectors as u32).to_le_bytes().map(|selector| match usize::from(selector) {
        byte @ 0..8 => source[byte],
        sign @ 8..12 => (source[2 * (sign - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    });
    u32::from_le_bytes(bytes).into()
}

/// One coordinate of a direction on the face of the cube that it points at.
pub(super) fn cube<F: Float>(op: Op, x: F, y: F, z: F) -> F {
    let below_zero = |value: F| value < F::ZERO;
    let negate_if = |condition: bool, value: F| if condition { -value } else { value };
    let (first_face, major, s, t) = if z.abs() >= x.abs() && z.abs() >= y.abs() {
        (4, z, negate_if(below_zero(z), x), -y)
    } else if y.abs() >= x.abs() {
        (2, y, x, negate_if(below_zero(y), z))
    } else {
        (0, x, negate_if(!below_zero(x), z), -y)
    };
    match op {
        Op::CubeId => F::from_u128(first_face + u128::from(below_zero(major))).value,
        Op::CubeMa => (major + major).value,
        Op::CubeSc => s,
        _ => t,
    }
}
