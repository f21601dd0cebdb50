//! A rule's predicates and constant expressions as Rust. `?` leaves where one is undefined.

use ops::{Analysis, Fact, Flags, Op, Pred, PredFn, Type};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::function::{Function, Role};
use super::names::snake_case;
use super::tokens;
use crate::rule::{Arg, Expr, ExprKind, NodeId, NodeKind, PredExpr, ScalarId};

/// What stands at the top of some code, which decides where it needs brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Top {
    If,
    Or,
    And,
    Compare,
    Bits(Op),
    Sum,
    Product,
    Prefix,
    Call,
}

pub(super) struct Code(TokenStream, Top);

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.0.to_tokens(tokens);
    }
}

impl Code {
    fn call(code: impl ToTokens) -> Code {
        Code(code.into_token_stream(), Top::Call)
    }

    /// As an operand of `outer`. Few know how Rust ranks bitwise operators, so they get brackets.
    fn under(self, outer: Top, is_left: bool) -> TokenStream {
        let Code(code, top) = self;
        let is_clear = match outer {
            Top::Bits(_) => top >= Top::Prefix || top == outer && is_left,
            _ => top > outer || top == outer && is_left,
        };
        if is_clear { code } else { quote!((#code)) }
    }

    pub fn receiver(self) -> TokenStream {
        self.under(Top::Call, true)
    }

    fn infix(a: Code, operator: &TokenStream, top: Top, b: Code) -> Code {
        let (a, b) = (a.under(top, top != Top::Compare), b.under(top, false));
        Code(quote!(#a #operator #b), top)
    }

    fn choice(condition: &Code, yes: &Code, no: &Code) -> Code {
        let no = if no.1 == Top::If { quote!(#no) } else { quote!({ #no }) };
        Code(quote!(if #condition { #yes } else #no), Top::If)
    }

    fn prefix(operator: &TokenStream, operand: Code) -> Code {
        let operand = operand.under(Top::Prefix, false);
        Code(quote!(#operator #operand), Top::Prefix)
    }
}

/// The code for an integer that takes its type from where it stands.
pub(super) fn literal(expr: &Expr) -> Option<TokenStream> {
    match expr.kind {
        ExprKind::Int(value) => i32::try_from(value).ok().map(tokens::int),
        ExprKind::SignBit => Some(quote!(INT_MIN)),
        _ => (expr.complemented()?.kind == ExprKind::SignBit).then(|| quote!(INT_MAX)),
    }
}

impl Function<'_> {
    pub fn pred(&mut self, pred: &PredExpr) -> TokenStream {
        match pred {
            PredExpr::Fixed(pred) => tokens::pred(*pred),
            PredExpr::Var(variable) => {
                self.param(Role::Pred, self.pattern.compares[*variable]).into_token_stream()
            }
            PredExpr::Apply(function, args) => {
                let name = PredFn::ALL.iter().filter(|it| it.1 == *function);
                let name = name.map(|it| format_ident!("{}", it.0));
                let is_total = matches!(function, PredFn::Swapped | PredFn::Inverse);
                let (args, leave) =
                    (args.iter().map(|arg| self.pred(arg)), (!is_total).then(|| quote!(?)));
                quote!(#(#name)*(#(#args),*) #leave)
            }
        }
    }

    pub fn is_bool(&self, ty: ScalarId) -> bool {
        self.rule.types.scalars[ty.0].single() == Some(Type::BOOL)
    }

    /// A `Const`, or a `bool` or a literal, for a place that gives it the type.
    pub fn number(&mut self, expr: &Expr) -> Code {
        match literal(expr) {
            Some(_) if self.is_bool(expr.ty) => self.condition(expr),
            Some(literal) => Code(literal, Top::Prefix),
            None => self.typed(expr),
        }
    }

    /// The same, on the right of `==`.
    pub fn compared(&mut self, expr: &Expr) -> TokenStream {
        self.number(expr).under(Top::Compare, false)
    }

    /// A `Const` or a `bool`.
    pub fn typed(&mut self, expr: &Expr) -> Code {
        if self.is_truth(expr) { self.condition(expr) } else { self.constant(expr) }
    }

    /// Whether `expr` is most simply written as a `bool`.
    pub fn is_truth(&self, expr: &Expr) -> bool {
        self.is_bool(expr.ty)
            && match &expr.kind {
                ExprKind::Apply { op: Op::ICmp, flags: Flags::NONE, .. } => true,
                ExprKind::Apply { .. } => expr.complemented().is_some_and(|it| self.is_truth(it)),
                ExprKind::Symbol(_) | ExprKind::Analysis(..) | ExprKind::Log2(_) => false,
                ExprKind::Width(_) | ExprKind::Lanes(_) | ExprKind::Float(_) => false,
                _ => true,
            }
    }

    /// A `Const`.
    pub fn constant(&mut self, expr: &Expr) -> Code {
        if let Some(name) = self.shared.get(expr) {
            return Code::call(name);
        }
        if self.is_truth(expr) || literal(expr).is_some() {
            let (ty, value) = (self.scalar(expr.ty), self.number(expr));
            return Code::call(quote!(int(#ty, #value)));
        }
        Code::call(match &expr.kind {
            ExprKind::Int(value) => {
                let (ty, value) = (self.scalar(expr.ty), tokens::int(*value));
                quote!(wide(#ty, #value))
            }
            ExprKind::Float(bits) if f64::from_bits(*bits).is_nan() => {
                let (ty, bits) = (self.scalar(expr.ty), tokens::hex(*bits));
                quote!(nan(#ty, #bits)?)
            }
            ExprKind::Float(bits) => {
                let (ty, value) = (self.scalar(expr.ty), tokens::double(f64::from_bits(*bits)));
                quote!(float(#ty, #value)?)
            }
            ExprKind::Symbol(symbol) => self.param(Role::Const, *symbol).into_token_stream(),
            ExprKind::Width(of) => self.width(*of, expr.ty),
            ExprKind::Lanes(of) => {
                let (ty, of) = (self.scalar(expr.ty), self.lanes(*of));
                quote!(count(#ty, #of.count() as u32)?)
            }
            ExprKind::Log2(operand) => {
                let operand = self.constant(operand).receiver();
                quote!(#operand.log2()?)
            }
            ExprKind::Apply { op, pred, flags, args } => {
                return self.apply(expr, *op, pred.as_ref(), *flags, args);
            }
            ExprKind::If(parts) => {
                let condition = self.condition(&parts[0]);
                let (yes, no) = (self.constant(&parts[1]), self.constant(&parts[2]));
                return Code::choice(&condition, &yes, &no);
            }
            ExprKind::Analysis(analysis, of) if self.is_symbol(*of) => {
                let (analysis, of) =
                    (tokens::path("Analysis", analysis), self.param(Role::Const, *of));
                quote!(#of.bound(#analysis))
            }
            ExprKind::Analysis(analysis, of) => {
                let (method, of) =
                    (format_ident!("{}", snake_case(analysis.name())), self.value(*of));
                quote!(plan.#method(#of))
            }
            _ => unreachable!("what is left is a condition or a literal"),
        })
    }

    fn is_symbol(&self, id: NodeId) -> bool {
        matches!(self.rule[id].kind, NodeKind::Symbol)
    }

    fn width(&mut self, of: ScalarId, ty: ScalarId) -> TokenStream {
        match self.holder(|it| it.scalar == of) {
            Some(holder) if of == ty && self.is_symbol(holder) => {
                let symbol = self.param(Role::Const, holder);
                quote!(#symbol.width())
            }
            Some(holder) if of == ty => {
                let holder = self.value(holder);
                quote!(plan.width(#holder))
            }
            Some(holder) if !self.is_symbol(holder) => {
                let (holder, ty) = (self.value(holder), self.scalar(ty));
                quote!(plan.width_as(#holder, #ty)?)
            }
            _ => {
                let (ty, of) = (self.scalar(ty), self.scalar(of));
                quote!(count(#ty, #of.width())?)
            }
        }
    }

    fn apply(
        &mut self,
        expr: &Expr,
        op: Op,
        pred: Option<&PredExpr>,
        flags: Flags,
        args: &[Expr],
    ) -> Code {
        if let Some(operand) = expr.complemented() {
            return Code::prefix(&quote!(!), self.constant(operand));
        }
        if let Some((operator, top)) = operator(op).filter(|_| flags.is_empty()) {
            let is_bare = |arg| literal(arg).is_some() && !self.is_bool(expr.ty);
            let a = match is_bare(&args[0]) && !is_bare(&args[1]) {
                true if op == Op::Sub && args[0].kind == ExprKind::Int(0) => {
                    return Code::prefix(&quote!(-), self.constant(&args[1]));
                }
                true => self.number(&args[0]),
                false => self.constant(&args[0]),
            };
            return Code::infix(a, &operator, top, self.number(&args[1]));
        }
        // A literal takes the type of the first operand that has one.
        let model = args.iter().find(|arg| literal(arg).is_none() || self.is_bool(arg.ty));
        let model = model.filter(|model| model.ty == args[0].ty);
        let mut operands = Vec::from_iter(pred.map(|pred| self.pred(pred)));
        for (index, arg) in args.iter().enumerate() {
            let has_model = arg.ty == args[0].ty && (model.is_some() || index > 0);
            operands.push(if has_model { self.number(arg) } else { self.typed(arg) }.0);
        }
        let with = (!flags.is_empty()).then(|| tokens::flags(flags)).into_iter();
        let to =
            (!op.is_compare() && expr.ty != args[0].ty).then(|| self.scalar(expr.ty)).into_iter();
        let name = self.words.op(op);
        Code::call(quote!(fold(#name(#(#operands),*) #(.with(#with))* #(.to(#to))*)?))
    }

    /// A `bool`.
    pub fn condition(&mut self, expr: &Expr) -> Code {
        if !self.is_truth(expr) {
            let value = self.constant(expr).receiver();
            return Code::call(quote!(#value.is_true()));
        }
        Code::call(match &expr.kind {
            ExprKind::Int(value) => (value & 1 != 0).to_token_stream(),
            ExprKind::SignBit => quote!(true),
            ExprKind::Apply { op: Op::ICmp, pred: Some(pred), args, .. } => {
                return self.compare(pred, &args[0], &args[1]);
            }
            ExprKind::Apply { args, .. } => {
                return Code::prefix(&quote!(!), self.condition(&args[0]));
            }
            ExprKind::If(parts) => return self.choice(parts),
            ExprKind::Fact(fact, args) => self.fact(*fact, args),
            ExprKind::PredIn(_, set) if set.0 == 0 => quote!(false),
            ExprKind::PredIn(PredExpr::Fixed(pred), set) => set.contains(*pred).into_token_stream(),
            ExprKind::PredIn(pred, set) => {
                let (is_one, pred, set) =
                    (set.0.is_power_of_two(), self.pred(pred), tokens::pred_set(*set));
                if is_one {
                    return Code(quote!(#pred == #set), Top::Compare);
                }
                quote!(matches!(#pred, #set))
            }
            ExprKind::PredEq(a, b) => {
                let (a, b) = (self.pred(a), self.pred(b));
                return Code(quote!(#a == #b), Top::Compare);
            }
            ExprKind::HasFlags(of, flags) => {
                let (value, flags) = (self.value(*of), tokens::flags(*flags));
                quote!(#value.has(#flags))
            }
            ExprKind::OneUse(of) => {
                let value = self.value(*of);
                quote!(plan.has_one_use(#value))
            }
            ExprKind::IsConstant(of) => {
                let value = self.value(*of);
                quote!(#value.is_constant())
            }
            ExprKind::IsLegal(of) => {
                let of = self.scalar(*of);
                quote!(plan.is_legal(#of))
            }
            _ => unreachable!("what is left is no truth"),
        })
    }

    fn choice(&mut self, parts: &[Expr; 3]) -> Code {
        let is =
            |part: &Expr, truth| matches!(part.kind, ExprKind::Int(n) if (n & 1 != 0) == truth);
        let [condition, yes, no] = parts.each_ref().map(|part| self.condition(part));
        if is(&parts[2], false) {
            Code::infix(condition, &quote!(&&), Top::And, yes)
        } else if is(&parts[1], true) {
            Code::infix(condition, &quote!(||), Top::Or, no)
        } else {
            Code::choice(&condition, &yes, &no)
        }
    }

    fn compare(&mut self, pred: &PredExpr, a: &Expr, b: &Expr) -> Code {
        let PredExpr::Fixed(fixed) = *pred else {
            let (a, pred, b) = (self.constant(a).receiver(), self.pred(pred), self.number(b));
            return Code::call(quote!(#a.is(#pred, #b)));
        };
        if literal(a).is_some() && literal(b).is_none() {
            return self.compare(&PredExpr::Fixed(fixed.swapped()), b, a);
        }
        if !matches!(fixed, Pred::EQ | Pred::NE) {
            let (a, method) = (self.constant(a).receiver(), format_ident!("{}", fixed.name()));
            let b = self.number(b);
            return Code::call(quote!(#a.#method(#b)));
        }
        if fixed == Pred::EQ
            && let Some((of, mask)) = masked_zero(a, b).filter(|&(of, _)| !self.is_symbol(of))
        {
            let (of, mask) = (self.value(of), self.number(mask));
            return Code::call(quote!(plan.masked_value_is_zero(#of, #mask)));
        }
        // `==` compares bits, so floats need no cast.
        let (a, b) = cast_from(a).zip(cast_from(b)).filter(|(a, b)| a.ty == b.ty).unwrap_or((a, b));
        let operator = if fixed == Pred::EQ { quote!(==) } else { quote!(!=) };
        let a =
            if self.is_truth(a) && self.is_truth(b) { self.condition(a) } else { self.constant(a) };
        Code::infix(a, &operator, Top::Compare, self.number(b))
    }

    fn fact(&mut self, fact: Fact, args: &[Arg]) -> TokenStream {
        let name = self.words.fact(fact);
        let operands = args.iter().map(|arg| match arg {
            Arg::Value(id) if self.is_symbol(*id) => {
                self.param(Role::Const, *id).into_token_stream()
            }
            Arg::Value(id) => self.value(*id).into_token_stream(),
            Arg::Const(expr) => self.constant(expr).0,
        });
        let claim = quote!(#name(#(#operands),*));
        match args.iter().all(|arg| matches!(arg, Arg::Const(_))) {
            true => quote!(#claim.holds()),
            false => quote!(plan.knows(#claim)),
        }
    }
}

fn cast_from(expr: &Expr) -> Option<&Expr> {
    if let ExprKind::Apply { op: Op::BitCast, args, .. } = &expr.kind { args.first() } else { None }
}

/// The value and the mask of what `MaskedValueIsZero` lowers to: `~knownZero(value) & mask == 0`.
fn masked_zero<'e>(a: &'e Expr, b: &Expr) -> Option<(NodeId, &'e Expr)> {
    let (ExprKind::Apply { op: Op::And, args, .. }, ExprKind::Int(0)) = (&a.kind, &b.kind) else {
        return None;
    };
    match args[0].complemented()?.kind {
        ExprKind::Analysis(Analysis::KnownZero, of) => Some((of, &args[1])),
        _ => None,
    }
}

/// The Rust operator for an operation that is defined everywhere.
fn operator(op: Op) -> Option<(TokenStream, Top)> {
    Some(match op {
        Op::Add => (quote!(+), Top::Sum),
        Op::Sub => (quote!(-), Top::Sum),
        Op::Mul => (quote!(*), Top::Product),
        Op::And => (quote!(&), Top::Bits(op)),
        Op::Or => (quote!(|), Top::Bits(op)),
        Op::Xor => (quote!(^), Top::Bits(op)),
        _ => return None,
    })
}
