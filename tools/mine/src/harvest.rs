//! Takes the integer expressions out of functions.

use combiner_runtime::{Combiner, Host, Site};
use llvm_text::{Function, Value};
use ops::{Analysis, Const, Flags, Op, Operation, mask};
use search::{Bound, Census, Counted, Expression, MAX_INSTRUCTIONS, Node};

/// The most instructions that are read behind one root. The nearest are taken.
const REACH: usize = 10;

/// What one thread has gathered.
pub struct Harvest {
    combiner: Combiner<Value>,
    census: Census,
}

impl Default for Harvest {
    fn default() -> Harvest {
        Harvest { combiner: Combiner::new().with_folds(false), census: Census::default() }
    }
}

impl Harvest {
    /// Counts the expressions of a function, and leaves it as it is.
    pub fn add(&mut self, function: &mut Function<'_>) {
        let Harvest { combiner, census } = self;
        Site::each(combiner, function, &(), &mut |site| {
            if is_searched(site.host(), site.root) {
                census.add(&Reader::read(site));
            }
        });
    }

    /// Every distinct expression, in the order in which to search them.
    pub fn ranked(harvests: Vec<Harvest>) -> Vec<Counted> {
        harvests.into_iter().map(|it| it.census).fold(Census::default(), Census::join).ranked()
    }
}

fn operands(host: &impl Host<Value = Value>, value: Value) -> impl Iterator<Item = Value> {
    let count = host.operation(value).op.signature().map_or(0, |it| it.operands.len());
    (0..count).map(move |index| host.operand(value, index))
}

/// Whether this is an instruction on integers that does the same in each lane.
fn is_searched(host: &impl Host<Value = Value>, value: Value) -> bool {
    let (op, ty) = (host.operation(value).op, host.ty(value));
    let fits = |operand: Value| {
        let has_the_lanes = op != Op::Select || host.ty(operand).lanes() == ty.lanes();
        host.ty(operand).is_int() && has_the_lanes
    };
    search::is_searched(op) && ty.is_int() && operands(host, value).all(fits)
}

/// Copies one lane of what is behind a root.
struct Reader {
    instructions: Vec<Value>,
    /// The value of each node.
    values: Vec<Value>,
    expression: Expression,
}

impl Reader {
    fn read<H: Host<Value = Value>>(site: &mut Site<'_, '_, H>) -> Expression {
        let (mut instructions, mut start) = (vec![site.root], 0);
        for _ in 1..MAX_INSTRUCTIONS {
            for at in std::mem::replace(&mut start, instructions.len())..start {
                for operand in operands(site.host(), instructions[at]) {
                    let is_new = instructions.len() < REACH && !instructions.contains(&operand);
                    if is_new && is_searched(site.host(), operand) {
                        instructions.push(operand);
                    }
                }
            }
        }
        let mut reader =
            Reader { instructions, values: Vec::new(), expression: Default::default() };
        reader.copy(site, site.root);
        let Reader { values, mut expression, .. } = reader;
        let mut uses = vec![0; values.len()];
        expression.instructions().flat_map(|(_, it)| it.operands()).for_each(|at| uses[at] += 1);
        for (at, node) in expression.nodes.iter_mut().enumerate() {
            if let Node::Instruction(instruction) = node {
                instruction.is_shared = site.host().use_count(values[at]) > uses[at];
            }
        }
        expression
    }

    fn copy<H: Host<Value = Value>>(&mut self, site: &mut Site<'_, '_, H>, value: Value) -> usize {
        if let Some(at) = self.values.iter().position(|&it| it == value) {
            return at;
        }
        let host = site.host();
        let (operation, ty) = (host.operation(value), host.ty(value).scalar());
        let is_splat = operation.op == Op::Const && host.lane_count(value) == 1;
        let node = if self.instructions.contains(&value) {
            let operands: Vec<Value> = operands(host, value).collect();
            let places: Vec<usize> = operands.into_iter().map(|it| self.copy(site, it)).collect();
            let flags = operation.flags - Flags::RANGE;
            Node::instruction(Operation { flags, ..operation }, ty, &places)
        } else if is_splat && let Some(bits) = host.lane(value, 0).bits() {
            Node::Const(Const::new(ty, bits))
        } else {
            Node::Input(ty)
        };
        self.values.push(value);
        let at = self.expression.push(node);
        if operation.op != Op::Const && ty.width() > 1 && value != site.root {
            let bounds = telling(|analysis| site.bound(analysis, value));
            let bound = |(analysis, answer)| Bound { node: at, analysis, answer };
            self.expression.bounds.extend(bounds.map(bound));
        }
        at
    }
}

/// The bounds of a value, but for those that say nothing or that the others imply.
fn telling(
    mut ask: impl FnMut(Analysis) -> Const,
) -> impl Iterator<Item = (Analysis, Const)> + 'static {
    use Analysis::*;
    let all = [KnownZero, KnownOne, UnsignedLow, UnsignedHigh, SignedLow, SignedHigh];
    let [zero, one, ulo, uhi, slo, shi] = all.map(&mut ask);
    let sign = Const::sign_bit(zero.ty());
    // Leading zeros are better said by the upper bound.
    let has_gaps = zero.bits() & mask(128 - uhi.bits().leading_zeros()) != 0;
    let has_both_signs = slo.signed() < 0 && shi.signed() >= 0;
    let bounds = [
        (has_gaps, KnownZero, zero),
        (one.is_true(), KnownOne, one),
        (ulo.bits() > one.bits(), UnsignedLow, ulo),
        (uhi.signed() != -1 && (!has_gaps || uhi != !zero), UnsignedHigh, uhi),
        (has_both_signs && slo != sign | one, SignedLow, slo),
        (has_both_signs && shi != !sign & !zero, SignedHigh, shi),
    ];
    bounds.into_iter().filter(|it| it.0).map(|(_, analysis, answer)| (analysis, answer))
}
