//! Reading, keeping and changing flags.

use ops::{Flags, Op};
use rules_dsl::rule::{Inst, NodeId};

use super::scope::inst;
use super::writer::Writer;
use crate::cpp::{Code, Cond};

/// Each flag with the class that has it, if not `Instruction`, its getter and its setter.
const METHODS: [(Flags, &str, &str, &str); 13] = [
    (Flags::NUW, "", "hasNoUnsignedWrap", "setHasNoUnsignedWrap"),
    (Flags::NSW, "", "hasNoSignedWrap", "setHasNoSignedWrap"),
    (Flags::EXACT, "", "isExact", "setIsExact"),
    (Flags::DISJOINT, "PossiblyDisjointInst", "isDisjoint", "setIsDisjoint"),
    (Flags::NNEG, "", "hasNonNeg", "setNonNeg"),
    (Flags::SAMESIGN, "ICmpInst", "hasSameSign", "setSameSign"),
    (Flags::REASSOC, "", "hasAllowReassoc", "setHasAllowReassoc"),
    (Flags::NNAN, "", "hasNoNaNs", "setHasNoNaNs"),
    (Flags::NINF, "", "hasNoInfs", "setHasNoInfs"),
    (Flags::NSZ, "", "hasNoSignedZeros", "setHasNoSignedZeros"),
    (Flags::ARCP, "", "hasAllowReciprocal", "setHasAllowReciprocal"),
    (Flags::CONTRACT, "", "hasAllowContract", "setHasAllowContract"),
    (Flags::AFN, "", "hasApproxFunc", "setHasApproxFunc"),
];

impl Writer<'_> {
    /// The flags that a node may have.
    pub fn carried(&self, id: NodeId) -> Flags {
        match inst(self.rule, id) {
            Some(inst)
                if inst.op == Op::Select && self.set(self.rule[id].ty.scalar).floats == 0 =>
            {
                Flags::NONE
            }
            Some(inst) => inst.op.flags(),
            None => Flags::NONE,
        }
    }

    /// Whether a source instruction is one on which fast-math flags can be read and set.
    fn takes_fast_math(&self, id: NodeId) -> Cond {
        let set = self.set(self.rule[id].ty.scalar);
        let is_select = inst(self.rule, id).is_some_and(|inst| inst.op == Op::Select);
        match is_select && (set.ints != 0 || set.ptrs != 0) {
            true => Cond::call(format!("isa<FPMathOperator>({})", self.values[id.0])),
            false => Cond::Known(true),
        }
    }

    /// A source instruction, for calling the methods of `class`, or with none, of `Instruction`.
    pub fn holder(&mut self, id: NodeId, class: &str) -> Code {
        let plain = self.instruction(id);
        match class {
            "" => plain,
            _ if id == self.rule.root => Code::of(format!("cast<{class}>(I)")),
            _ => Code::Pointee(format!("cast<{class}>({})", self.values[id.0])),
        }
    }

    fn is_address(&self, id: NodeId) -> bool {
        inst(self.rule, id).is_some_and(|inst| inst.op == Op::Gep)
    }

    pub fn has_flags(&mut self, id: NodeId, flags: Flags) -> Cond {
        if !self.carried(id).contains(flags) {
            return Cond::Known(false);
        }
        if self.is_address(id) {
            return self.has_address_flags(id, flags);
        }
        let mut tests = Vec::new();
        for (flag, class, getter, _) in METHODS.iter().filter(|it| flags.contains(it.0)) {
            tests.extend(Flags::FAST.contains(*flag).then(|| self.takes_fast_math(id)));
            tests.push(Cond::call(self.holder(id, class).dot(format_args!("{getter}()"))));
        }
        Cond::all(tests)
    }

    /// Whether a new instruction gets one flag.
    pub fn gets(&mut self, new: &Inst, flag: Flags) -> Cond {
        let mut ways = vec![Cond::Known(new.flags.contains(flag))];
        for (_, from) in new.kept.iter().filter(|(flags, _)| flags.contains(flag)) {
            let is_open =
                |id: &&NodeId| inst(self.rule, **id).is_none_or(|it| !it.flags.contains(flag));
            let open: Vec<NodeId> = from.iter().filter(is_open).copied().collect();
            ways.push(Cond::all(open.into_iter().map(|id| self.has_flags(id, flag))));
        }
        self.body.simplified(Cond::any(ways))
    }

    /// The `FMFSource` of a new instruction, if it may get any fast-math flag.
    pub fn fast_math(&mut self, new: &Inst) -> Option<String> {
        let is_plain = |writer: &Self, id: &NodeId| {
            writer.carried(*id).contains(Flags::FAST)
                && writer.takes_fast_math(*id) == Cond::Known(true)
        };
        let whole = |(flags, from): &&(Flags, Vec<NodeId>)| {
            flags.contains(Flags::LICENCES) && from.iter().all(|id| is_plain(self, id))
        };
        let (base, from) = new.kept.iter().find(whole).cloned().unwrap_or_default();
        let others = new.kept.iter().filter(|it| (it.0, &it.1) != (base, &from));
        let others = others.fold(new.flags, |flags, kept| flags | kept.0);
        let own = if base.is_empty() { others } else { others | !base } & Flags::FAST;
        let objects: Vec<Code> = from.iter().map(|&id| self.instruction(id)).collect();
        let pointer = |object: &Code| match object {
            Code::Pointee(name) => name.clone(),
            _ => "&I".into(),
        };
        let common = objects.iter().map(|object| object.dot("getFastMathFlags()"));
        let common = common.reduce(|a, b| a.infix("&", &b));
        if own.is_empty() {
            return match &objects[..] {
                [only] => Some(pointer(only)),
                [a, b] => Some(format!("FMFSource::intersect({}, {})", pointer(a), pointer(b))),
                _ => common.map(|flags| flags.to_string()),
            };
        }
        let name = self.names.fresh("FMF");
        match &common {
            Some(flags) => self.body.declare("FastMathFlags ", &name, flags),
            None => self.body.run(format_args!("FastMathFlags {name}")),
        }
        for (flag, _, getter, _) in METHODS.iter().filter(|it| own.contains(it.0)) {
            let value = match self.gets(new, *flag) {
                Cond::Known(false) if common.is_none() => continue,
                Cond::Known(true) => String::new(),
                other => other.to_string(),
            };
            self.body.run(format_args!("{name}.set{}({value})", &getter["has".len()..]));
        }
        Some(name)
    }

    /// Gives up if the root has all the flags that the rule adds.
    pub fn guard_edits(&mut self) {
        for edit in self.rule.edits.iter().filter(|edit| !edit.add.is_empty()) {
            if edit.add.intersects(Flags::FAST) {
                self.body.require(self.takes_fast_math(edit.node));
            }
            let lacks_one = !self.has_flags(edit.node, edit.add);
            self.body.require(lacks_one);
        }
    }

    /// The statements that change the flags of source instructions.
    pub fn edits(&mut self) -> Vec<String> {
        let mut statements = Vec::new();
        for edit in &self.rule.edits {
            let (id, carried) = (edit.node, self.carried(edit.node));
            let (mut drop, add) = (edit.drop & carried, edit.add & carried);
            let mut changes = Vec::new();
            if drop.contains(Flags::RANGE) && self.is_address(id) {
                let gep = self.holder(id, "GetElementPtrInst");
                changes.push(format!("dropPoisonOfSteps({gep})"));
            } else if drop.contains(Flags::RANGE) {
                let call = self.instruction(id);
                changes.push(format!("dropPoisonAttributes({call})"));
            }
            if drop.contains(Flags::FAST) {
                changes.push(
                    self.instruction(id).dot("copyFastMathFlags(FastMathFlags())").to_string(),
                );
                drop -= Flags::FAST;
            }
            for (flag, class, _, setter) in METHODS.iter().filter(|it| (add | drop).contains(it.0))
            {
                let call = format!("{setter}({})", add.contains(*flag));
                changes.push(self.holder(id, class).dot(call).to_string());
            }
            statements.extend(changes.into_iter().map(|change| match self.takes_fast_math(id) {
                Cond::Known(_) => change,
                test => format!("if ({test})\n{change}"),
            }));
        }
        statements
    }
}
