//! The bits of terms, as diagrams. Bit 0 comes first.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::bdd::{Bdd, Bit};
use crate::term::{Kind, Term};

pub struct Circuit<'a, 't> {
    pub bdd: &'a mut Bdd,
    /// The terms that stand for any value, and the levels of their bits.
    pub levels: FxHashMap<Term<'t>, Vec<u32>>,
    pub built: FxHashMap<Term<'t>, Rc<[Bit]>>,
}

fn extended(bits: &[Bit], width: usize, signed: bool) -> Vec<Bit> {
    let mut bits = bits.to_vec();
    bits.resize(width, if signed { bits[bits.len() - 1] } else { Bit::FALSE });
    bits
}

fn inverted(bits: &[Bit]) -> Vec<Bit> {
    bits.iter().map(|&bit| !bit).collect()
}

impl<'t> Circuit<'_, 't> {
    pub fn bits(&mut self, term: Term<'t>) -> Rc<[Bit]> {
        if let Some(bits) = self.built.get(&term) {
            return bits.clone();
        }
        let bits: Rc<[Bit]> = match (term.value(), self.levels.get(&term)) {
            (Some(value), _) => {
                (0..term.width()).map(|bit| Bit::of(value >> bit & 1 != 0)).collect()
            }
            (_, Some(levels)) => levels.iter().map(|&level| self.bdd.var(level)).collect(),
            _ => self.operation(term).into(),
        };
        self.built.insert(term, bits.clone());
        bits
    }

    fn operation(&mut self, term: Term<'t>) -> Vec<Bit> {
        let (kind, width) = (term.kind(), term.width() as usize);
        let a = self.bits(term.arg(0));
        match (kind, &a[..]) {
            (Kind::And, [Bit::FALSE]) | (Kind::Or, [Bit::TRUE]) => return a.to_vec(),
            (Kind::Not, _) => return inverted(&a),
            (Kind::Extract(low), _) => return a[low as usize..][..width].to_vec(),
            (Kind::SignExtend, _) => return extended(&a, width, true),
            _ => {}
        }
        let (b, from) = (self.bits(term.arg(1)), a.len());
        let mut gate = |gate: fn(&mut Bdd, Bit, Bit) -> Bit| {
            a.iter().zip(&*b).map(|(&a, &b)| gate(self.bdd, a, b)).collect()
        };
        match kind {
            Kind::And => gate(Bdd::and),
            Kind::Or => gate(Bdd::or),
            Kind::Xor => gate(Bdd::xor),
            Kind::Ite => {
                let c = self.bits(term.arg(2));
                self.bdd.choose(a[0], &b, &c)
            }
            Kind::Eq => vec![self.bdd.equal(&a, &b)],
            Kind::Ult => vec![self.bdd.less(&a, &b)],
            Kind::Slt => {
                let biased = |bits: &[Bit]| [&bits[..from - 1], &[!bits[from - 1]]].concat();
                vec![self.bdd.less(&biased(&a), &biased(&b))]
            }
            Kind::Add => self.bdd.sum(&a, &b, Bit::FALSE),
            Kind::Sub => self.bdd.sum(&a, &inverted(&b), Bit::TRUE),
            Kind::Mul => self.bdd.product(&a, &b),
            Kind::UDiv | Kind::URem => {
                let (quotient, remainder) = self.bdd.divide(&a, &b);
                if kind == Kind::UDiv { quotient } else { remainder }
            }
            Kind::SDiv | Kind::SRem => {
                let signs = [a[from - 1], b[from - 1]];
                let (a, b) = (self.bdd.negate_if(signs[0], &a), self.bdd.negate_if(signs[1], &b));
                let (quotient, remainder) = self.bdd.divide(&a, &b);
                let opposite = self.bdd.xor(signs[0], signs[1]);
                match kind {
                    Kind::SDiv => self.bdd.negate_if(opposite, &quotient),
                    _ => self.bdd.negate_if(signs[0], &remainder),
                }
            }
            Kind::Shl | Kind::LShr | Kind::AShr => self.bdd.shift(kind, &a, &b),
            Kind::Concat => [&b[..], &a[..]].concat(),
            Kind::MulHigh { signed } | Kind::MulOverflows { signed } => {
                let whole = self
                    .bdd
                    .product(&extended(&a, 2 * from, signed), &extended(&b, 2 * from, signed));
                match kind {
                    Kind::MulHigh { .. } => whole[from..].to_vec(),
                    _ => vec![!self.bdd.equal(&whole, &extended(&whole[..from], 2 * from, signed))],
                }
            }
            _ => unreachable!("{kind:?} is a leaf of any circuit"),
        }
    }
}

impl Bdd {
    fn choose(&mut self, condition: Bit, yes: &[Bit], no: &[Bit]) -> Vec<Bit> {
        yes.iter().zip(no).map(|(&yes, &no)| self.ite(condition, yes, no)).collect()
    }

    fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        a.iter().zip(b).fold(Bit::TRUE, |so_far, (&a, &b)| {
            let differs = self.xor(a, b);
            self.and(so_far, !differs)
        })
    }

    fn less(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        a.iter().zip(b).fold(Bit::FALSE, |below, (&a, &b)| {
            let differs = self.xor(a, b);
            self.ite(differs, b, below)
        })
    }

    fn sum(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Vec<Bit> {
        let full_adder = |(&a, &b)| {
            let differs = self.xor(a, b);
            let bit = self.xor(differs, carry);
            carry = self.ite(differs, carry, a);
            bit
        };
        a.iter().zip(b).map(full_adder).collect()
    }

    fn negate_if(&mut self, condition: Bit, a: &[Bit]) -> Vec<Bit> {
        let flipped: Vec<_> = a.iter().map(|&bit| self.xor(bit, condition)).collect();
        self.sum(&flipped, &vec![Bit::FALSE; a.len()], condition)
    }

    fn product(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        let mut total = vec![Bit::FALSE; a.len()];
        for (place, &bit) in b.iter().enumerate().filter(|it| *it.1 != Bit::FALSE) {
            let added = self.sum(&total[place..], a, Bit::FALSE);
            let high = self.choose(bit, &added, &total[place..]);
            total[place..].copy_from_slice(&high);
        }
        total
    }

    /// Long division. Dividing by zero gives all ones, and leaves the dividend.
    fn divide(&mut self, a: &[Bit], b: &[Bit]) -> (Vec<Bit>, Vec<Bit>) {
        let (mut quotient, mut rest) = (a.to_vec(), vec![Bit::FALSE; a.len()]);
        for place in (0..a.len()).rev() {
            // `rest` is at most the bits of `a` read so far, so nothing is shifted out.
            rest.rotate_right(1);
            rest[0] = a[place];
            quotient[place] = !self.less(&rest, b);
            let reduced = self.sum(&rest, &inverted(b), Bit::TRUE);
            rest = self.choose(quotient[place], &reduced, &rest);
        }
        (quotient, rest)
    }

    fn shift(&mut self, kind: Kind, a: &[Bit], amount: &[Bit]) -> Vec<Bit> {
        let fill = if kind == Kind::AShr { a[a.len() - 1] } else { Bit::FALSE };
        let stages = amount.iter().enumerate().filter(|it| *it.1 != Bit::FALSE);
        stages.fold(a.to_vec(), |bits, (stage, &is_on)| {
            let by = (1 << stage.min(8)).min(bits.len());
            let moved = match kind {
                Kind::Shl => [&vec![fill; by], &bits[..bits.len() - by]].concat(),
                _ => [&bits[by..], &vec![fill; by]].concat(),
            };
            self.choose(is_on, &moved, &bits)
        })
    }
}
