// The steps by which Rust replays a run's net edits on LLVM's function.

#include "copy.h"

#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace peep {

static Constant *makeScalar(Type *T, const Lane &L) {
  if (L.Is != Lane::Bits)
    return L.Is == Lane::Poison ? PoisonValue::get(T) : UndefValue::get(T);
  if (!L.Low && !L.High)
    return Constant::getNullValue(T);
  uint64_t Words[] = {L.Low, L.High};
  if (T->isPointerTy())
    return ConstantExpr::getIntToPtr(ConstantInt::get(T->getContext(), APInt(64, L.Low)), T);
  APInt Bits(T->getScalarSizeInBits(), Words);
  if (T->isFloatingPointTy())
    return ConstantFP::get(T->getContext(), APFloat(T->getFltSemantics(), Bits));
  return ConstantInt::get(T->getContext(), Bits);
}

static Constant *makeConstant(Type *T, ArrayRef<Lane> Lanes) {
  bool IsUniform = Lanes.size() == 1;
  if (IsUniform && (Lanes[0].Is != Lane::Bits || !(Lanes[0].Low | Lanes[0].High)))
    return makeScalar(T, Lanes[0]);
  if (auto *Pair = dyn_cast<StructType>(T)) {
    size_t Half = IsUniform ? 1 : Lanes.size() / 2;
    return ConstantStruct::get(Pair, makeConstant(Pair->getElementType(0), Lanes.take_front(Half)),
                               makeConstant(Pair->getElementType(1), Lanes.take_back(Half)));
  }
  auto *Vector = dyn_cast<VectorType>(T);
  if (!Vector)
    return makeScalar(T, Lanes[0]);
  if (IsUniform || Vector->isScalableTy())
    return ConstantVector::getSplat(Vector->getElementCount(),
                                    makeScalar(Vector->getElementType(), Lanes[0]));
  SmallVector<Constant *, 16> Elements;
  for (const Lane &L : Lanes)
    Elements.push_back(makeScalar(Vector->getElementType(), L));
  return ConstantVector::get(Elements);
}

static Instruction *makeCall(Function &F, Intrinsic::ID ID, Type *T, ArrayRef<Value *> Arguments) {
  SmallVector<Type *, 4> Types;
  for (Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  auto *Call =
      CallInst::Create(Intrinsic::getOrInsertDeclaration(F.getParent(), ID, T, Types), Arguments);
  if (F.hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
  return Call;
}

static Instruction *make(Copy &C, Operation What, Shape Result, ArrayRef<Value *> Of) {
  if (What.Code >= code::Intrinsic)
    return makeCall(*C.F, What.Code - code::Intrinsic, C.typeOf(Result), Of);
  auto Field = [&] { return unsigned(cast<ConstantInt>(Of.back())->getZExtValue()); };
  switch (unsigned Opcode = What.Code - code::Opcode) {
  case Instruction::ICmp:
  case Instruction::FCmp:
    return CmpInst::Create(Instruction::OtherOps(Opcode), CmpInst::Predicate(What.Predicate), Of[0],
                           Of[1]);
  case Instruction::Select:
    return SelectInst::Create(Of[0], Of[1], Of[2]);
  case Instruction::Freeze:
    return new FreezeInst(Of[0]);
  case Instruction::FNeg:
    return UnaryOperator::CreateFNeg(Of[0]);
  case Instruction::ExtractElement:
    return ExtractElementInst::Create(Of[0], Of[1]);
  case Instruction::InsertElement:
    return InsertElementInst::Create(Of[0], Of[1], Of[2]);
  case Instruction::ShuffleVector:
    return new ShuffleVectorInst(Of[0], Of[1], Of[2]);
  case Instruction::ExtractValue:
    return ExtractValueInst::Create(Of[0], Field());
  case Instruction::InsertValue:
    return InsertValueInst::Create(Of[0], Of[1], Field());
  default:
    if (Instruction::isCast(Opcode))
      return CastInst::Create(Instruction::CastOps(Opcode), Of[0], C.typeOf(Result));
    return BinaryOperator::Create(Instruction::BinaryOps(Opcode), Of[0], Of[1]);
  }
}

/// Gives a new instruction what still holds of the one that it replaces.
static void inherit(Instruction &Heir, Instruction &Old) {
  if (Old.hasName() && !Heir.hasName())
    Heir.takeName(&Old);
  if (isa<PHINode>(Old) && Old.getDebugLoc())
    Heir.setDebugLoc(Old.getDebugLoc());
  if (!Old.hasMetadataOtherThanDebugLoc())
    return;
  Heir.copyMetadata(Old, {LLVMContext::MD_annotation, LLVMContext::MD_nosanitize});
  if (isa<SelectInst>(Heir) && isa<SelectInst>(Old)) {
    Heir.copyMetadata(Old, {LLVMContext::MD_unpredictable});
    if (Heir.getOperand(0) == Old.getOperand(0))
      Heir.copyMetadata(Old, {LLVMContext::MD_prof});
  }
}

/// Each link of an erased chain rewrites the records of all those above it, so they go only this
/// far.
constexpr unsigned MaxSalvaged = 128;

/// Debug records follow `Heir`, if there is one, and are otherwise rewritten in terms of the
/// operands.
static void passRecordsOn(Copy &C, Instruction &Old, Value *Heir) {
  unsigned Links = C.Salvaged.lookup(&Old) + !Heir;
  auto Reach = [&](Value *To) { C.Salvaged[To] = std::max(C.Salvaged.lookup(To), Links); };
  if (Heir) {
    Reach(Heir);
    Old.replaceAllUsesWith(Heir);
  } else if (Links <= MaxSalvaged) {
    for_each(Old.operand_values(), Reach);
    salvageDebugInfo(Old);
  }
}

extern "C" {

Value *shim_make_constant(const Copy *C, Shape S, Slice<Lane> Lanes) {
  return makeConstant(C->typeOf(S), {Lanes.Data, Lanes.Size});
}

/// An instruction that is in no block yet, as are those of the next two.
Value *shim_make(Copy *C, Operation What, Shape Result, Slice<Value *> Operands) {
  Instruction *New = make(*C, What, Result, {Operands.Data, Operands.Size});
  if (What.Flags)
    setFlags(*New, What.Flags);
  return New;
}

Value *shim_make_gep(const Copy *C, Value *Base, Value *Index, uint64_t Stride, uint16_t Flags) {
  Instruction *New = GetElementPtrInst::Create(C->typeOfSize(Stride), Base, Index);
  setFlags(*New, Flags);
  return New;
}

Value *shim_make_phi(const Copy *C, Shape S, uint32_t Count) {
  return PHINode::Create(C->typeOf(S), Count);
}

void shim_add_incoming(const Copy *C, Value *Phi, Value *V, uint32_t From) {
  cast<PHINode>(Phi)->addIncoming(V, C->BlockHandles[From]);
}

/// Turns an instruction into one of the same opcode and type, if no more than its predicate, flags
/// and operands could differ. Says whether it has.
bool shim_reuse(Value *V, Operation What, Slice<Value *> Operands) {
  auto &Old = *cast<Instruction>(V);
  if (!isa<ICmpInst, BinaryOperator, CastInst>(Old) || isa<FPMathOperator>(Old) ||
      Old.hasMetadataOtherThanDebugLoc())
    return false;
  if (auto *Compare = dyn_cast<ICmpInst>(&Old))
    Compare->setPredicate(CmpInst::Predicate(What.Predicate));
  for (unsigned Slot = 0; Slot < Operands.Size; ++Slot)
    Old.setOperand(Slot, Operands.Data[Slot]);
  setFlags(Old, What.Flags);
  return true;
}

/// The same for a `getelementptr` with one index.
bool shim_reuse_gep(const Copy *C, Value *V, Value *Base, Value *Index, uint64_t Stride,
                    uint16_t Flags) {
  auto &Old = *cast<GetElementPtrInst>(V);
  if (Old.getNumIndices() != 1 || Old.hasMetadataOtherThanDebugLoc())
    return false;
  Type *Element = C->typeOfSize(Stride);
  Old.setSourceElementType(Element), Old.setResultElementType(Element);
  Old.setOperand(0, Base), Old.setOperand(1, Index);
  setFlags(Old, Flags);
  return true;
}

/// Puts a new instruction before `Anchor`, and at the place in the source that `Model` has.
void shim_insert(Value *V, Value *Anchor, Value *Model, bool IsAheadOfRecords) {
  auto *New = cast<Instruction>(V), *Next = cast<Instruction>(Anchor);
  BasicBlock::iterator Place = Next->getIterator();
  Place.setHeadBit(IsAheadOfRecords);
  New->insertBefore(*Next->getParent(), Place);
  New->setDebugLoc(cast<Instruction>(Model)->getDebugLoc());
}

void shim_set_operand(Value *User, uint32_t Slot, Value *V) {
  if (auto *Branch = dyn_cast<BranchInst>(User))
    Branch->setCondition(V);
  else if (auto *Switch = dyn_cast<SwitchInst>(User); Switch && Slot)
    (Switch->case_begin() + (Slot - 1))->setValue(cast<ConstantInt>(V));
  else
    cast<Instruction>(User)->setOperand(Slot, V);
}

void shim_set_flags(Value *V, uint16_t Flags) { setFlags(*cast<Instruction>(V), Flags); }

/// Drops what a computed instruction's attributes and metadata say of its values.
void shim_drop_claims(Value *V) {
  auto &I = *cast<Instruction>(V);
  if (auto *Call = dyn_cast<CallBase>(V))
    Call->setAttributes(
        AttributeList::get(V->getContext(), Call->getAttributes().getFnAttrs(), {}, {}));
  for (unsigned Kind : {LLVMContext::MD_range, LLVMContext::MD_prof})
    I.setMetadata(Kind, nullptr);
}

/// The weights go with the successors.
void shim_swap_successors(const Copy *C, Value *V) {
  cast<BranchInst>(V)->swapSuccessors();
  if (C->Probabilities)
    C->Probabilities->swapSuccEdgesProbabilities(cast<Instruction>(V)->getParent());
}

/// Brings the names of instructions into the cache, in a loop so short that the processor waits for
/// several at once. Erasing each would wait for its own.
void shim_fetch_names(Slice<Value *> Dead) {
  for (Value *V : ArrayRef(Dead.Data, Dead.Size))
    if (V->hasName())
      __builtin_prefetch(V->getValueName());
}

/// Erases an instruction that only dead ones use.
void shim_erase(Copy *C, Value *V, Value *Heir, bool IsHeirNew) {
  auto &Old = *cast<Instruction>(V);
  if (IsHeirNew)
    inherit(*cast<Instruction>(Heir), Old);
  if (Old.isUsedByMetadata())
    passRecordsOn(*C, Old, Heir);
  if (!Old.use_empty())
    Old.replaceAllUsesWith(Heir ? Heir : PoisonValue::get(Old.getType()));
  Old.eraseFromParent();
}

} // extern "C"
} // namespace peep
