//! LLVM does not see that `sum` is one addition. With the rule in `../cmake/mine.opt`, peep does.

use std::hint::black_box;

#[inline(never)]
fn sum(x: u32, y: u32) -> u32 {
    (x ^ y).wrapping_add((x & y) << 1)
}

fn main() {
    println!("{}", sum(black_box(1), black_box(41)));
}
