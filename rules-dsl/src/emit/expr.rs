//! A rule's types, predicates and constant expressions as Rust. `?` leaves where one is undefined.

use ops::{Flags, Op, Pred};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::tokens;
use crate::reading::Reading;
use crate::rule::{
    Arg, Expr, ExprKind, NodeId, NodeKind, PredExpr, Rule, ScalarId, Shape, ShapeId, Ty,
};

/// The variables of a rule's function.
pub(super) struct Variables<'a> {
    pub rule: &'a Rule,
    pub readings: &'a [Reading],
    /// By node: its value in the IR, or its term in the plan.
    pub values: Vec<Ident>,
    /// By node: the `Const` of a symbol.
    pub symbols: Vec<Option<Ident>>,
    pub scalars: Vec<Ident>,
    pub preds: Vec<Ident>,
}

/// Whether the code for `expr` borrows the context mutably.
pub(super) fn asks(expr: &Expr) -> bool {
    expr.any(&mut |inner| {
        matches!(inner.kind, ExprKind::Analysis(..) | ExprKind::Fact(..) | ExprKind::OneUse(_))
    })
}

impl Variables<'_> {
    /// The last source value whose type passes `test`. Types are read from it.
    pub fn holder(&self, test: impl Fn(Ty) -> bool) -> Option<NodeId> {
        let mut values = self.rule.source().rev().filter(|(id, _)| self.readings[id.0].is_value);
        values.find(|(_, node)| test(node.ty)).map(|(id, _)| id)
    }

    pub fn scalar(&self, id: ScalarId) -> TokenStream {
        let single = self.rule.types.scalars[id.0].single();
        single.map_or_else(|| self.scalars[id.0].to_token_stream(), tokens::scalar)
    }

    pub fn lanes(&self, id: ShapeId) -> TokenStream {
        if let Shape::Exactly(lanes) = self.rule.types.shapes[id.0] {
            return tokens::lanes(lanes);
        }
        let holder = &self.values[self.holder(|ty| ty.shape == id).unwrap_or(self.rule.root).0];
        quote!(cx.lanes(#holder))
    }

    pub fn ty(&self, ty: Ty) -> TokenStream {
        if let Some(holder) = self.holder(|other| other == ty) {
            let holder = &self.values[holder.0];
            return quote!(cx.ty(#holder));
        }
        let (scalar, lanes) = (self.scalar(ty.scalar), self.lanes(ty.shape));
        let pair = ty.pair.then(|| quote!(.pair()));
        quote!(#scalar.with_lanes(#lanes) #pair)
    }

    pub fn pred(&self, pred: &PredExpr) -> TokenStream {
        match pred {
            PredExpr::Fixed(pred) => tokens::pred(*pred),
            PredExpr::Var(variable) => self.preds[*variable].to_token_stream(),
            PredExpr::Apply(function, args) => {
                let (function, args) =
                    (tokens::path("PredFn", function), args.iter().map(|arg| self.pred(arg)));
                quote!(#function.apply(&[#(#args),*])?)
            }
        }
    }

    /// A `Const`.
    pub fn constant(&self, expr: &Expr) -> TokenStream {
        let ty = self.scalar(expr.ty);
        match &expr.kind {
            ExprKind::Int(value) => {
                let value = tokens::int(*value);
                quote!(Const::int(#ty, #value))
            }
            ExprKind::Float(bits) => {
                let bits = tokens::hex(*bits);
                quote!(Const::from_double(#ty, #bits)?)
            }
            ExprKind::SignBit => quote!(Const::sign_bit(#ty)),
            ExprKind::Symbol(symbol) => self.symbols[symbol.0].to_token_stream(),
            ExprKind::Width(of) => {
                let of = self.scalar(*of);
                quote!(Const::count(#ty, #of.width())?)
            }
            ExprKind::Lanes(of) => {
                let of = self.lanes(*of);
                quote!(Const::count(#ty, #of.count() as u32)?)
            }
            ExprKind::Log2(operand) => {
                let operand = self.operand(operand);
                quote!(#operand.log2()?)
            }
            ExprKind::Apply { op, pred, flags, args } => {
                if let Some(operator) = operator(expr) {
                    let (a, b) = (self.operand(&args[0]), self.operand(&args[1]));
                    return quote!(#a #operator #b);
                }
                let pred = pred.as_ref().map(|pred| self.pred(pred));
                let operation = tokens::operation(*op, pred, Some(tokens::flags(*flags)));
                let args = args.iter().map(|arg| self.constant(arg));
                quote!(fold(#operation, #ty, &[#(#args),*])?)
            }
            ExprKind::If(parts) => {
                let (yes, no) = (self.constant(&parts[1]), self.constant(&parts[2]));
                let condition = self.condition(&parts[0]);
                quote!(if #condition { #yes } else { #no })
            }
            ExprKind::Analysis(analysis, of) => {
                let (analysis, value) = (tokens::path("Analysis", analysis), &self.values[of.0]);
                match &self.symbols[of.0] {
                    Some(symbol) => quote!(#analysis.of(#symbol)),
                    None => quote!(cx.bound(#analysis, #value)),
                }
            }
            _ => {
                let condition = self.condition(expr);
                quote!(Const::bool(#condition))
            }
        }
    }

    /// A `Const` that binds as tightly as a call.
    pub fn operand(&self, expr: &Expr) -> TokenStream {
        let code = self.constant(expr);
        let loose = operator(expr).is_some() || matches!(expr.kind, ExprKind::If(_));
        if loose { quote!((#code)) } else { code }
    }

    /// A `bool`.
    pub fn condition(&self, expr: &Expr) -> TokenStream {
        let grouped = |expr: &Expr| {
            let code = self.condition(expr);
            quote!((#code))
        };
        match &expr.kind {
            ExprKind::Int(value) => (value & 1 != 0).to_token_stream(),
            ExprKind::Apply { op: Op::ICmp, pred: Some(pred), flags: Flags::NONE, args } => {
                let (a, b) = (self.operand(&args[0]), &args[1]);
                let (tight, plain, code) = (self.operand(b), self.constant(b), self.pred(pred));
                match pred {
                    PredExpr::Fixed(Pred::EQ) => quote!(#a == #tight),
                    PredExpr::Fixed(Pred::NE) => quote!(#a != #tight),
                    _ => quote!(#a.is(#code, #plain)),
                }
            }
            ExprKind::Apply { op: Op::Xor, args, .. } if is_bool(&args[1], true) => {
                let operand = grouped(&args[0]);
                quote!(!#operand)
            }
            ExprKind::If(parts) => {
                let [condition, yes, no] = [0, 1, 2].map(|part| grouped(&parts[part]));
                match () {
                    () if is_bool(&parts[2], false) => quote!(#condition && #yes),
                    () if is_bool(&parts[1], true) => quote!(#condition || #no),
                    () => quote!(if #condition { #yes } else { #no }),
                }
            }
            ExprKind::Fact(fact, args) => self.fact(tokens::fact(*fact), args),
            ExprKind::PredIn(pred, set) => {
                let (pred, set) = (self.pred(pred), tokens::pred_set(*set));
                quote!((#set).contains(#pred))
            }
            ExprKind::PredEq(a, b) => {
                let (a, b) = (self.pred(a), self.pred(b));
                quote!(#a == #b)
            }
            ExprKind::HasFlags(of, flags) => {
                let (value, flags) = (&self.values[of.0], tokens::flags(*flags));
                quote!(cx.flags(#value).contains(#flags))
            }
            ExprKind::OneUse(of) => {
                let value = &self.values[of.0];
                quote!(cx.has_one_use(#value))
            }
            ExprKind::IsConstant(of) => {
                let value = &self.values[of.0];
                quote!(cx.is_constant(#value))
            }
            ExprKind::IsLegal(of) => {
                let of = self.scalar(*of);
                quote!(cx.is_legal(#of))
            }
            _ => {
                let value = self.operand(expr);
                quote!(#value.is_true())
            }
        }
    }

    fn fact(&self, fact: TokenStream, args: &[Arg]) -> TokenStream {
        let constant = |arg: &Arg| match arg {
            Arg::Const(expr) => Some(self.constant(expr)),
            Arg::Value(_) => None,
        };
        if args.iter().all(|arg| matches!(arg, Arg::Const(_))) {
            let constants = args.iter().map(constant);
            return quote!(#fact.holds(&[#(#constants),*]));
        }
        let operands = args.iter().map(|arg| match arg {
            Arg::Value(id) if !matches!(self.rule[*id].kind, NodeKind::Symbol) => {
                let value = &self.values[id.0];
                quote!(Operand::Value(#value))
            }
            Arg::Value(id) => {
                let symbol = &self.symbols[id.0];
                quote!(Operand::Const(#symbol))
            }
            Arg::Const(_) => {
                let constant = constant(arg);
                quote!(Operand::Const(#constant))
            }
        });
        if args.iter().any(|arg| matches!(arg, Arg::Const(expr) if asks(expr))) {
            quote!(({ let args = [#(#operands),*]; cx.fact(#fact, &args) }))
        } else {
            quote!(cx.fact(#fact, &[#(#operands),*]))
        }
    }
}

fn is_bool(expr: &Expr, wanted: bool) -> bool {
    matches!(expr.kind, ExprKind::Int(value) if (value & 1 != 0) == wanted)
}

/// The Rust operator for an operation that is defined everywhere.
fn operator(expr: &Expr) -> Option<TokenStream> {
    let ExprKind::Apply { op, flags: Flags::NONE, .. } = expr.kind else { return None };
    Some(match op {
        Op::Add => quote!(+),
        Op::Sub => quote!(-),
        Op::Mul => quote!(*),
        Op::And => quote!(&),
        Op::Or => quote!(|),
        Op::Xor => quote!(^),
        _ => return None,
    })
}
