// Types, constants and flags, from LLVM's terms to peep's and back.

#include "copy.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace peep {

/// `ops::Lanes::MAX`.
constexpr unsigned MaxLanes = 4096;
/// How many of a function's types are searched for one of some size.
constexpr unsigned MaxSearched = 64;

std::optional<Shape> Copy::plainShape(Type *T) const {
  if (auto *Int = dyn_cast<IntegerType>(T); Int && Int->getBitWidth() <= 128)
    return Shape{Kind::Int, uint8_t(Int->getBitWidth()), false, 0, 0};
  if (T->isHalfTy() || T->isFloatTy() || T->isDoubleTy())
    return Shape{Kind::Float, uint8_t(T->getScalarSizeInBits()), false, 0, 0};
  if (T->isPointerTy()) {
    unsigned Space = T->getPointerAddressSpace(), Width = Layout->getPointerSizeInBits(Space);
    if (Width > 64 || Width != Layout->getIndexSizeInBits(Space) ||
        Layout->isNonIntegralAddressSpace(Space))
      return {};
    return Shape{Kind::Ptr, uint8_t(Width), false, 0, Space};
  }
  if (auto *Vector = dyn_cast<VectorType>(T)) {
    ElementCount Count = Vector->getElementCount();
    std::optional<Shape> Element = plainShape(Vector->getElementType());
    if (!Element || Count.getKnownMinValue() > MaxLanes)
      return {};
    Element->Lanes = Count.getKnownMinValue(), Element->IsScalable = Count.isScalable();
    return Element;
  }
  auto *Pair = dyn_cast<StructType>(T);
  if (!Pair || !Pair->isLiteral() || Pair->isPacked() || Pair->getNumElements() != 2)
    return {};
  Type *First = Pair->getElementType(0);
  if (!First->isIntOrIntVectorTy() || Pair->getElementType(1) != First->getWithNewBitWidth(1))
    return {};
  std::optional<Shape> Field = plainShape(First);
  if (Field)
    Field->Element = Kind::Pair;
  return Field;
}

Copy::TypeFacts &Copy::addType(Type *T) {
  uint32_t Index = TypeIndices[T] = Types.size();
  Type *Element = T->getScalarType();
  bool IsRestricted = Element->isTokenTy() || Element->isX86_AMXTy() || Element->isTargetExtTy();
  Shape Form = plainShape(T).value_or(Shape{Kind::Opaque, 0, false, 0, Index});
  HasFloats |= Form.Element == Kind::Float;
  return Types.emplace_back(TypeFacts{T, Form, peep_type(Form), {}, nullptr, IsRestricted});
}

Type *Copy::typeOf(Shape S) const {
  LLVMContext &Context = F->getContext();
  Type *T;
  switch (S.Element) {
  case Kind::Opaque:
    return Types[S.Tag].Handle;
  case Kind::Ptr:
    T = PointerType::get(Context, S.Tag);
    break;
  case Kind::Float:
    T = S.Width == 16   ? Type::getHalfTy(Context)
        : S.Width == 32 ? Type::getFloatTy(Context)
                        : Type::getDoubleTy(Context);
    break;
  case Kind::Int:
  case Kind::Pair:
    T = IntegerType::get(Context, S.Width);
  }
  if (S.Lanes)
    T = VectorType::get(T, S.Lanes, S.IsScalable);
  return S.Element == Kind::Pair ? StructType::get(T, T->getWithNewBitWidth(1)) : T;
}

Type *Copy::typeOfSize(uint64_t Size) const {
  Type *Byte = Type::getInt8Ty(F->getContext());
  if (Size == 1)
    return Byte;
  for (const TypeFacts &Facts : ArrayRef(Types).take_front(MaxSearched))
    if (Facts.Size == TypeSize::getFixed(Size))
      return Facts.Handle;
  return ArrayType::get(Byte, Size);
}

Lane laneOf(const APInt &Bits) {
  return {Lane::Bits, Bits.getRawData()[0], Bits.getBitWidth() > 64 ? Bits.getRawData()[1] : 0};
}

/// The lane that a constant of a plain type has throughout.
static std::optional<Lane> uniformLane(Constant *C) {
  if (isa<UndefValue>(C))
    return Lane{isa<PoisonValue>(C) ? Lane::Poison : Lane::Undef, 0, 0};
  if (auto *Int = dyn_cast<ConstantInt>(C))
    return laneOf(Int->getValue());
  if (auto *Float = dyn_cast<ConstantFP>(C))
    return laneOf(Float->getValue().bitcastToAPInt());
  if (isa<ConstantPointerNull, ConstantAggregateZero>(C))
    return Lane{Lane::Bits, 0, 0};
  Constant *Splat = isa<ScalableVectorType>(C->getType()) ? C->getSplatValue() : nullptr;
  return Splat ? uniformLane(Splat) : std::nullopt;
}

/// Lists every lane of a scalar or a vector, if lanes can say it.
bool Copy::addLanes(Constant *C, unsigned Count) {
  if (std::optional<Lane> Each = uniformLane(C)) {
    Lanes.append(Count, *Each);
    return true;
  }
  if (!isa<ConstantVector, ConstantDataVector>(C))
    return false;
  return all_of(seq(Count), [&](unsigned At) { return addLanes(C->getAggregateElement(At), 1); });
}

Literal Copy::describe(Constant *C) {
  const TypeFacts &Facts = factsOf(C->getType());
  Literal New{C, Facts.Code, code::Symbol, 0, 0, 0};
  Shape S = Facts.Form;
  // rustc makes `ptrtoint (inttoptr C)` of a tagged pointer.
  if (auto *Cast = dyn_cast<ConstantExpr>(C); Cast && Cast->getOpcode() == Instruction::PtrToInt)
    if (auto *Int = dyn_cast<ConstantInt>(ConstantFoldConstant(C, *Layout)))
      New.Handle = C = Int;

  std::optional<Lane> Each;
  if (S.Element != Kind::Opaque || isa<UndefValue>(C))
    Each = uniformLane(C);
  else if (C->isNullValue() && !Facts.IsRestricted)
    Each = Lane{Lane::Bits, 0, 0};
  if (Each && Each->Is == Lane::Bits && !Each->High) {
    New.Code = code::Word, New.First = Lo_32(Each->Low), New.Count = Hi_32(Each->Low);
    return New;
  }

  uint32_t First = Lanes.size(), Count = std::max<uint32_t>(S.Lanes, 1);
  bool IsListed = Each.has_value();
  if (Each)
    Lanes.push_back(*Each);
  else if (S.Element == Kind::Pair)
    IsListed = isa<ConstantStruct>(C) && addLanes(C->getAggregateElement(0u), Count) &&
               addLanes(C->getAggregateElement(1u), Count);
  else if (S.Element != Kind::Opaque)
    IsListed = addLanes(C, Count);
  if (IsListed)
    New.Code = code::Lanes, New.First = First, New.Count = Lanes.size() - First;
  else if (isa<GlobalValue>(C))
    New.Marks = mark::Declares;
  return New;
}

/// The flags that an instruction may have, beside the fast-math ones.
static uint16_t flagsAllowed(const Instruction &I) {
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Shl:
  case Instruction::Trunc:
    return flag::NUW | flag::NSW;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr:
    return flag::Exact;
  case Instruction::Or:
    return flag::Disjoint;
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return flag::NNeg;
  case Instruction::ICmp:
    return flag::SameSign;
  case Instruction::GetElementPtr:
    return flag::InBounds | flag::NUSW | flag::NUW;
  default:
    return 0;
  }
}

// In each of these classes LLVM keeps the flags in peep's order, from the lowest bit.
static_assert(OverflowingBinaryOperator::NoUnsignedWrap == 1 && TruncInst::NoUnsignedWrap == 1);
static_assert(OverflowingBinaryOperator::NoSignedWrap == 2 && TruncInst::NoSignedWrap == 2);
static_assert(PossiblyExactOperator::IsExact == 1 && PossiblyDisjointInst::IsDisjoint == 1);
static_assert(PossiblyNonNegInst::NonNeg == 1);
static_assert(FastMathFlags::AllowReassoc == 1 && FastMathFlags::NoNaNs == 2 &&
              FastMathFlags::NoInfs == 4 && FastMathFlags::NoSignedZeros == 8 &&
              FastMathFlags::AllowReciprocal == 16 && FastMathFlags::AllowContract == 32 &&
              FastMathFlags::ApproxFunc == 64);

uint16_t flagsOf(const Instruction &I) {
  unsigned Raw = I.getRawSubclassOptionalData();
  if (!Raw)
    return 0;
  if (uint16_t Allowed = flagsAllowed(I))
    return Raw << countr_zero(Allowed) & Allowed;
  return isa<FPMathOperator>(I) ? Raw * flag::FirstFastMath : 0;
}

void setFlags(Instruction &I, uint16_t Flags) {
  switch (flagsAllowed(I)) {
  case flag::NUW | flag::NSW:
    I.setHasNoUnsignedWrap(Flags & flag::NUW);
    return I.setHasNoSignedWrap(Flags & flag::NSW);
  case flag::Exact:
    return I.setIsExact(Flags & flag::Exact);
  case flag::Disjoint:
    return cast<PossiblyDisjointInst>(I).setIsDisjoint(Flags & flag::Disjoint);
  case flag::NNeg:
    return I.setNonNeg(Flags & flag::NNeg);
  case flag::SameSign:
    return cast<ICmpInst>(I).setSameSign(Flags & flag::SameSign);
  case flag::InBounds | flag::NUSW | flag::NUW: {
    GEPNoWrapFlags Wrap;
    Wrap |= Flags & flag::InBounds ? GEPNoWrapFlags::inBounds() : Wrap;
    Wrap |= Flags & flag::NUSW ? GEPNoWrapFlags::noUnsignedSignedWrap() : Wrap;
    Wrap |= Flags & flag::NUW ? GEPNoWrapFlags::noUnsignedWrap() : Wrap;
    return cast<GetElementPtrInst>(I).setNoWrapFlags(Wrap);
  }
  }
  if (!isa<FPMathOperator>(I))
    return;
  unsigned Raw = Flags / flag::FirstFastMath;
  FastMathFlags Fast;
  Fast.setAllowReassoc(Raw & FastMathFlags::AllowReassoc);
  Fast.setNoNaNs(Raw & FastMathFlags::NoNaNs);
  Fast.setNoInfs(Raw & FastMathFlags::NoInfs);
  Fast.setNoSignedZeros(Raw & FastMathFlags::NoSignedZeros);
  Fast.setAllowReciprocal(Raw & FastMathFlags::AllowReciprocal);
  Fast.setAllowContract(Raw & FastMathFlags::AllowContract);
  Fast.setApproxFunc(Raw & FastMathFlags::ApproxFunc);
  I.copyFastMathFlags(Fast);
}

} // namespace peep
