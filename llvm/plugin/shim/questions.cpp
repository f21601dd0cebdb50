// What Rust asks while it combines. The function is still as it was read.

#include "calls.h"
#include "copy.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/GlobalAlias.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace peep {

/// The most intervals of a `!range` that are read. Many loads may share a long one.
constexpr unsigned MaxIntervals = 32;

/// As LLVM's own, which searches the module's flags even where they cannot matter.
static bool isInterposable(const GlobalValue &Global) {
  return Global.isDSOLocal() ? GlobalValue::isInterposableLinkage(Global.getLinkage())
                             : Global.isInterposable();
}

/// The callee, if its attributes hold of this call. A bundle may do more than the callee does, and
/// the attributes of a definition may have been inferred from a body that is not the one that runs.
static const Function *believedCallee(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  bool IsBelieved = Callee && Callee->getCallingConv() == Call.getCallingConv() &&
                    !Call.hasOperandBundles() &&
                    (Callee->isDeclaration() || !isInterposable(*Callee));
  return IsBelieved ? Callee : nullptr;
}

static void declareRange(Declared &Facts, const ConstantRange &Range) {
  if (Range.getBitWidth() > 128 || Range.isEmptySet() || Range.isFullSet())
    return;
  Facts.HasRange = true;
  Facts.Least = laneOf(Range.getLower()), Facts.Greatest = laneOf(Range.getUpper() - 1);
}

static void declare(Declared &Facts, AttributeSet Attributes, bool NullIsValid) {
  for (Attribute A : Attributes) {
    switch (A.isStringAttribute() ? Attribute::None : A.getKindAsEnum()) {
    case Attribute::NonNull:
      Facts.NonNull = true;
      break;
    case Attribute::Dereferenceable:
      Facts.NonNull |= !NullIsValid;
      [[fallthrough]];
    case Attribute::NoUndef:
      Facts.NoUndef = true;
      break;
    case Attribute::NoFPClass:
      Facts.RuledOut = A.getNoFPClass();
      break;
    case Attribute::Range:
      declareRange(Facts, A.getRange());
      break;
    default:
      break;
    }
  }
}

static Object objectOf(const Copy &C, const Value *V) {
  if (auto *Slot = dyn_cast<AllocaInst>(V)) {
    std::optional<TypeSize> Bytes = Slot->getAllocationSize(*C.Layout);
    uint64_t Size = Bytes && Bytes->isFixed() ? Bytes->getFixedValue() : 0;
    // Slots whose lifetimes are apart, or that are freed early, may share an address.
    bool IsDistinct = Size && Slot->getParent()->isEntryBlock() && !C.HasLifetimes;
    return {Size, Slot->getAlign().value(), true, IsDistinct};
  }
  auto *Global = dyn_cast<GlobalObject>(V);
  if (!Global || isa<GlobalIFunc>(V) || Global->hasExternalWeakLinkage() ||
      Global->isAbsoluteSymbolRef())
    return {0, 1, false, false};
  // Of a function, or of what may take a variable's place, only that it exists is known.
  auto *Variable = dyn_cast<GlobalVariable>(V);
  if (!Variable || isInterposable(*Variable) || Variable->hasAppendingLinkage())
    return {0, 1, true, false};
  Type *T = Variable->getValueType();
  bool IsSized = T->isSized() && !T->isScalableTy();
  uint64_t Size = IsSized ? C.Layout->getTypeAllocSize(T).getFixedValue() : 0;
  Align Natural = IsSized ? C.Layout->getABITypeAlign(T) : Align(1);
  return {Size, Variable->getAlign().value_or(Natural).value(), true,
          Size && !Variable->hasGlobalUnnamedAddr()};
}

/// The variable, if its contents are known and never change.
static GlobalVariable *constantGlobal(Value *V) {
  auto *Global = dyn_cast<GlobalVariable>(V);
  return Global && Global->isConstant() && Global->hasDefinitiveInitializer() ? Global : nullptr;
}

extern "C" {

void shim_read(Copy *C, const Codes *Known, const Lent<Node> *Nodes, const Lent<Link> *Links) {
  C->read(*Known, *Nodes, *Links);
}

View shim_view(const Copy *C) { return C->view(); }

Operand shim_operand(const Copy *C, uint32_t Place) { return C->operand(Place); }

/// The code of the instruction with this keyword, or 0.
uint32_t shim_opcode(Text Keyword) {
  for (unsigned Opcode = 1; Opcode < Instruction::OtherOpsEnd; ++Opcode)
    if (string(Keyword) == Instruction::getOpcodeName(Opcode))
      return code::Opcode + Opcode;
  return 0;
}

/// The code of the intrinsic with this name, or 0.
uint32_t shim_intrinsic(Text Name) {
  Intrinsic::ID ID = Intrinsic::lookupIntrinsicID(string(Name));
  return ID && Intrinsic::getBaseName(ID) == string(Name) ? code::Intrinsic + ID : 0;
}

/// Whether float arithmetic is IEEE's here, and may be added to.
bool shim_has_usual_floats(const Copy *C) {
  return !C->F->hasFnAttribute(Attribute::StrictFP) && hasUsualModes(C->F->getAttributes());
}

bool shim_is_legal(const Copy *C, uint32_t Width) { return C->Layout->isLegalInteger(Width); }

bool shim_has_no_effect(const Value *V) {
  auto *Call = dyn_cast<CallInst>(V);
  if (!Call || Call->isMustTailCall() || Call->hasOperandBundles() || Call->getType()->isTokenTy())
    return false;
  const Function *Callee = believedCallee(*Call);
  AttributeList Own = Call->getAttributes();
  AttributeList Its = Callee ? Callee->getAttributes() : AttributeList();
  auto Has = [&](Attribute::AttrKind Kind) { return Own.hasFnAttr(Kind) || Its.hasFnAttr(Kind); };
  return Has(Attribute::WillReturn) && Has(Attribute::NoUnwind) &&
         (Own.getMemoryEffects() & Its.getMemoryEffects()).onlyReadsMemory();
}

Declared shim_declared(const Copy *C, const Value *V, bool NullIsValid) {
  Declared Facts{};
  if (auto *A = dyn_cast<Argument>(V)) {
    declare(Facts, C->F->getAttributes().getParamAttrs(A->getArgNo()), NullIsValid);
  } else if (isa<AllocaInst, GlobalValue>(V)) {
    Facts.NonNull = !NullIsValid && (isa<AllocaInst>(V) || objectOf(*C, V).Exists);
    Facts.NoUndef = !isa<GlobalAlias, GlobalIFunc>(V);
  } else if (auto *I = dyn_cast<Instruction>(V)) {
    if (auto *Call = dyn_cast<CallBase>(I); Call && !Call->isMustTailCall()) {
      // The combiner knows an intrinsic's meaning, and may take its attributes off.
      if (const Function *Callee = believedCallee(*Call); Callee && !Callee->isIntrinsic())
        declare(Facts, Callee->getAttributes().getRetAttrs(), NullIsValid);
      declare(Facts, Call->getAttributes().getRetAttrs(), NullIsValid);
    }
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
    I->getAllMetadataOtherThanDebugLoc(Attached);
    for (auto [Kind, Node] : Attached) {
      if (Kind == LLVMContext::MD_range && Node->getNumOperands() <= 2 * MaxIntervals)
        declareRange(Facts, getConstantRangeFromMetadata(*Node));
      // LLVM gives these a meaning only on a load.
      Facts.NonNull |= Kind == LLVMContext::MD_nonnull && isa<LoadInst>(I);
      Facts.NoUndef |= Kind == LLVMContext::MD_noundef && isa<LoadInst>(I);
    }
  }
  return Facts;
}

Object shim_object(const Copy *C, const Value *V) { return objectOf(*C, V); }

/// The base of a constant `getelementptr`, or null.
Value *shim_constant_base(const Copy *C, Value *V, int64_t *Offset) {
  auto *Gep = dyn_cast<GEPOperator>(V);
  if (!Gep || !isa<Constant>(V) || Gep->getInRange() || !V->getType()->isPointerTy())
    return nullptr;
  APInt Sum(C->Layout->getIndexTypeSizeInBits(V->getType()), 0);
  if (!Gep->accumulateConstantOffset(*C->Layout, Sum))
    return nullptr;
  *Offset = Sum.getSExtValue();
  return Gep->getPointerOperand();
}

/// Reads a whole entry of an array of integers, and says whether that is what the load is. A fold
/// may read a thousand in a row, which `shim_load_constant` would each search for anew.
bool shim_load_entry(Copy *C, Value *V, uint64_t Offset, uint32_t Width, uint64_t *Entry) {
  if (C->Table.first != V) {
    GlobalVariable *Global = constantGlobal(V);
    C->Table = {V, Global ? dyn_cast<ConstantDataArray>(Global->getInitializer()) : nullptr};
  }
  ConstantDataArray *Entries = C->Table.second;
  if (!Entries || !Entries->getElementType()->isIntegerTy(Width))
    return false;
  uint64_t Stride = Width / 8;
  if (Offset % Stride || Offset / Stride >= Entries->getNumElements() ||
      C->Layout->getABIIntegerTypeAlignment(Width) > Stride)
    return false;
  *Entry = Entries->getElementAsInteger(Offset / Stride);
  return true;
}

Value *shim_load_constant(const Copy *C, Value *V, uint64_t Offset, Shape Loaded) {
  GlobalVariable *Table = constantGlobal(V);
  if (!Table)
    return nullptr;
  uint64_t Size = objectOf(*C, V).Size, Length = Loaded.Width / 8;
  if (Offset > Size || Length > Size - Offset)
    return nullptr;
  APInt At(C->Layout->getIndexTypeSizeInBits(V->getType()), Offset);
  return ConstantFoldLoadFromConst(Table->getInitializer(), C->typeOf(Loaded), At, *C->Layout);
}

bool shim_has_field(const Copy *C, Shape Aggregate, uint64_t Index) {
  Type *T = C->typeOf(Aggregate);
  return Index < (T->isStructTy()  ? T->getStructNumElements()
                  : T->isArrayTy() ? T->getArrayNumElements()
                                   : 0);
}

Value *shim_constant_field(Value *V, uint32_t Index) {
  auto *Whole = dyn_cast<Constant>(V);
  return Whole && V->getType()->isAggregateType() ? Whole->getAggregateElement(Index) : nullptr;
}

Literal shim_describe(Copy *C, Value *V) { return C->describe(cast<Constant>(V)); }

/// The index of a constant, which is `Fresh` if it had none.
uint32_t shim_index(Copy *C, Value *V, uint32_t Fresh) {
  return C->Constants.try_emplace(cast<Constant>(V), Fresh).first->second;
}

/// Whether a call's operand may be the constant `New`. A direct call may not have every bundle,
/// must suit its callee's special parameters and its convergence, and needs a place in the source
/// if it may be inlined.
bool shim_call_accepts(const Copy *C, const Value *V, uint32_t Slot, const Value *New) {
  auto &Call = *cast<CallBase>(V);
  if (&Call.getOperandUse(Slot) != &Call.getCalledOperandUse())
    return true;
  auto *Callee = dyn_cast<Function>(New);
  if (!Callee || Callee->isIntrinsic() || Callee->isConvergent() || Call.hasOperandBundles() ||
      Callee->getFunctionType() != Call.getFunctionType() ||
      Callee->getCallingConv() != Call.getCallingConv() || takesSlots(Callee->getAttributes()))
    return false;
  return !C->F->getSubprogram() || Call.getDebugLoc();
}

/// A value's name, or a whole instruction. The text lasts until the next call.
Text shim_spell(Copy *C, const Value *V, bool IsWhole) {
  if (!C->Slots) {
    C->Slots.emplace(C->F->getParent(), /*ShouldInitializeAllMetadata=*/false);
    C->Slots->incorporateFunction(*C->F);
  }
  C->Spelling.clear();
  raw_string_ostream Out(C->Spelling);
  if (IsWhole)
    V->print(Out, *C->Slots);
  else
    V->printAsOperand(Out, /*PrintType=*/false, *C->Slots);
  return text(C->Spelling);
}

Text shim_spell_type(Copy *C, Shape S) {
  C->Spelling.clear();
  raw_string_ostream Out(C->Spelling);
  C->typeOf(S)->print(Out, /*IsForDebug=*/false, /*NoDetails=*/true);
  return text(C->Spelling);
}

void shim_remark(const Value *At, Text Rule, Text Place) {
  OptimizationRemark Remark("peep", string(Rule), cast<Instruction>(At));
  Remark << "applied " << DiagnosticInfoOptimizationBase::Argument("Rule", string(Rule))
         << string(Place);
  At->getContext().diagnose(Remark);
}

void shim_warn(const Copy *C, Text Message) {
  C->F->getContext().diagnose(DiagnosticInfoGeneric("peep: " + string(Message), DS_Warning));
}

} // extern "C"
} // namespace peep
