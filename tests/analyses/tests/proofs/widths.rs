//! The widths at which the functions are proved.

use crate::store;

const WIDTHS: [u32; 12] = [1, 2, 3, 4, 5, 6, 7, 8, 16, 32, 64, 128];

/// The usual ones, unless `PEEP_WIDTHS` lists others.
pub fn widths() -> Vec<u32> {
    let parse = |it: &str| it.parse().ok().filter(|it| (1..=128).contains(it));
    let Ok(listed) = std::env::var("PEEP_WIDTHS") else { return WIDTHS.into() };
    listed.split(',').map(|it| parse(it).expect("PEEP_WIDTHS lists widths, as in 9,24")).collect()
}

/// Runs a proof at each width, in each size of word that holds it.
pub fn at_each(narrow: fn(u32), wide: fn(u32)) {
    for width in widths() {
        store::clear();
        if width <= 64 {
            narrow(width);
        }
        wide(width);
    }
}

/// A test for each of these functions, of a word's size and a width.
macro_rules! proofs {
    ($($name:ident),* $(,)?) => {
        mod at_each_width {$(
            #[test]
            fn $name() {
                $crate::widths::at_each(super::$name::<64>, super::$name::<128>);
            }
        )*}
    };
}

pub(crate) use proofs;
