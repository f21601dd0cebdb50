//! A counterexample: replayed, and with its values in words.

use ops::{Kind, Type};
use rustc_hash::FxHashMap;

use super::formula::{Formula, Reader, split};
use super::graph::{Graph, Id, is_wide};
use super::ir::Ty;
use super::query::{Query, Reading};
use crate::encode::OwnChoice;
use crate::explain;
use crate::meaning::{Dispute, Lane};
use crate::replay::lane_from_term;
use crate::roles::Side;
use crate::solve::search::draw;
use crate::term::{Model, Term, Valuation};

/// The source's choices are all tried if they have at most this many bits, and otherwise so many are.
const CHOICE_BITS: u32 = 8;

pub struct Case {
    /// The place of the goal that fails.
    pub goal: usize,
    pub old: String,
    pub new: String,
    /// Whether the target is poison where the source is not. If not, they differ.
    pub is_poison: bool,
    pub source_has_choices: bool,
    /// The inputs of which two reads differ.
    pub sets: Vec<Id>,
    pub values: FxHashMap<(Id, Side), String>,
    /// The readings of disputed points that it is a case under, in words.
    pub readings: Vec<&'static str>,
    /// Why it may not be real.
    pub doubt: Option<String>,
}

impl Case {
    pub fn is_true(&self, condition: Id, side: Side) -> bool {
        self.values.get(&(condition, side)).is_some_and(|it| it == "true")
    }

    pub fn new<'t>(
        formula: &mut Formula<'_, 't>,
        query: &Query<'_>,
        readings: &[Reading<'t>],
        shown: &[(Id, Side)],
        (wrong, own): (Term<'t>, &[OwnChoice<'t>]),
        model: Model,
    ) -> Case {
        let (graph, mut doubt) = (query.view.graph, formula.vagueness.clone());
        if !is_replayed(formula, wrong, own, model.clone()) {
            doubt = Some("the evaluator does not confirm the solver's case".into());
        }
        let has_guessed = formula.has_guessed_provenance();
        let mut reads = |&(id, side): &(Id, Side)| {
            let latest = formula.latest.get(&(id, Reader::By(side))).cloned();
            let one = latest.or_else(|| formula.read(id, Reader::Settled))?;
            Some(((id, side), formula.elements.get(&id).cloned().unwrap_or(vec![one])))
        };
        let shown: Vec<_> = shown.iter().filter_map(&mut reads).collect();
        let values = model.valuation(wrong.terms);
        let show =
            |id: Id, lanes: &[Lane<'t>]| describe(graph, &graph[id].ty, &mut lanes.iter(), &values);
        let set = |(key, reads): ((Id, Side), Vec<std::rc::Rc<[Lane<'t>]>>)| {
            let mut texts: Vec<_> = reads.iter().map(|lanes| show(key.0, lanes)).collect();
            texts.sort();
            texts.dedup();
            (key, if texts.len() == 1 { texts.concat() } else { texts.join(" or ") })
        };
        let failing = readings
            .iter()
            .find_map(|it| Some((it, it.faults.iter().position(|&it| values.of(it) != 0)?)));
        let (reading, lane) = failing.unwrap_or((&readings[0], 0));
        let (id, old, new) = (query.goals[reading.goal].old, reading.old[lane], reading.new[lane]);
        let is_poison = values.of(new.poison) != 0;
        let is_pointer =
            graph.lanes(&graph[id].ty).is_some_and(|it| it[lane].0.kind() == Kind::Ptr);
        if has_guessed && is_pointer && !is_poison {
            let addresses = [old, new].map(|it| model.eval(split(it.bits).1));
            if addresses[0] == addresses[1] {
                doubt = Some(
                    "only a provenance differs, and LangRef leaves that of `inttoptr` open".into(),
                );
            }
        }
        let differs = |reads: &[std::rc::Rc<[Lane<'t>]>]| {
            reads.iter().any(|it| {
                it.iter().zip(&*reads[0]).any(|(a, b)| values.of(a.bits) != values.of(b.bits))
            })
        };
        let mut sets: Vec<_> =
            formula.elements.iter().filter(|it| differs(it.1)).map(|it| *it.0).collect();
        sets.sort();
        let wild =
            query.view.wild.iter().flat_map(|&id| {
                [Side::Source, Side::Target].map(|side| ((id, side), "undef".into()))
            });
        let in_words = |(dispute, index): (Dispute, Term<'t>)| {
            dispute.readings()[(model.eval(index) as usize).min(dispute.strict_readings())]
        };
        let mut disputes: Vec<_> = formula.choices.readings().collect();
        disputes.sort_by_key(|it| it.0);
        let has_undef = !sets.is_empty() || !query.view.wild.is_empty();
        let repeats = (formula.has_repeats && has_undef)
            .then(|| Dispute::RepeatedLane.readings()[usize::from(formula.reads_anew)]);
        Case {
            readings: disputes.into_iter().map(in_words).chain(repeats).collect(),
            sets,
            goal: reading.goal,
            old: show(id, &reading.old),
            new: show(id, &reading.new),
            is_poison,
            source_has_choices: !own.is_empty(),
            values: shown.into_iter().map(set).chain(wild).collect(),
            doubt,
        }
    }
}

/// Whether the case is wrong, by the evaluator's results, for each choice of the source that is tried.
fn is_replayed<'t>(
    formula: &Formula<'_, 't>,
    wrong: Term<'t>,
    own: &[OwnChoice<'t>],
    mut model: Model,
) -> bool {
    let (bits, mut rng) =
        (own.iter().map(|it| it.var.width()).sum::<u32>(), fastrand::Rng::with_seed(0));
    (0..1u128 << bits.min(CHOICE_BITS)).all(|mut way| {
        for choice in own {
            let width = choice.var.width();
            model.set(
                choice.var,
                if bits <= CHOICE_BITS { way } else { draw(&mut rng, width, &[], &[]) },
            );
            way = way.unbounded_shr(width);
        }
        let values = model.valuation(wrong.terms);
        values.of(wrong) != 0 && formula.replays(&values)
    })
}

fn describe<'a, 't: 'a>(
    graph: &Graph<'_>,
    ty: &Ty,
    lanes: &mut impl Iterator<Item = &'a Lane<'t>>,
    values: &Valuation,
) -> String {
    let mut list = |types: Vec<&Ty>| {
        types
            .into_iter()
            .map(|ty| describe(graph, ty, lanes, values))
            .collect::<Vec<_>>()
            .join(", ")
    };
    match ty {
        Ty::Vector { element, .. } => {
            format!("<{}>", list(vec![element; graph.lane_count(ty) as usize]))
        }
        Ty::Array(..) if graph.size(ty) == 0 => "[]".into(),
        Ty::Array(count, element) => format!("[{}]", list(vec![element; *count as usize])),
        Ty::Struct { fields, .. } => format!("{{ {} }}", list(fields.iter().collect())),
        _ => {
            let pieces = lanes
                .take(graph.size(ty))
                .map(|it| (values.of(it.poison) == 0).then(|| values.of(it.bits)));
            match (
                pieces.collect::<Option<Vec<_>>>().as_deref(),
                graph.simple_type(ty).unwrap_or(Type::BOOL),
            ) {
                (None, _) => "poison".into(),
                (Some(pieces), _) if is_wide(ty) => {
                    let digits: String =
                        pieces.iter().rev().map(|it| format!("{it:016x}")).collect();
                    format!("0x{:0>1}", digits.trim_start_matches('0'))
                }
                (Some(pieces), ty) => {
                    explain::lane(ty, pieces.first().map(|&bits| lane_from_term(ty, bits)))
                }
            }
        }
    }
}
