//! LLVM does not see that `parity` is always 0. With the rule in `../cmake/mine.opt`, peep does.

#[inline(never)]
fn parity(x: usize) -> usize {
    x.wrapping_mul(x.wrapping_add(1)) & 1
}

fn main() {
    println!("{}", parity(std::env::args().count()));
}
