//! Calls: of the intrinsics that are operations, of `llvm.assume`, and of anything else.

use ops::{Flags, Op, Pred, Spelling};

use super::{Env, Event, Lowerer, Order, Step};
use crate::roles::Side;
use crate::validate::graph::{Graph, Id, Leave, Shape};
use crate::validate::ir::{
    Call, Inst, Limit, Promises, Result, Signature, Ty, Typed, Value, invalid,
    is_arithmetic_intrinsic, is_library_function, is_pure_intrinsic, may_be_convergent, refuse,
};

/// An intrinsic's name, less `llvm.` and its types.
pub fn stem(name: &str) -> Option<&str> {
    let name = name.strip_prefix("llvm.")?;
    let is_type = |rest: &str| {
        let digits = rest.trim_start_matches(|it: char| it.is_ascii_lowercase());
        matches!(&rest[..rest.len() - digits.len()], "i" | "f" | "v" | "nxv" | "p" | "bf" | "ppcf")
            && digits.starts_with(|it: char| it.is_ascii_digit())
    };
    Some(
        name.match_indices('.')
            .find(|(dot, _)| is_type(&name[dot + 1..]))
            .map_or(name, |(dot, _)| &name[..dot]),
    )
}

impl Inst<'_> {
    /// The operation of an instruction, or of the intrinsic that it calls.
    pub fn op(&self) -> Option<(Op, Flags)> {
        match &self.kind {
            crate::validate::ir::Kind::Op(operation) => Some((operation.op, operation.flags)),
            crate::validate::ir::Kind::Call(call) => {
                let stem = stem(self.callee()?)?;
                let op = Op::ALL
                    .iter()
                    .find(|op| matches!(op.spelling(), Spelling::Intrinsic(it) if it == stem))?;
                Some((*op, call.flags))
            }
            _ => None,
        }
    }

    pub fn intrinsic(&self) -> Option<&str> {
        stem(self.callee()?)
    }
}

fn only_reads(signature: &Signature<'_>) -> bool {
    signature
        .attributes
        .iter()
        .any(|it| it.text.starts_with("memory(") && !it.text.contains("write"))
}

impl<'m> Lowerer<'m> {
    pub(super) fn call(
        &self,
        graph: &mut Graph<'_>,
        env: &Env,
        inst: &'m Inst<'m>,
        call: &Call<'m>,
        checks: &mut Vec<Id>,
    ) -> Result<Step<'m>> {
        let (module, mut signature) = (self.function.module, call.signature.clone());
        let (intrinsic, count) = (inst.intrinsic(), signature.parameters.len());
        // LLVM takes an intrinsic's attributes from a table of its own, whatever is declared.
        let name = inst.callee().filter(|_| intrinsic.is_none());
        let callee = name.map(|name| module.global(name)).transpose()?.flatten();
        let declared = callee.as_ref().and_then(|it| it.signature.as_ref()).filter(|it| {
            let fixed = signature.parameters.iter().take(signature.variadic.unwrap_or(count));
            it.result.0 == inst.ty
                && it.variadic == signature.variadic
                && it.parameters.iter().map(|it| &it.0).eq(fixed.map(|it| &it.0))
        });
        let conventions = |it: &Signature<'_>| {
            let is_convention = |word: &&String| {
                ["cc", "spir_", "ptx_", "amdgpu_"].iter().any(|it| word.contains(it))
            };
            it.result.1.passing.iter().filter(is_convention).cloned().collect::<Vec<_>>()
        };
        let is_external = match (&callee, declared) {
            (Some(callee), Some(declared)) => {
                !callee.is_defined && conventions(declared) == conventions(&signature)
            }
            (callee, _) => callee.is_none(),
        };
        if let Some(declared) = declared {
            signature.result.1.add(&declared.result.1);
            signature
                .parameters
                .iter_mut()
                .zip(&declared.parameters)
                .for_each(|(own, more)| own.1.add(&more.1));
            signature.attributes.extend(
                declared
                    .attributes
                    .iter()
                    .filter(|it| !matches!(it.name, "personality" | "gc"))
                    .cloned(),
            );
        }
        // LangRef gives `!noundef` a meaning only on a load.
        let mut attached = inst.metadata.clone();
        attached.retain(|it| it.0 != "!noundef" || self.side == Side::Target);
        let mut metadata =
            module.stated(&attached, (&inst.ty, &inst.span), &mut signature.result.1)?;
        metadata.retain(|it| it.0 != "!llvm.loop");
        let mut operands = Vec::new();
        for (at, operand) in inst.operands[..inst.operands.len() - usize::from(intrinsic.is_some())]
            .iter()
            .enumerate()
        {
            let value = self.operand(graph, env, operand)?;
            operands.push(
                signature
                    .parameters
                    .get(at)
                    .map_or(value, |it| self.promised(graph, value, &it.1, checks)),
            );
        }

        let values = std::iter::once(&signature.result).chain(&signature.parameters);
        let is_invoke = call.marker == "invoke";
        let is_bare = signature
            .attributes
            .iter()
            .all(|it| it.is_about_effects() || it.name == "speculatable")
            && values.clone().all(|it| it.1.others.iter().all(|it| it == "immarg"))
            && conventions(&signature).is_empty()
            && call.marker != "musttail"
            && !is_invoke;
        if intrinsic == Some("assume") && is_bare && inst.operands[0].ty == Ty::BOOL {
            checks.push(operands[0]);
            return self.assume(graph, inst, call, &operands[1..], checks);
        }
        // A marker on poison does nothing, so that poison cannot stand for a slot.
        if matches!(intrinsic, Some("lifetime.start" | "lifetime.end"))
            && inst.operands.iter().any(|it| it.value == Value::Poison)
        {
            return match is_bare && call.bundles.is_empty() {
                true => Ok(Step::Value(None)),
                false => refuse(inst.span.clone(), "this marker on poison"),
            };
        }
        if is_bare
            && call.bundles.is_empty()
            && let Some(value) = self.pure(graph, inst, call, &operands, checks)?
        {
            return Ok(Step::Value(Some(self.promised(graph, value, &signature.result.1, checks))));
        }

        let returns =
            signature.has("nounwind") && signature.has("willreturn") && !signature.has("noreturn");
        let order = match intrinsic {
            _ if !call.bundles.is_empty()
                || signature.attributes.iter().any(|it| it.is_setting()) =>
            {
                Order::Barrier
            }
            Some(
                "lifetime.start" | "lifetime.end" | "experimental.noalias.scope.decl" | "prefetch",
            ) => Order::Write,
            _ if returns && only_reads(&signature) && call.marker != "musttail" && !is_invoke => {
                Order::Read
            }
            _ if returns => Order::Write,
            _ => Order::Barrier,
        };
        let mut settings: Vec<_> = signature
            .attributes
            .iter()
            .filter(|it| it.is_setting() || !it.is_known())
            .map(|it| &it.text)
            .collect();
        settings.sort();
        settings.dedup();
        // A call must have its callee's convention itself.
        let own = std::iter::once(&call.signature.result).chain(&call.signature.parameters);
        let passing: Vec<_> = values.clone().chain(own).map(|it| &it.1.passing).collect();
        let types: Vec<_> =
            inst.operands.iter().map(|it| &it.ty).chain([&inst.ty]).map(Ty::to_string).collect();
        let key = format!(
            "call {:?} {types:?} {passing:?} {settings:?} {:?} {:?} {} {}",
            // A part of a target's name may look like a type, so the stem is not enough.
            intrinsic.and(inst.callee()),
            signature.variadic,
            call.bundles,
            call.marker == "musttail",
            is_invoke && !signature.has("nounwind"),
        );
        let others = values
            .enumerate()
            .flat_map(|(at, it)| it.1.others.iter().map(move |other| format!("{at} {other}")));
        let mut promises: Vec<_> =
            signature.attributes.iter().map(|it| it.text.clone()).chain(others).collect();
        promises.extend(call.flags.iter().map(|flag| flag.to_string()));
        promises.extend((call.marker == "tail" && self.has_slots).then(|| "tail".into()));
        // With no `align`, such an intrinsic may take its pointer to be aligned as its type is.
        if intrinsic.is_some_and(|it| !it.starts_with("mem")) {
            let is_bare = |(_, (ty, said)): &(usize, &(Ty, Promises))| {
                ty.is_pointer() && !said.limits.iter().any(|it| matches!(it, Limit::Align(_)))
            };
            let bare = signature.parameters.iter().enumerate().filter(is_bare);
            promises.extend(bare.map(|(at, _)| format!("{at} aligned by default")));
        }
        let is_free = name.is_some_and(|it| !is_library_function(it))
            && is_external
            && call.bundles.is_empty()
            && call.flags.is_empty()
            && (returns || !signature.has("willreturn"))
            && !passing.iter().copied().flatten().any(|it| it.starts_with("byval"))
            && !promises.iter().any(|it| {
                [
                    "memory(",
                    "returned",
                    "alloc",
                    "noalias",
                    "argmem",
                    "speculatable",
                    "nocreate",
                    "readnone",
                ]
                .iter()
                .any(|word| it.contains(word))
            });
        let named = inst
            .operands
            .iter()
            .filter_map(|it| if let Value::Metadata(text) = it.value { Some(text) } else { None });
        Ok(Step::Event(Box::new(Event {
            promises,
            metadata,
            named: named.collect(),
            never_returns: signature.has("noreturn"),
            is_convergent: signature.has("convergent") || intrinsic.is_some_and(may_be_convergent),
            result: signature.result.1,
            is_free,
            ..Event::new(inst, order, key, operands)
        })))
    }

    /// The result of an intrinsic that only computes.
    fn pure(
        &self,
        graph: &mut Graph<'_>,
        inst: &Inst<'m>,
        call: &Call<'m>,
        operands: &[Id],
        checks: &mut Vec<Id>,
    ) -> Result<Option<Id>> {
        let Some(stem) = inst.intrinsic() else { return Ok(None) };
        let Some((op, flags)) = inst.op() else {
            return Ok(match operands {
                [value, ..]
                    if matches!(stem, "expect" | "expect.with.probability" | "ssa.copy")
                        && call.flags.is_empty()
                        && graph[*value].ty == inst.ty =>
                {
                    Some(*value)
                }
                _ if is_pure_intrinsic(stem) => {
                    // `vscale` is poison where it does not fit, which a function of no operands never is.
                    let leave = match is_arithmetic_intrinsic(stem) {
                        true if self.accuracy(inst).is_empty() => Leave::Nan,
                        true => Leave::Any,
                        false if stem == "vscale" && inst.ty.width() < 32 => Leave::Any,
                        false => Leave::None,
                    };
                    let name = format!("llvm.{stem}{}", self.accuracy(inst));
                    Some(graph.opaque(&name, call.flags, &inst.ty, operands, leave))
                }
                _ => None,
            });
        };
        if op.result(&inst.operands[..operands.len()], Some(&inst.ty), graph.layout).is_none() {
            return invalid(
                inst.span.clone(),
                format!("`llvm.{stem}` cannot have these operands or this result"),
            );
        }
        // Any call that gives floats may have their flags, though its operation has none.
        if !op.flags().contains(flags - Flags::LICENCES) {
            return Ok(None);
        }
        let mut operands = operands.to_vec();
        if op == Op::Ldexp {
            let (from, to) = (&inst.operands[1].ty, inst.ty.of(Ty::Int(32)));
            match from.width() {
                ..32 => operands[1] = graph.op(Op::SExt, &to, &operands[1..]),
                32 => {}
                _ => {
                    let name = format!("llvm.ldexp{}", self.accuracy(inst));
                    return Ok(Some(graph.opaque(&name, flags, &inst.ty, &operands, Leave::Any)));
                }
            }
        }
        Ok(Some(self.operation(graph, op.with(flags & op.flags()), inst, operands, checks)))
    }

    /// The bundles of an assumption. Those that speak of memory are an event that only reads.
    fn assume(
        &self,
        graph: &mut Graph<'_>,
        inst: &'m Inst<'m>,
        call: &Call<'m>,
        mut rest: &[Id],
        checks: &mut Vec<Id>,
    ) -> Result<Step<'m>> {
        let mut event = Event::new(inst, Order::Read, String::new(), vec![]);
        for &(tag, count) in &call.bundles {
            let operands;
            (operands, rest) = rest.split_at(count);
            let is_pointer = operands.first().is_some_and(|&it| matches!(graph[it].ty, Ty::Ptr(_)));
            let value = match (tag, operands) {
                ("ignore" | "cold", _) => continue,
                ("noundef", &[value]) => value,
                ("nonnull", &[pointer]) if is_pointer => {
                    graph.wrap(Shape::Limit(Limit::NonNull), pointer)
                }
                ("align", &[pointer, align, ref offset @ ..])
                    if is_pointer
                        && offset.iter().all(|&it| matches!(graph[it].ty, Ty::Int(..=128)))
                        && let Some(align @ 1..0x1_0000_0001) = graph.bits(align)
                        && align.is_power_of_two() =>
                {
                    let word = Ty::Int(64);
                    let mut address = graph.op(Op::PtrToInt, &word, &[pointer]);
                    for &offset in offset {
                        let offset = graph.op(Op::SExtOrTrunc, &word, &[offset]);
                        address = graph.op(Op::Sub, &word, &[address, offset]);
                    }
                    let (low, zero) = (graph.number(&word, align - 1), graph.number(&word, 0));
                    let low = graph.op(Op::And, &word, &[address, low]);
                    checks.push(graph.compare(Pred::EQ, low, zero));
                    continue;
                }
                (
                    "align" | "dereferenceable" | "dereferenceable_or_null" | "separate_storage",
                    _,
                ) => {
                    event.key += &format!(
                        "{tag} {:?} ",
                        operands.iter().map(|&it| &graph[it].ty).collect::<Vec<_>>()
                    );
                    event.operands.extend(operands);
                    continue;
                }
                _ => {
                    return refuse(
                        inst.span.clone(),
                        format_args!("the bundle `{tag}` on an assumption"),
                    );
                }
            };
            checks.push(graph.test(Shape::Defined, &[value]));
        }
        Ok(if event.key.is_empty() { Step::Value(None) } else { Step::Event(event.into()) })
    }
}
