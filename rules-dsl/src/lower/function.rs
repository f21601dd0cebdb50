//! The functions that a constant expression may call.

use ops::{Analysis, Fact, Flags, Op, Pred, PredSet, Slot, TypeSet};

use super::constant::{apply, compare, complement, int};
use super::signature::flag;
use super::unify::{BOOL, Hints, IMMEDIATE, PLAIN, Var};
use super::{Defined, Lowerer, Side, predicate};
use crate::diagnostic::{Result, error};
use crate::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, ScalarId, Span};
use crate::syntax::{Call, Term, TermKind, Word};

/// The functions that are not operations, facts, analyses or tests of a flag or a predicate, each
/// with its number of arguments.
const FUNCTIONS: [(&str, usize); 16] = [
    ("width", 1),
    ("lanes", 1),
    ("log2", 1),
    ("countLeadingZeros", 1),
    ("countTrailingZeros", 1),
    ("countLeadingOnes", 1),
    ("countTrailingOnes", 1),
    ("popcount", 1),
    ("max", 2),
    ("min", 2),
    ("select", 3),
    ("isSignBit", 1),
    ("MaskedValueIsZero", 2),
    ("hasOneUse", 1),
    ("isConstant", 1),
    ("isLegal", 1),
];

fn find<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
}

fn arguments<'a>(call: &'a Call, wanted: usize, span: &Span) -> Result<&'a [Term]> {
    let (name, given) = (&call.name.text, call.args.len());
    if given != wanted {
        let plural = if wanted == 1 { "" } else { "s" };
        return Err(error(span, format!("`{name}` takes {wanted} argument{plural}, not {given}")));
    }
    match (&call.to, call.flags.first()) {
        (Some(to), _) => Err(error(&to.span, format!("`{name}` takes no `to`"))),
        (_, Some(flag)) => Err(error(&flag.word.span, format!("`{name}` takes no flags here"))),
        _ => Ok(&call.args),
    }
}

/// A count, in the type of its context if it fits.
fn fitted(count: Expr) -> ExprKind {
    apply(Op::ZExtOrTrunc, Flags::NUW, vec![count])
}

impl Lowerer {
    pub(super) fn function(&mut self, call: &Call, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        let name = call.name.text.as_str();
        if let Some(arity) = find(&FUNCTIONS, name) {
            return self.builtin(name, arguments(call, arity, span)?, ty, span);
        }
        if Op::from_name(name).is_some() || name == "not" || name == "neg" {
            return self.operation(call, ty, span);
        }
        if let Some(analysis) = find(&Analysis::ALL, name) {
            return self.analysis(analysis, &arguments(call, 1, span)?[0], ty, span);
        }
        let flags =
            name.strip_prefix("has").and_then(|flag| Flags::from_keyword(&flag.to_lowercase()));
        let kind = if let Some(fact) = find(&Fact::ALL, name) {
            self.fact(fact, arguments(call, fact.arity(), span)?, span)?
        } else if let Some(set) = predicate::class(name) {
            let args = arguments(call, 1, span)?;
            let family = self.family_of(args.iter()).unwrap_or(PredSet::INT);
            ExprKind::PredIn(self.predicate(&args[0], family)?, PredSet(set.0 & family.0))
        } else if flags.is_some() {
            self.has_flags(&call.name, &arguments(call, 1, span)?[0])?
        } else {
            let known = (FUNCTIONS.iter().map(|row| row.0))
                .chain(Fact::ALL.iter().map(|row| row.0))
                .chain(Analysis::ALL.iter().map(|row| row.0))
                .chain(Op::ALL.iter().filter(|op| op.is_computed()).map(|op| op.name()));
            return Err(
                error(&call.name.span, format!("`{name}` is not a function")).suggest(name, known)
            );
        };
        self.types.restrict(ty, BOOL, span)?;
        Ok(kind)
    }

    fn builtin(
        &mut self,
        name: &str,
        args: &[Term],
        ty: ScalarId,
        span: &Span,
    ) -> Result<ExprKind> {
        let first = &args[0];
        if name == "select" {
            let parts = [
                self.condition(first)?,
                self.constant(&args[1], ty)?,
                self.constant(&args[2], ty)?,
            ];
            return Ok(ExprKind::If(Box::new(parts)));
        }
        let is_test = name.starts_with("is") || name.starts_with("has") || name.ends_with("IsZero");
        self.types.restrict(ty, if is_test { BOOL } else { TypeSet::INT }, span)?;
        Ok(match name {
            "width" => ExprKind::Width(self.type_of(first)?),
            "lanes" => self.lane_count(first)?,
            "isLegal" => {
                let of = self.type_of(first)?;
                self.types.restrict(of, TypeSet::INT, &first.span)?;
                ExprKind::IsLegal(of)
            }
            "hasOneUse" => ExprKind::OneUse(self.source_node(first)?),
            "isConstant" => ExprKind::IsConstant(self.source_node(first)?),
            "max" | "min" => {
                let args = vec![self.constant(first, ty)?, self.constant(&args[1], ty)?];
                apply(if name == "max" { Op::SMax } else { Op::SMin }, Flags::NONE, args)
            }
            "MaskedValueIsZero" => {
                let ty = self.types.scalar(TypeSet::INT, span);
                let zeros = Expr { ty, kind: self.analysis(Analysis::KnownZero, first, ty, span)? };
                let args = vec![Expr { ty, kind: complement(zeros) }, self.constant(&args[1], ty)?];
                compare(Pred::EQ, Expr { ty, kind: apply(Op::And, Flags::NONE, args) }, int(ty, 0))
            }
            _ => self.of_bits(name, first)?,
        })
    }

    /// A function of one integer constant of any type.
    fn of_bits(&mut self, name: &str, term: &Term) -> Result<ExprKind> {
        let ty = self.types.scalar(TypeSet::INT, &term.span);
        if name != "log2" {
            self.types.hint(ty, Hints::MUST_BE_FIXED);
        }
        let mut operand = self.constant(term, ty)?;
        if name.ends_with("Ones") {
            operand = Expr { ty, kind: complement(operand) };
        }
        let kind = match name {
            "isSignBit" => {
                return Ok(compare(Pred::EQ, operand, Expr { ty, kind: ExprKind::SignBit }));
            }
            "log2" => ExprKind::Log2(Box::new(operand)),
            "popcount" => apply(Op::Ctpop, Flags::NONE, vec![operand]),
            _ => {
                let op = if name.contains("Leading") { Op::Ctlz } else { Op::Cttz };
                apply(op, Flags::NONE, vec![operand, int(self.types.scalar(BOOL, &term.span), 0)])
            }
        };
        Ok(fitted(Expr { ty, kind }))
    }

    fn operation(&mut self, call: &Call, ty: ScalarId, span: &Span) -> Result<ExprKind> {
        let spelt = self.spell(call, TermKind::Name("false".into()), span)?;
        let op = spelt.op;
        let has_pair = op.signature().is_some_and(|signature| {
            signature.result == Slot::Pair || signature.operands.contains(&Slot::Pair)
        });
        let has_pointer =
            matches!(op, Op::Gep | Op::IntToPtr | Op::PtrToInt | Op::PtrToAddr | Op::PtrMask);
        if has_pair || has_pointer || op.crosses_lanes() {
            return Err(error(
                &call.name.span,
                format!("`{}` is not a function of constants", op.name()),
            ));
        }
        let mut flags = Flags::NONE;
        for written in &call.flags {
            if !written.kept.is_empty() {
                return Err(error(&written.word.span, "a constant cannot keep flags"));
            }
            flags |= flag(&written.word, op)?;
        }
        let pred = spelt.pred.map(|pred| self.predicate(pred, predicate::of(op))).transpose()?;
        let vars = self.operand_types(call, &spelt, Var::plain(ty, IMMEDIATE), span)?;
        if self.side != Side::Pre && !op.is_compare() {
            self.types.hint(vars[0].scalar, Hints::MUST_BE_FIXED);
        }
        let args =
            spelt.operands.iter().zip(vars).map(|(term, var)| self.constant(term, var.scalar));
        Ok(ExprKind::Apply { op, pred, flags, args: args.collect::<Result<_>>()? })
    }

    fn analysis(
        &mut self,
        analysis: Analysis,
        term: &Term,
        ty: ScalarId,
        span: &Span,
    ) -> Result<ExprKind> {
        self.types.restrict(ty, TypeSet::INT, span)?;
        let is_count = analysis == Analysis::SignBits;
        let own = if is_count { self.types.scalar(TypeSet::INT, span) } else { ty };
        let kind = match self.argument(term, own)? {
            Arg::Value(value) => {
                self.types.same_pair(PLAIN, self.nodes[value.0].var.pair, &term.span)?;
                ExprKind::Analysis(analysis, value)
            }
            Arg::Const(constant) if analysis == Analysis::KnownZero => complement(constant),
            Arg::Const(_) if is_count => {
                return Err(error(&term.span, "expected a value, not a constant")
                    .help("use `countLeadingZeros` and `countLeadingOnes`"));
            }
            Arg::Const(constant) => constant.kind,
        };
        Ok(if is_count { fitted(Expr { ty: own, kind }) } else { kind })
    }

    pub(super) fn fact(&mut self, fact: Fact, terms: &[Term], span: &Span) -> Result<ExprKind> {
        let set = match fact {
            Fact::NonZero | Fact::NotEqual => TypeSet::INT.union(TypeSet::PTR),
            Fact::Implies(..) => BOOL,
            Fact::NeverNan
            | Fact::NeverInfinite
            | Fact::NeverNegativeZero
            | Fact::NeverZero
            | Fact::SignClear
            | Fact::NeverBelowZero => TypeSet::FLOAT,
            Fact::NotPoison | Fact::ImpliesPoison | Fact::NotUndef | Fact::Splat => TypeSet::ANY,
            _ => TypeSet::INT,
        };
        let (ty, mut args, mut first) = (self.types.scalar(set, span), Vec::new(), None);
        for term in terms {
            let is_apart = fact == Fact::ImpliesPoison && !args.is_empty();
            let ty = if is_apart { self.types.scalar(set, span) } else { ty };
            let arg = self.argument(term, ty)?;
            let node = if let Arg::Value(node) = arg { Some(&self.nodes[node.0]) } else { None };
            let is_mask = node.is_some_and(|node| matches!(node.kind, NodeKind::Mask));
            if is_mask != (fact == Fact::Blend) && !matches!(fact, Fact::Compare(_)) {
                return Err(error(
                    &term.span,
                    "`isBlend` is about a mask, and no other fact but a comparison is",
                ));
            }
            if let Some(var) = node.map(|node| node.var) {
                self.types.same_shape(*first.get_or_insert(var.shape), var.shape, &term.span)?;
                if set != TypeSet::ANY {
                    self.types.same_pair(PLAIN, var.pair, &term.span)?;
                }
            }
            if let (Fact::Blend, &Arg::Value(mask)) = (fact, &arg) {
                self.keep_lanes(mask, &term.span)?;
            }
            args.push(arg);
        }
        Ok(ExprKind::Fact(fact, args))
    }

    /// A blend is as long as its operands, which the mask alone does not show.
    fn keep_lanes(&mut self, mask: NodeId, span: &Span) -> Result<()> {
        for node in &self.nodes {
            if let &[first, _, last] = node.kind.operands()
                && last == mask
            {
                self.types.same_shape(node.var.shape, self.nodes[first.0].var.shape, span)?;
            }
        }
        Ok(())
    }

    fn has_flags(&mut self, function: &Word, term: &Term) -> Result<ExprKind> {
        let node = self.source_node(term)?;
        let NodeKind::Inst(inst) = &self.nodes[node.0].kind else {
            return Err(error(&term.span, "only an instruction has flags"));
        };
        let word =
            Word { text: function.text["has".len()..].to_lowercase(), span: function.span.clone() };
        Ok(match flag(&word, inst.op) {
            Ok(flags) => ExprKind::HasFlags(node, flags),
            Err(_) if self.is_family => ExprKind::Int(0),
            Err(fault) => return Err(fault),
        })
    }

    /// A source value or a constant, of type `ty`.
    fn argument(&mut self, term: &Term, ty: ScalarId) -> Result<Arg> {
        if self.is_constant(term) || !matches!(term.kind, TermKind::Value(_) | TermKind::Name(_)) {
            return self.constant(term, ty).map(Arg::Const);
        }
        let node = self.source_node(term)?;
        self.types.same_scalar(ty, self.nodes[node.0].var.scalar, &term.span)?;
        Ok(Arg::Value(node))
    }

    fn source_node(&self, term: &Term) -> Result<NodeId> {
        let (TermKind::Value(name) | TermKind::Name(name)) = &term.kind else {
            return Err(error(&term.span, "expected the name of a value of the source"));
        };
        match self.matched.get(name) {
            Some(_) if self.side == Side::Source => {
                Err(error(&term.span, "a constant in a source cannot ask about values")
                    .help("bind a constant here, and test it in `Pre:`"))
            }
            Some(&node) => Ok(node),
            None => Err(self.unknown(name, &term.span)),
        }
    }

    pub(super) fn any_node(&self, term: &Term) -> Result<NodeId> {
        let (TermKind::Value(name) | TermKind::Name(name)) = &term.kind else {
            return Err(error(&term.span, "expected the name of a value"));
        };
        match self.lookup(name) {
            Some(Defined::Node(node)) => Ok(node),
            _ => Err(self.unknown(name, &term.span)),
        }
    }

    /// The scalar type that `term` is or has.
    fn type_of(&mut self, term: &Term) -> Result<ScalarId> {
        match &term.kind {
            TermKind::Typed(ty, None) => Ok(self.written_type(ty)?.scalar),
            TermKind::Name(name)
                if name.starts_with(char::is_uppercase)
                    && !name.starts_with('C')
                    && !self.matched.contains_key(name) =>
            {
                self.named_type(name, &term.span)
            }
            TermKind::Value(_) if !self.is_constant(term) => {
                Ok(self.nodes[self.any_node(term)?.0].var.scalar)
            }
            _ => {
                let ty = self.types.scalar(TypeSet::ANY, &term.span);
                self.types.hint(ty, Hints::MUST_BE_FIXED);
                Ok(self.constant(term, ty)?.ty)
            }
        }
    }
}
