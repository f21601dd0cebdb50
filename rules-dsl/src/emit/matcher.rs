//! An automaton as nested `match`, `if` and `for`.
//!
//! Values are named by their path: the root `r` has the operands `a` and `b`, and `b` has `ba` and
//! `bb`. The predicate of the root is `p`, and that of `b` is `pb`. `of_b` is the operands of `b`
//! before they are put in order.

use std::collections::HashSet;

use ops::{Op, TypeSet};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::function::{MAX_PARAMS, Param, Role};
use super::names::Names;
use super::tokens;
use super::vocabulary::Vocabulary;
use crate::automaton::{
    Answer, Automaton, Block, Guard, Opening, Path, Pattern, Question, Scalar, Step, Way,
};
use crate::rule::Shape;

/// A rule's function, as the automaton calls it.
pub(super) struct Leaf<'a> {
    pub place: usize,
    pub name: Ident,
    pub pattern: &'a Pattern<'a>,
    pub params: Vec<Param>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Variable {
    Value(Path),
    Pred(Path),
    Operands(Path),
}

impl Variable {
    fn name(&self) -> Ident {
        let letters =
            |path: &Path| path.iter().map(|&at| char::from(b'a' + at)).collect::<String>();
        match self {
            Variable::Value(path) if path.is_empty() => format_ident!("r"),
            Variable::Value(path) => format_ident!("{}", letters(path)),
            Variable::Pred(path) => format_ident!("p{}", letters(path)),
            Variable::Operands(path) => {
                format_ident!("of_{}", Variable::Value(path.clone()).name())
            }
        }
    }
}

struct Printer<'a> {
    parts: &'a [Block],
    leaves: &'a [Leaf<'a>],
    names: &'a mut Names,
    words: &'a Vocabulary,
    /// The variables in scope.
    scope: Vec<Variable>,
    /// Those that the function being printed has read.
    read: HashSet<Variable>,
    /// The operations and predicates that enclosing code has found, which name a part.
    context: Vec<&'static str>,
    functions: Vec<TokenStream>,
    /// Whether the root's operands are the values of a question.
    is_case: bool,
}

pub(super) fn emit(
    root: &'static str,
    is_case: bool,
    automaton: &Automaton,
    leaves: &[Leaf],
    names: &mut Names,
    words: &Vocabulary,
) -> TokenStream {
    let mut printer = Printer {
        parts: &automaton.parts,
        leaves,
        names,
        words,
        scope: vec![Variable::Value(Path::new())],
        read: HashSet::new(),
        context: vec![root],
        is_case,
        functions: Vec::new(),
    };
    let (body, parts) = (printer.block(&automaton.start), printer.functions);
    quote! {
        /// Finds every way in which the source of a rule matches at `r`.
        pub fn find<H: Host>(m: &mut Matcher<H>, r: &Node<H>) { #body }

        #(#parts)*
    }
}

impl Printer<'_> {
    fn variable(&mut self, variable: Variable) -> Ident {
        let name = variable.name();
        self.read.insert(variable);
        name
    }

    fn value(&mut self, path: &Path) -> Ident {
        self.variable(Variable::Value(path.clone()))
    }

    fn pred(&mut self, path: &Path) -> Ident {
        self.variable(Variable::Pred(path.clone()))
    }

    fn block(&mut self, block: &[Step]) -> TokenStream {
        let (scope, mut code) = (self.scope.len(), TokenStream::new());
        for (at, step) in block.iter().enumerate() {
            // Operands that are put in order in several ways are read once.
            if let Some(path) = ordered(step)
                && block[at + 1..].iter().any(|later| ordered(later) == Some(path))
                && !self.scope.contains(&Variable::Operands(path.clone()))
            {
                let (operands, variable) = (self.operands(path), Variable::Operands(path.clone()));
                let name = variable.name();
                code.extend(quote!(let #name = #operands;));
                self.scope.push(variable);
            }
            code.extend(self.step(step));
        }
        self.scope.truncate(scope);
        code
    }

    fn operands(&mut self, path: &Path) -> TokenStream {
        let variable = Variable::Operands(path.clone());
        if self.scope.contains(&variable) {
            return self.variable(variable).into_token_stream();
        }
        if self.is_case && path.is_empty() {
            return quote!(&[m.given(0), m.given(1)]);
        }
        let of = self.value(path);
        quote!(&m.operands(#of))
    }

    fn step(&mut self, step: &Step) -> TokenStream {
        let (scope, context) = (self.scope.len(), self.context.len());
        let code = match step {
            Step::Ask(Question::Open(path, opening), arms) if !may_fail(*opening) => {
                let (bound, call) = self.open(path, *opening);
                let body = self.block(&arms[0].1);
                match opening.loops() {
                    true => quote!(for #bound in #call { #body }),
                    false => quote!(let #bound = #call; #body),
                }
            }
            Step::Ask(_, arms) if arms.len() == 1 => self.chain(step),
            Step::Ask(question, arms) => {
                let asked = self.asked(question);
                let arms = arms.iter().map(|(answer, block)| self.arm(*answer, block));
                quote!(match #asked { #(#arms)* _ => {} })
            }
            _ => {
                let call = self.call(step);
                quote!(#call;)
            }
        };
        self.scope.truncate(scope);
        self.context.truncate(context);
        code
    }

    fn arm(&mut self, answer: Answer, block: &[Step]) -> TokenStream {
        let context = self.context.len();
        let pattern = self.pattern(answer);
        let code = match block {
            [call @ (Step::Accept(_) | Step::Call(_))] => {
                let call = self.call(call);
                quote!(#pattern => #call,)
            }
            _ => {
                let body = self.block(block);
                quote!(#pattern => { #body })
            }
        };
        self.context.truncate(context);
        code
    }

    /// One `if` for a test and those that alone follow it.
    fn chain(&mut self, first: &Step) -> TokenStream {
        let (mut links, mut rest) = (Vec::new(), std::slice::from_ref(first));
        let mut last_test = (0, rest);
        while let [Step::Ask(question, arms)] = rest
            && let [(answer, below)] = &arms[..]
            && !matches!(question, Question::Open(_, opening) if opening.loops())
        {
            links.push((question, *answer));
            rest = below;
            if !matches!(question, Question::Open(_, opening) if !may_fail(*opening)) {
                last_test = (links.len(), rest);
            }
        }
        let links =
            links[..last_test.0].iter().map(|&(question, answer)| self.link(question, answer));
        let links: Vec<_> = links.collect();
        let body = self.block(last_test.1);
        quote!(if #(#links)&&* { #body })
    }

    fn link(&mut self, question: &Question, answer: Answer) -> TokenStream {
        if let Question::Open(path, opening) = question {
            let (bound, call) = self.open(path, *opening);
            return match may_fail(*opening) {
                true => quote!(let Some(#bound) = #call),
                false => quote!(let #bound = #call),
            };
        }
        let (asked, pattern) = (self.asked(question), self.pattern(answer));
        match answer {
            Answer::Yes => asked,
            Answer::Op(Op::Gep) => quote!(matches!(#asked, #pattern)),
            Answer::Preds(set) if !set.0.is_power_of_two() => quote!(matches!(#asked, #pattern)),
            _ => quote!(#asked == #pattern),
        }
    }

    fn pattern(&mut self, answer: Answer) -> TokenStream {
        match answer {
            Answer::Op(op) if op.is_computed() => self.context.push(op.name()),
            Answer::Preds(set) => self.context.extend(set.iter().take(1).map(|pred| pred.name())),
            _ => {}
        }
        match answer {
            Answer::Yes => quote!(true),
            // A constant expression may be an address too.
            Answer::Op(Op::Gep) => quote!(Op::Gep | Op::Opaque),
            Answer::Op(op) => tokens::op(op),
            Answer::Preds(set) => tokens::pred_set(set),
            Answer::Int(number) => tokens::int(number).into_token_stream(),
            Answer::Poison => quote!(ALL_POISON),
            Answer::Undef => quote!(ALL_UNDEF),
        }
    }

    /// The pattern that an opening binds, and the call that gives it.
    fn open(&mut self, path: &Path, opening: Opening) -> (TokenStream, TokenStream) {
        let first = self.scope.len();
        let operands =
            opening.operands().map(|index| Variable::Value([&path[..], &[index]].concat()));
        self.scope.extend(operands);
        let names: Vec<_> = self.scope[first..].iter().map(Variable::name).collect();
        let all = quote!([#(#names),*]);
        let method = |way| match way {
            Way::Written => "written",
            Way::Either => "either",
            Way::ConstantLast => "constant_last",
            Way::ConstantFirst => "constant_first",
        };
        match opening {
            Opening::Operand(index) if self.is_case && path.is_empty() => {
                let index = tokens::int(index);
                (quote!(#(#names)*), quote!(&m.given(#index)))
            }
            Opening::Operand(index) => {
                let (of, index) = (self.value(path), tokens::int(index));
                (quote!(#(#names)*), quote!(&m.operand::<#index>(#of)))
            }
            Opening::Pair(Way::Written) => (all, self.operands(path)),
            Opening::Pair(way) => {
                let (method, operands) = (format_ident!("{}", method(way)), self.operands(path));
                (all, quote!(m.#method(#operands)))
            }
            Opening::Compare(_) if self.is_case && path.is_empty() => {
                let (of, pred, operands) =
                    (self.value(path), Variable::Pred(Path::new()), self.operands(path));
                let name = pred.name();
                self.scope.push(pred);
                (quote!((#name, #all)), quote!((m.pred(#of), #operands)))
            }
            Opening::Compare(way) => {
                let (method, operands) =
                    (format_ident!("compare_{}", method(way)), self.operands(path));
                let (of, pred) = (self.value(path), Variable::Pred(path.clone()));
                let name = pred.name();
                self.scope.push(pred);
                (quote!((#name, #all)), quote!(m.#method(#of, #operands)))
            }
            Opening::Select => {
                let select = self.ask("select", path);
                (all, quote!(m.select_either(&#select)))
            }
            Opening::Address => {
                let address = self.ask("address", path);
                (all, quote!(&#address))
            }
        }
    }

    /// `m.method(value)`.
    fn ask(&mut self, method: &str, path: &Path) -> TokenStream {
        let (method, value) = (format_ident!("{method}"), self.value(path));
        quote!(m.#method(#value))
    }

    fn asked(&mut self, question: &Question) -> TokenStream {
        match question {
            Question::Op(path) => {
                let value = self.value(path);
                quote!(#value.op)
            }
            Question::HasFlags(path, flags) => {
                let (value, flags) = (self.value(path), tokens::flags(*flags));
                quote!(#value.has(#flags))
            }
            Question::MayGain(flags) => {
                let (root, flags) = (self.value(&Path::new()), tokens::flags(*flags));
                quote!(m.may_gain(#root, #flags))
            }
            Question::Same(a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                quote!(#a == #b)
            }
            Question::IsVariable(path) => {
                let value = self.value(path);
                quote!(!#value.is_constant())
            }
            Question::MayAnswer(path, or_constant) => self.property(
                path,
                if *or_constant { "is_computed_or_constant" } else { "is_computed" },
            ),
            Question::Pred(path) => {
                let pred = self.pred(path);
                quote!(#pred)
            }
            Question::SamePred(a, b) => {
                let (a, b) = (self.pred(a), self.pred(b));
                quote!(#a == #b)
            }
            Question::Int(path) => {
                let value = self.value(path);
                quote!(#value.int)
            }
            Question::AboveIntMin(path) => self.ask("above_int_min", path),
            Question::IsSplat(path) => self.ask("is_splat", path),
            Question::IsDefined(path) => self.ask("is_defined", path),
            Question::Open(path, opening) => self.open(path, *opening).1,
            Question::Guard(guard) => self.guard(guard),
        }
    }

    /// `value.method()`.
    fn property(&mut self, path: &Path, method: &str) -> TokenStream {
        let (value, method) = (self.value(path), format_ident!("{method}"));
        quote!(#value.#method())
    }

    fn scalar(&mut self, scalar: &Scalar) -> TokenStream {
        self.property(&scalar.of, if scalar.pair { "field" } else { "scalar" })
    }

    fn guard(&mut self, guard: &Guard) -> TokenStream {
        let mut both = |a, b, method| (self.property(a, method), self.property(b, method));
        let (a, b) = match guard {
            Guard::SameLanes(a, b) => both(a, b, "lanes"),
            Guard::SameWidth(a, b) => both(a, b, "width"),
            Guard::Narrower(a, b) => {
                let (a, b) = both(a, b, "width");
                return quote!(#a < #b);
            }
            Guard::In(Scalar { of, pair: false }, TypeSet::INT) => {
                return self.property(of, "is_int");
            }
            Guard::In(Scalar { of, pair: false }, set) => {
                let (value, set) = (self.value(of), self.words.set(*set));
                return quote!(#value.is_in(#set));
            }
            Guard::In(field, set) => {
                let (field, set) = (self.scalar(field), self.words.set(*set));
                return quote!(#set.contains(#field));
            }
            Guard::Shape(path, shape) => return has_shape(&self.property(path, "lanes"), *shape),
            Guard::SameSize(a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                return quote!(same_size(#a.ty, #b.ty));
            }
            Guard::SameType(a, b) => {
                let (a, b) = (self.value(a), self.value(b));
                (quote!(#a.ty), quote!(#b.ty))
            }
            Guard::Is(scalar, ty) => {
                (self.scalar(scalar), self.words.scalar(*ty).into_token_stream())
            }
            Guard::SameScalar(a, b) => (self.scalar(a), self.scalar(b)),
        };
        quote!(#a == #b)
    }

    fn call(&mut self, step: &Step) -> TokenStream {
        match *step {
            Step::Accept(leaf) => self.found(&self.leaves[leaf]),
            Step::Call(part) => self.part(&self.parts[part]),
            Step::Ask(..) => self.step(step),
        }
    }

    fn found(&mut self, Leaf { place, name, pattern, params }: &Leaf) -> TokenStream {
        let mut by_role = [const { Vec::new() }; 3];
        for Param { role, node } in params {
            let path = pattern.path(*node);
            let arg = if *role == Role::Pred { self.pred(&path) } else { self.value(&path) };
            by_role[*role as usize].push(arg);
        }
        let (preds, others) = (&by_role[0], by_role[1..].concat());
        let args = match preds.len() {
            _ if params.len() > MAX_PARAMS => quote!(#([#(#by_role),*]),*),
            0 => quote!(#(#others),*),
            _ => quote!(#(#preds),*; #(#others),*),
        };
        let parts: Vec<_> = pattern.parts.iter().map(|&id| self.value(&pattern.path(id))).collect();
        let parts = (!parts.is_empty()).then(|| quote!(, [#(#parts),*]));
        let place = Literal::usize_unsuffixed(*place);
        quote!(found!(m, #place, #name(#args) #parts))
    }

    /// Prints a part as a function of the variables that it reads, and gives the call.
    fn part(&mut self, block: &[Step]) -> TokenStream {
        let context = self.context[..self.context.len().min(4)].join(" ");
        let name = self.names.function(&format!("find {context}"));
        let (outer, at) = (std::mem::take(&mut self.read), self.functions.len());
        let body = self.block(block);
        let read = std::mem::replace(&mut self.read, outer);
        let passed: Vec<_> = self.scope.iter().filter(|it| read.contains(it)).cloned().collect();
        let types = passed.iter().map(|variable| match variable {
            Variable::Value(_) => quote!(&Node<H>),
            Variable::Operands(_) => quote!(&Operands<H>),
            Variable::Pred(_) => quote!(Pred),
        });
        let args: Vec<_> = passed.iter().map(|variable| self.variable(variable.clone())).collect();
        let function = quote! {
            #[inline(never)]
            fn #name<H: Host>(m: &mut Matcher<H>, #(#args: #types),*) { #body }
        };
        self.functions.insert(at, function);
        quote!(#name(m, #(#args),*))
    }
}

/// The instruction whose first two operands a step puts in order.
fn ordered(step: &Step) -> Option<&Path> {
    match step {
        Step::Ask(Question::Open(path, Opening::Pair(_) | Opening::Compare(_)), _) => Some(path),
        _ => None,
    }
}

fn may_fail(opening: Opening) -> bool {
    match opening {
        Opening::Pair(way) | Opening::Compare(way) => {
            matches!(way, Way::ConstantLast | Way::ConstantFirst)
        }
        Opening::Address => true,
        Opening::Operand(_) | Opening::Select => false,
    }
}

fn has_shape(lanes: &TokenStream, shape: Shape) -> TokenStream {
    match shape {
        Shape::Exactly(wanted) => {
            let wanted = tokens::lanes(wanted);
            quote!(#lanes == #wanted)
        }
        Shape::Fixed => quote!(is_fixed(#lanes)),
        Shape::Vector => quote!(#lanes.is_vector()),
        Shape::Sized => quote!(!#lanes.is_scalable()),
        Shape::Among { scalar, counts } => {
            let counts = (1..=128).filter(|count| counts >> (count - 1) & 1 != 0).map(tokens::int);
            let is_among = quote!(has_length(#lanes, &[#(#counts),*]));
            if scalar { quote!((!#lanes.is_vector() || #is_among)) } else { is_among }
        }
        Shape::Any => quote!(true),
    }
}
