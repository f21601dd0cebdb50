//! The folds that are written in Rust, on random functions.

use probe::{Generator, Hunt, Optimiser};

#[test]
fn folds_keep_the_meaning() {
    let generator = Generator::new([]);
    let tally =
        Hunt { generator: &generator, optimiser: Optimiser::new(&()), inputs: 16 }.run(0..2000);
    for (seed, fault) in tally.faults.iter().take(8) {
        println!("{seed}: {fault}\n{}", generator.function(*seed));
    }
    assert!(tally.faults.is_empty());
}
