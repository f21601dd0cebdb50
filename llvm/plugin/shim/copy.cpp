// The walk over a function's instructions.
//
// An instruction lists only the operands that the combiner can use: one that it does not look into
// has no constants, and a `getelementptr` has its base and its variable indices.

#include "copy.h"
#include "calls.h"

#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace peep {

// An instruction's index is kept in its private field `Order`, which spares a hash table. LLVM asks
// only that the field grows along a block, and the indices do.
unsigned &indexOf(Instruction &);
template <unsigned Instruction::*Field> struct IndexField {
  friend unsigned &indexOf(Instruction &I) { return I.*Field; }
};
template struct IndexField<&Instruction::Order>;

/// How many bytes past an instruction are fetched while it is read.
constexpr size_t Lookahead = 1024;

/// Whether metadata lets the result be off.
static bool isApproximate(const Instruction &I) {
  return I.hasMetadataOtherThanDebugLoc() && isa<FPMathOperator>(I) &&
         I.hasMetadata(LLVMContext::MD_fpmath);
}

void Copy::read(const Codes &Given, const Lent<Node> &NoNodes, const Lent<Link> &NoLinks) {
  Known = Given, Nodes = NoNodes, Links = NoLinks;
  Layout = &F->getDataLayout();
  HasLifetimes = HasAssumptions = HasFloats = false, Table = {};
  HasEmptyNode = MDTuple::getIfExists(F->getContext(), {});
  Blocks.clear(), Edges.clear(), Distances.clear(), Lanes.clear(), Literals.clear();
  LiteralNodes.clear(), Geps.clear(), Intrinsics.clear(), Operations.clear();
  Annotated.clear(), Types.clear(), TypeIndices.clear(), Constants.clear();
  BlockHandles.clear(), Forward.clear(), Pinned.clear(), Salvaged.clear(), Slots.reset();
  BlockIndices.resize_for_overwrite(F->getMaxBlockNumber());

  reserve(F->arg_size());
  for (Argument &A : F->args())
    addNode(&A, factsOf(A.getType()).Code, code::Argument, mark::Local | mark::Declares);
  for (BasicBlock &B : *F) {
    BlockIndices[B.getNumber()] = Blocks.size();
    BlockHandles.push_back(&B);
    uint32_t First = Nodes.Size, FirstEdge;
    User = Nil;
    for (Instruction &I : B) {
      // Instructions mostly lie in memory in their order, and waiting for each is half of the walk.
      for (size_t Line = 0; Line < 5; ++Line)
        __builtin_prefetch(reinterpret_cast<const char *>(&I) + Lookahead + 64 * Line);
      add(I, User);
    }
    Nodes[User].Next = Nil, FirstEdge = Edges.size();
    addEdges(B);
    Blocks.push_back({First, User, FirstEdge, uint32_t(Edges.size())});
  }
  for (auto [Place, I] : Forward) {
    link(Place, Links[Place].Value = Operands[Place].Value = indexOf(*I));
    if (Node &Early = Nodes[Links[Place].User]; Place - Early.First < 2)
      Early.Near[Place - Early.First] = indexOf(*I);
  }
  for (uint32_t &Edge : Edges)
    Edge = BlockIndices[Edge];
  for (Value *V : Pinned)
    pin(V);
  markAnnotated();
}

/// Most have only `!tbaa`. Each look at metadata misses the cache, so it is done for all in one
/// short loop, where the processor can wait for several at once.
void Copy::markAnnotated() {
  for (uint32_t Index : Annotated) {
    auto &Load = *cast<Instruction>(Nodes[Index].Handle);
    if (Load.hasMetadata(LLVMContext::MD_range) ||
        (HasEmptyNode && Load.hasMetadata(LLVMContext::MD_noundef)))
      Nodes[Index].Marks |= mark::Declares;
  }
}

template <typename T> static Slice<T> slice(const SmallVector<T, 0> &List) {
  return {List.data(), List.size()};
}

View Copy::view() const {
  return {slice(Blocks),
          slice(Edges),
          slice(Distances),
          slice(Lanes),
          slice(Literals),
          slice(LiteralNodes),
          slice(Geps),
          slice(Intrinsics),
          slice(Operations),
          Nodes.Size,
          Links.Size,
          HasFloats,
          F->nullPointerIsDefined(),
          Layout->isBigEndian()};
}

/// Makes room for so many more nodes and links. Nothing else checks for it.
void Copy::reserve(size_t Count) {
  Nodes.Grow(&Nodes, Count), Links.Grow(&Links, Count);
  Operands.resize_for_overwrite(Links.Capacity);
}

LLVM_ATTRIBUTE_ALWAYS_INLINE uint32_t Copy::addNode(Value *V, uint64_t Type, uint32_t Code,
                                                    uint32_t Marks) {
  Nodes[Nodes.Size] = {Type, V, Known.Ops.Data[Code], {}, 0, Marks};
  return Nodes.Size++;
}

uint32_t Copy::addConstant(Constant *C) {
  auto [Entry, IsNew] = Constants.try_emplace(C, Nodes.Size);
  if (!IsNew)
    return Entry->second;
  Literal New = describe(C);
  if (New.Code != code::Symbol)
    Literals.push_back(New), LiteralNodes.push_back(Nodes.Size);
  return addNode(New.Handle, New.Type, New.Code, New.Marks);
}

/// Puts a link first on the list of an instruction or an argument.
LLVM_ATTRIBUTE_ALWAYS_INLINE void Copy::link(uint32_t Place, uint32_t Value) {
  uint32_t Next = std::exchange(Nodes[Value].FirstUse, Place);
  ++Nodes[Value].UseCount;
  // Whether there is a next is hard to predict, so the store is made in any case.
  Links[Next == Nil ? Place : Next].Previous = Place;
  Links[Place].Previous = Nil, Links[Place].Next = Next;
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Copy::addOperand(Value *V, uint32_t Slot) {
  uint32_t Place = Links.Size++, Index;
  Links[Place] = {Nil, User, Nil, Nil};
  if (auto *I = dyn_cast<Instruction>(V)) {
    Index = indexOf(*I);
    if (Index < Nodes.Size && Nodes[Index].Handle == I)
      link(Place, Index);
    else
      Forward.push_back({Place, I});
  } else if (auto *A = dyn_cast<Argument>(V)) {
    link(Place, Index = A->getArgNo());
  } else {
    Index = addConstant(cast<Constant>(V));
  }
  Links[Place].Value = Index, Operands[Place] = {Index, Slot};
}

void Copy::addOperands(Instruction &I) {
  uint32_t Slot = 0;
  for (Value *V : I.operand_values())
    addOperand(V, Slot++);
}

void Copy::addVariables(Instruction &I) {
  uint32_t Slot = 0;
  for (Value *V : I.operand_values()) {
    if (isa<Instruction, Argument>(V))
      addOperand(V, Slot);
    ++Slot;
  }
}

/// The node of an instruction, and then those of the constants that it is the first to use.
LLVM_ATTRIBUTE_ALWAYS_INLINE void Copy::add(Instruction &I, uint32_t Previous) {
  // It may list one operand more than LLVM has, and `Near` is read from two links in any case.
  if (size_t Most = I.getNumOperands() + 2; !Nodes.hasRoom(Most) || !Links.hasRoom(Most))
    reserve(Most);
  const TypeFacts &Facts = factsOf(I.getType());
  if (Facts.IsRestricted || isApproximate(I))
    Pinned.push_back(&I);
  User = indexOf(I) = addNode(&I, Facts.Code, code::Other, mark::Removable);
  Node &New = Nodes[User];
  uint32_t First = Links.Size;
  Links[First].Value = Links[First + 1].Value = Nil;
  auto Opaquely = [&](uint32_t Marks) {
    New.Marks = Marks;
    addVariables(I);
  };
  auto Listed = [&](uint32_t Code, uint32_t Marks) {
    New.Is = Known.Ops.Data[Code], New.Marks = Marks;
    addOperands(I);
  };
  auto Computed = [&] {
    New.Is = opOf(code::Opcode + I.getOpcode()), New.Flags = flagsOf(I);
    Operations.push_back(User);
    addOperands(I);
  };
  switch (I.getOpcode()) {
  case Instruction::Load:
    if (cast<LoadInst>(I).isSimple()) {
      New.Is = opOf(code::Load);
      addOperand(cast<LoadInst>(I).getPointerOperand(), 0);
    } else {
      Opaquely(0);
    }
    if (I.hasMetadataOtherThanDebugLoc() && I.getType()->isIntOrIntVectorTy())
      Annotated.push_back(User);
    else if (I.hasMetadataOtherThanDebugLoc() && HasEmptyNode)
      New.Marks |= mark::Declares;
    break;
  case Instruction::GetElementPtr:
    if (I.getType()->isVectorTy())
      Opaquely(mark::Removable);
    else
      addIndices(cast<GetElementPtrInst>(I), New, Facts.Form);
    break;
  case Instruction::Br:
    New.Marks = 0;
    if (auto &Branch = cast<BranchInst>(I); Branch.isConditional()) {
      New.Is = opOf(code::Branch);
      addOperand(Branch.getCondition(), 0);
    }
    break;
  case Instruction::Switch:
    New.Is = opOf(code::Switch), New.Marks = 0;
    Operations.push_back(User);
    addOperand(I.getOperand(0), 0);
    for (auto Case : cast<SwitchInst>(I).cases())
      addOperand(Case.getCaseValue(), Case.getCaseIndex() + 1);
    break;
  case Instruction::PHI:
    Listed(code::Phi, mark::Removable);
    New.Flags = flagsOf(I), New.Detail = Edges.size();
    for (BasicBlock *From : cast<PHINode>(I).blocks())
      Edges.push_back(From->getNumber());
    break;
  case Instruction::Call:
  case Instruction::Invoke:
  case Instruction::CallBr:
    addCall(cast<CallBase>(I), New);
    break;
  case Instruction::Alloca:
    if (auto &Slot = cast<AllocaInst>(I); Slot.isUsedWithInAlloca() || Slot.isSwiftError()) {
      Opaquely(0);
    } else {
      Opaquely(mark::Removable | mark::Declares);
      New.Is = opOf(code::Alloca);
    }
    break;
  case Instruction::AtomicCmpXchg:
    Listed(cast<AtomicCmpXchgInst>(I).isWeak() ? code::Other : code::CmpXchg, 0);
    break;
  case Instruction::ICmp:
  case Instruction::FCmp:
    New.Predicate = Known.Preds[cast<CmpInst>(I).getPredicate()];
    Computed();
    break;
  case Instruction::ShuffleVector:
    Computed();
    addOperand(cast<ShuffleVectorInst>(I).getShuffleMaskForBitcode(), 2);
    break;
  case Instruction::ExtractValue:
  case Instruction::InsertValue: {
    auto *Extract = dyn_cast<ExtractValueInst>(&I);
    auto Path = Extract ? Extract->getIndices() : cast<InsertValueInst>(I).getIndices();
    if (Path.size() != 1 || Path[0] > INT32_MAX) {
      Opaquely(mark::Removable);
      break;
    }
    Computed();
    addOperand(ConstantInt::get(Type::getInt32Ty(I.getContext()), Path[0]), I.getNumOperands());
    break;
  }
  case Instruction::Select:
  case Instruction::Freeze:
  case Instruction::FNeg:
  case Instruction::ExtractElement:
  case Instruction::InsertElement:
#define HANDLE_BINARY_INST(Number, Name, Class) case Instruction::Name:
#define HANDLE_CAST_INST(Number, Name, Class) case Instruction::Name:
#include "llvm/IR/Instruction.def"
    Computed();
    break;
  case Instruction::Ret:
    Opaquely(I.getParent()->getTerminatingMustTailCall() ? mark::Rigid : 0);
    if (New.Marks & mark::Rigid)
      append_range(Pinned, I.operand_values());
    break;
  default:
    Opaquely(I.isEHPad() ? mark::Pad : 0);
  }
  New.Marks |= mark::Local, New.First = First, New.Count = Links.Size - First;
  New.Near[0] = Links[First].Value, New.Near[1] = Links[First + 1].Value;
  New.Block = Blocks.size(), New.Previous = Previous, New.Next = Nodes.Size;
}

/// Sums the constant indices, and lists the stride of each other one. Constants that overflow would
/// make the sum's flags mean something else.
LLVM_ATTRIBUTE_ALWAYS_INLINE void Copy::addIndices(GetElementPtrInst &Gep, Node &New,
                                                   Shape Pointer) {
  bool IsSummable = Pointer.Element == Kind::Ptr;
  unsigned Width = IsSummable ? Pointer.Width : 64, Steps = 0;
  New.Is = opOf(code::Opcode + Instruction::GetElementPtr), New.Flags = flagsOf(Gep);
  New.Detail = Distances.size();
  Geps.push_back(User), Distances.push_back(0);
  addOperand(Gep.getPointerOperand(), 0);

  int64_t Offset = 0;
  Type *Over = Gep.getSourceElementType();
  for (unsigned Slot = 1, End = Gep.getNumOperands(); Slot < End; ++Slot) {
    auto *Fixed = dyn_cast<ConstantInt>(Gep.getOperand(Slot));
    bool IsZero = Fixed && Fixed->isZero();
    Steps += !IsZero;
    int64_t Step = 0;
    if (auto *Struct = Slot > 1 ? dyn_cast<StructType>(Over) : nullptr) {
      if (!IsZero) {
        TypeSize Start = fieldsOf(Struct).getElementOffset(Fixed->getZExtValue());
        Step = Start.getKnownMinValue();
        IsSummable &= Start.isFixed() && Step >= 0;
      }
      Over = Struct->getElementType(Fixed->getZExtValue());
    } else {
      if (Slot > 1) {
        IsSummable &= Over->isArrayTy();
        Over = Over->getContainedType(0);
      }
      if (IsZero)
        continue;
      TypeSize Size = sizeOf(Over);
      int64_t Stride = Size.getKnownMinValue();
      IsSummable &= Size.isFixed() && Stride >= 0 && isIntN(Width, Stride);
      if (Fixed && Fixed->getBitWidth() <= 64) {
        int64_t Count = Fixed->getSExtValue();
        bool WrapsUnsigned = New.Flags & flag::NUW && Count < 0 && Stride > 1;
        IsSummable &= !MulOverflow(Count, Stride, Step) && isIntN(Width, Count) && !WrapsUnsigned;
      } else {
        addOperand(Gep.getOperand(Slot), Slot);
        Distances.push_back(Stride);
      }
    }
    IsSummable &= isIntN(Width, Step) && !AddOverflow(Offset, Step, Offset);
  }
  Distances[New.Detail] = Offset;
  New.Marks |= (IsSummable ? mark::Summable : 0) | (Steps > 1 ? mark::Stepped : 0);
}

LLVM_ATTRIBUTE_ALWAYS_INLINE void Copy::addCall(CallBase &Call, Node &New) {
  Function *Callee = Call.getCalledFunction();
  Intrinsic::ID ID = Callee ? Callee->getIntrinsicID() : Intrinsic::not_intrinsic;
  bool HasBundles = Call.hasOperandBundles();
  bool IsOrdinary = isa<CallInst>(Call) && !Call.isMustTailCall() && !HasBundles;
  New.Marks = mark::Call | (HasBundles ? mark::Fussy : 0);
  if (!Call.getType()->isVoidTy())
    New.Marks |= mark::Declares;

  bool IsRigid = takesSlots(Call.getAttributes());
  switch (ID) {
  case Intrinsic::not_intrinsic:
    if (auto *Named = dyn_cast<Function>(Call.getCalledOperand()))
      IsRigid |= takesSlots(Named->getAttributes());
    break;
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    HasLifetimes = true;
    break;
  case Intrinsic::assume:
    HasAssumptions = true;
    if (!IsOrdinary)
      break;
    New.Is = opOf(code::Assume), New.Marks = 0;
    return addOperand(Call.getArgOperand(0), 0);
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
  case Intrinsic::memmove:
  case Intrinsic::memset:
  case Intrinsic::memset_inline:
    break;
  case Intrinsic::experimental_constrained_fma:
  case Intrinsic::experimental_constrained_fmuladd:
    New.Marks |= mark::Fussy;
    // The call is this constant and does nothing else, which is what a `freeze` says.
    if (Constant *Sum =
            IsOrdinary ? knownProductSum(cast<ConstrainedFPIntrinsic>(Call)) : nullptr) {
      New.Is = opOf(code::Opcode + Instruction::Freeze), New.Marks = mark::Removable;
      return addOperand(Sum, 0);
    }
    break;
  // These take any variable for an operand, but only some constants.
  case Intrinsic::matrix_column_major_load:
  case Intrinsic::matrix_column_major_store:
  case Intrinsic::memcpy_element_unordered_atomic:
  case Intrinsic::memmove_element_unordered_atomic:
  case Intrinsic::memset_element_unordered_atomic:
    IsRigid = true;
    break;
  default:
    New.Marks |= mark::Fussy;
    // Rust has the table of those that are operations, and takes the rest for `Other`.
    if (IsOrdinary && !IsRigid && !Call.getType()->isVoidTy() &&
        Call.getCallingConv() == Callee->getCallingConv() &&
        none_of(Call.args(), [](Value *V) { return isa<MetadataAsValue>(V); }) &&
        hasUsualFloats(Call)) {
      New.Is = opOf(code::Intrinsic + ID);
      Intrinsics.push_back(User);
      New.Flags = flagsOf(Call) | (restricts(Call) ? flag::Range : 0);
      for (Use &Argument : Call.args())
        addOperand(Argument, Argument.getOperandNo());
      return;
    }
  }
  if (IsRigid) {
    New.Marks |= mark::Rigid;
    append_range(Pinned, Call.args());
  }
  addVariables(Call);
}

void Copy::addEdges(BasicBlock &B) {
  if (auto *Branch = dyn_cast<BranchInst>(&B.back())) {
    for (unsigned Index = 0; Index < Branch->getNumSuccessors(); ++Index)
      Edges.push_back(Branch->getSuccessor(Index)->getNumber());
  } else {
    for (BasicBlock *Next : successors(&B))
      Edges.push_back(Next->getNumber());
  }
}

/// Keeps a value in its form, and the addresses that the verifier would follow it back to.
void Copy::pin(Value *V) {
  while (auto *I = dyn_cast<Instruction>(V)) {
    Node &Pin = Nodes[indexOf(*I)];
    bool WasPinned = Pin.Marks & mark::Rigid;
    Pin.Is = opOf(code::Other), Pin.Flags = 0;
    Pin.Marks |= mark::Rigid | (isa<PHINode>(I) ? mark::Pad : 0);
    if (WasPinned || !isa<GetElementPtrInst, BitCastInst, AddrSpaceCastInst>(I))
      return;
    V = I->getOperand(0);
  }
}

} // namespace peep
