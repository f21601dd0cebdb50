// What the folds need beyond LLVM's own headers. A patch to LLVM takes along
// the helpers that its folds call.

#ifndef FOLDS_H
#define FOLDS_H

#include "llvm/ADT/APSInt.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/KnownFPClass.h"

namespace llvm {

/// A fold returns what replaces \p I, or \p I if it changed that in place, or
/// null if it changed nothing. The builder and the query both stand at \p I.
struct NamedFold {
  StringRef Name;
  Value *(*Run)(Instruction &I, IRBuilderBase &Builder, const SimplifyQuery &Q);
};

/// The folds, in the order in which they are tried.
ArrayRef<NamedFold> getExportedFolds();

/// How far a `getelementptr` goes: `Index * Scale + Offset` bytes. With no
/// variable index, the index and the scale are 0.
struct ByteDistance {
  Value *Index;
  APInt Scale, Offset;
};

/// The sum of the indices of \p GEP, if it has one of which the flags hold too.
inline std::optional<ByteDistance> getDistance(const GetElementPtrInst &GEP) {
  using namespace PatternMatch;
  Type *Ty = GEP.getType();
  if (GEP.getPointerOperandType() != Ty)
    return std::nullopt;
  const DataLayout &DL = GEP.getDataLayout();
  unsigned Width = DL.getIndexTypeSizeInBits(Ty);
  ByteDistance Sum = {nullptr, APInt::getZero(Width), APInt::getZero(Width)};
  bool Wraps = false;
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    Value *Index = It.getOperand();
    const APInt *C = nullptr;
    if (match(Index, m_APInt(C)) ? C->getBitWidth() > Width : It.isStruct())
      return std::nullopt;
    if (C && C->isZero())
      continue;
    if (It.isVector())
      return std::nullopt;
    StructType *Struct = It.getStructTypeOrNull();
    TypeSize Size =
        Struct ? DL.getStructLayout(Struct)->getElementOffset(C->getZExtValue())
               : It.getSequentialElementStride(DL);
    if (Size.isScalable() || !isUIntN(Width - 1, Size.getFixedValue()))
      return std::nullopt;
    APInt Bytes(Width, Size.getFixedValue());
    if (!C) {
      if (Sum.Index || Index->getType()->isVectorTy() != Ty->isVectorTy())
        return std::nullopt;
      Sum.Index = Index;
      Sum.Scale = Bytes;
      continue;
    }
    APInt Count = Struct ? APInt(Width, 1) : C->sext(Width);
    bool InProduct, InSum;
    Sum.Offset = Sum.Offset.sadd_ov(Count.smul_ov(Bytes, InProduct), InSum);
    Wraps |= InProduct || InSum;
  }
  if (Wraps && GEP.getNoWrapFlags() != GEPNoWrapFlags::none())
    return std::nullopt;
  if (!Sum.Index)
    Sum.Index = Constant::getNullValue(DL.getIndexType(Ty));
  return Sum;
}

namespace PatternMatch {

template <typename BaseTy, typename IndexTy, typename ScaleTy,
          typename OffsetTy>
struct Address_match {
  BaseTy Base;
  IndexTy Index;
  ScaleTy Scale;
  OffsetTy Offset;

  bool match(Value *V) const {
    auto *GEP = dyn_cast<GetElementPtrInst>(V);
    auto Sum = GEP ? getDistance(*GEP) : std::nullopt;
    auto Number = [&](const APInt &C) -> Value * {
      return ConstantInt::get(V->getContext(), C);
    };
    return Sum && Base.match(GEP->getPointerOperand()) &&
           Index.match(Sum->Index) && Scale.match(Number(Sum->Scale)) &&
           Offset.match(Number(Sum->Offset));
  }
};

/// Matches a `getelementptr` as `Base + Index * Scale + Offset` bytes.
template <typename BaseTy, typename IndexTy, typename ScaleTy,
          typename OffsetTy>
Address_match<BaseTy, IndexTy, ScaleTy, OffsetTy>
m_Address(const BaseTy &Base, const IndexTy &Index, const ScaleTy &Scale,
          const OffsetTy &Offset) {
  return {Base, Index, Scale, Offset};
}

/// Matches a `getelementptr` whose indices are all numbers.
template <typename BaseTy, typename OffsetTy>
auto m_Address(const BaseTy &Base, const OffsetTy &Offset) {
  return m_Address(Base, m_SpecificInt(0), m_SpecificInt(0), Offset);
}

/// Matches the steps that createAddress builds, of which there are up to two.
template <typename BaseTy, typename IndexTy> struct m_CreatedAddress {
  BaseTy Base;
  IndexTy Index;
  APInt Scale, Offset;

  m_CreatedAddress(BaseTy Base, IndexTy Index, APInt Scale, APInt Offset)
      : Base(Base), Index(Index), Scale(Scale), Offset(Offset) {}

  bool match(Value *V) const {
    Value *Inner = V;
    if (!Offset.isZero() &&
        !m_Address(m_Value(Inner), m_SpecificInt(Offset)).match(V))
      return false;
    if (Scale.isZero())
      return Base.match(Inner);
    return m_Address(Base, Index, m_SpecificInt(Scale), m_Zero()).match(Inner);
  }
};

/// Matches `fneg`. m_FNeg also takes an `fsub`, which may change a NaN.
template <typename OpTy> auto m_UnaryFNeg(const OpTy &Op) {
  return m_CombineAnd(m_UnOp(), m_FNeg(Op));
}

inline auto m_UndefNotPoison() {
  return m_CombineAnd(m_UndefValue(), m_Unless(m_Poison()));
}

/// Matches the zero of any type, with no poison lane.
struct m_Null {
  bool match(const Value *V) const {
    auto *C = dyn_cast<Constant>(V);
    return C && C->isNullValue();
  }
};

} // namespace PatternMatch

inline bool isHalfFloatOrDouble(Type *Ty) {
  Ty = Ty->getScalarType();
  return Ty->isHalfTy() || Ty->isFloatTy() || Ty->isDoubleTy();
}

/// Whether \p Ty is a pointer of 16, 32 or 64 bits that are all its address.
inline bool isPlainPointer(Type *Ty, const DataLayout &DL) {
  if (!Ty->isPtrOrPtrVectorTy() ||
      DL.isNonIntegralAddressSpace(Ty->getPointerAddressSpace()))
    return false;
  unsigned Size = DL.getPointerTypeSizeInBits(Ty);
  return is_contained({16u, 32u, 64u}, Size) &&
         Size == DL.getIndexTypeSizeInBits(Ty);
}

/// Whether floats at \p I round to nearest, never trap and keep denormals.
inline bool hasDefaultFPEnv(const Instruction &I) {
  const Function *F = I.getFunction();
  return !F->hasFnAttribute(Attribute::StrictFP) &&
         F->getDenormalMode(APFloat::IEEEsingle()) == DenormalMode::getIEEE() &&
         F->getDenormalMode(APFloat::IEEEdouble()) == DenormalMode::getIEEE();
}

/// Whether \p Op, such as APInt::sadd_ov, overflows.
inline bool overflows(APInt (APInt::*Op)(const APInt &, bool &) const,
                      const APInt &A, const APInt &B) {
  bool Overflow;
  (void)(A.*Op)(B, Overflow);
  return Overflow;
}

inline APFloat roundTo(Type *Ty, APFloat C) {
  bool LosesInfo;
  C.convert(Ty->getScalarType()->getFltSemantics(),
            APFloat::rmNearestTiesToEven, &LosesInfo);
  return C;
}

inline APFloat roundToWhole(APFloat C, APFloat::roundingMode Mode) {
  C.roundToIntegral(Mode);
  return C;
}

/// `sitofp` or `uitofp` of a constant.
inline APFloat toFloat(Type *Ty, const APInt &C, bool Signed) {
  APFloat Result(Ty->getScalarType()->getFltSemantics());
  Result.convertFromAPInt(C, Signed, APFloat::rmNearestTiesToEven);
  return Result;
}

/// `fptosi` or `fptoui` of a constant, unless that is poison.
inline std::optional<APInt> toInteger(const APFloat &C, unsigned Width,
                                      bool Signed) {
  APSInt Result(Width, /*isUnsigned=*/!Signed);
  bool IsExact;
  if (C.convertToInteger(Result, APFloat::rmTowardZero, &IsExact) &
      APFloat::opInvalidOp)
    return std::nullopt;
  return Result;
}

inline bool isOfClass(const APFloat &C, unsigned Mask) {
  return unsigned(C.classify()) & Mask;
}

inline bool isOneOf(CmpInst::Predicate Pred, ArrayRef<CmpInst::Predicate> Set) {
  return is_contained(Set, Pred);
}

/// The outcomes on which a predicate holds: 1 equal, 2 greater, 4 less.
inline unsigned getOutcomes(CmpInst::Predicate Pred) {
  if (CmpInst::isFPPredicate(Pred))
    return Pred & 7;
  bool IsNE = Pred == ICmpInst::ICMP_NE;
  return CmpInst::isTrueWhenEqual(Pred) |
         (IsNE || ICmpInst::isGT(Pred) || ICmpInst::isGE(Pred)) << 1 |
         (IsNE || ICmpInst::isLT(Pred) || ICmpInst::isLE(Pred)) << 2;
}

/// The `icmp` predicate with these outcomes, or BAD_ICMP_PREDICATE.
inline CmpInst::Predicate withOutcomes(unsigned Outcomes, bool Signed) {
  static const CmpInst::Predicate Preds[] = {CmpInst::BAD_ICMP_PREDICATE,
                                             CmpInst::ICMP_EQ,
                                             CmpInst::ICMP_UGT,
                                             CmpInst::ICMP_UGE,
                                             CmpInst::ICMP_ULT,
                                             CmpInst::ICMP_ULE,
                                             CmpInst::ICMP_NE,
                                             CmpInst::BAD_ICMP_PREDICATE};
  CmpInst::Predicate Pred = Preds[Outcomes];
  return Signed && CmpInst::isUnsigned(Pred)
             ? ICmpInst::getSignedPredicate(Pred)
             : Pred;
}

/// The signed `icmp` predicate for an `fcmp` one, or BAD_ICMP_PREDICATE.
inline CmpInst::Predicate getIntegerPredicate(CmpInst::Predicate Pred) {
  if (!CmpInst::isFPPredicate(Pred))
    return CmpInst::BAD_ICMP_PREDICATE;
  return withOutcomes(getOutcomes(Pred), /*Signed=*/true);
}

template <typename JoinTy>
CmpInst::Predicate joinPredicates(CmpInst::Predicate A, CmpInst::Predicate B,
                                  JoinTy Join) {
  if (CmpInst::isFPPredicate(A) && CmpInst::isFPPredicate(B))
    return CmpInst::Predicate(Join(A, B));
  bool Signed = CmpInst::isSigned(A) || CmpInst::isSigned(B);
  if (CmpInst::isFPPredicate(A) || CmpInst::isFPPredicate(B) ||
      (Signed && (CmpInst::isUnsigned(A) || CmpInst::isUnsigned(B))))
    return CmpInst::BAD_ICMP_PREDICATE;
  return withOutcomes(Join(getOutcomes(A), getOutcomes(B)), Signed);
}

/// The predicate that holds where both do, or BAD_ICMP_PREDICATE.
inline CmpInst::Predicate intersectPredicates(CmpInst::Predicate A,
                                              CmpInst::Predicate B) {
  return joinPredicates(A, B, std::bit_and<unsigned>());
}

/// The predicate that holds where either does, or BAD_ICMP_PREDICATE.
inline CmpInst::Predicate unitePredicates(CmpInst::Predicate A,
                                          CmpInst::Predicate B) {
  return joinPredicates(A, B, std::bit_or<unsigned>());
}

/// Whether what ValueTracking says of \p Values holds however they are read.
/// It takes two uses of one value to agree, as in `X & -X`, which they need not
/// if that is undef; and it tells the sign of a zero that `nsz` leaves open.
inline bool readsAgree(ArrayRef<const Value *> Values, const SimplifyQuery &Q) {
  SmallVector<std::pair<const Value *, unsigned>> Worklist;
  SmallPtrSet<const Value *, 16> Seen;
  for (const Value *V : Values)
    Worklist.emplace_back(V, 0);
  for (unsigned Next = 0; Next != Worklist.size(); ++Next) {
    auto [V, Depth] = Worklist[Next];
    if (isa<Constant>(V) || !Seen.insert(V).second) {
      if (!isGuaranteedNotToBeUndef(V, Q.AC, Q.CxtI, Q.DT))
        return false;
      continue;
    }
    auto *Op = dyn_cast<Instruction>(V);
    // The analyses look at a few operands below their deepest call.
    if (!Op || Op->mayReadFromMemory() || Depth > MaxAnalysisRecursionDepth + 3)
      continue;
    if (isa<FPMathOperator>(Op) && Op->hasNoSignedZeros())
      return false;
    for (const Value *Operand : Op->operand_values())
      if (!isa<Function, BasicBlock, MetadataAsValue>(Operand))
        Worklist.emplace_back(Operand, Depth + 1);
  }
  return true;
}

inline bool isKnownToCompare(CmpInst::Predicate Pred, const Value *A,
                             const Value *B, const SimplifyQuery &Q) {
  bool Signed = CmpInst::isSigned(Pred);
  return computeConstantRangeIncludingKnownBits(A, Signed, Q)
             .icmp(Pred,
                   computeConstantRangeIncludingKnownBits(B, Signed, Q)) ||
         isImpliedByDomCondition(Pred, A, B, Q.CxtI, Q.DL) == true;
}

/// Whether a `mul` or a `shl` of \p A by \p B is never poison with `nsw`, or
/// with `nuw`.
inline bool isKnownNoWrap(Instruction::BinaryOps Opcode, const Value *A,
                          const Value *B, bool Signed, const SimplifyQuery &Q) {
  bool IsShift = Opcode == Instruction::Shl;
  ConstantRange By =
      computeConstantRangeIncludingKnownBits(B, Signed && !IsShift, Q);
  if (IsShift && By.getUnsignedMax().uge(By.getBitWidth()))
    return false;
  unsigned Kind = Signed ? OverflowingBinaryOperator::NoSignedWrap
                         : OverflowingBinaryOperator::NoUnsignedWrap;
  return ConstantRange::makeGuaranteedNoWrapRegion(Opcode, By, Kind)
      .contains(computeConstantRangeIncludingKnownBits(A, Signed, Q));
}

/// Whether the set bits of \p V, if any, are the low ones.
inline bool isKnownMaskOrZero(Value *V, const SimplifyQuery &Q) {
  using namespace PatternMatch;
  Value *X;
  return match(V, m_LowBitMaskOrZero()) ||
         match(V, m_LShr(m_AllOnes(), m_Value())) ||
         match(V, m_Not(m_Shl(m_AllOnes(), m_Value()))) ||
         (match(V, m_Add(m_Value(X), m_AllOnes())) &&
          isKnownToBeAPowerOfTwo(X, /*OrZero=*/true, Q));
}

/// impliesPoison follows vectors through operations that move their lanes.
inline bool impliesPoisonInEachLane(const Value *A, const Value *B) {
  if (A->getType()->isVectorTy())
    return A == B || isGuaranteedNotToBePoison(A);
  return impliesPoison(A, B);
}

/// Drops what may make a call poison, other than its operands and its flags.
inline void dropPoisonAttributes(Instruction &Call) {
  cast<CallBase>(Call).setAttributes({});
  Call.dropUnknownNonDebugMetadata();
}

/// Whether \p GEP is `inbounds` where no object lies at null.
inline bool isInBoundsAndOffNull(const GetElementPtrInst &GEP) {
  return GEP.isInBounds() &&
         !NullPointerIsDefined(GEP.getFunction(), GEP.getAddressSpace());
}

/// Drops the flags of \p GEP unless they say no more than they would of the sum
/// of its indices: they hold at each step, even one over empty elements.
inline void dropPoisonOfSteps(GetElementPtrInst &GEP) {
  using namespace PatternMatch;
  auto Steps = count_if(GEP.indices(), [](Value *Index) {
    return !match(Index, m_SpecificInt(0));
  });
  auto Sum = getDistance(GEP);
  bool Rises = Sum && (!Sum->Scale.isZero() || Sum->Offset.sgt(0));
  if (Steps > 1 || (Steps == 1 && !Rises))
    GEP.setNoWrapFlags(GEPNoWrapFlags::none());
  else if (!isInBoundsAndOffNull(GEP))
    GEP.setNoWrapFlags(GEP.getNoWrapFlags().withoutInBounds());
}

/// Whether \p V is an instruction that runs each time that \p I does.
inline bool isBeside(const Value *V, const Instruction &I) {
  auto *Def = dyn_cast<Instruction>(V);
  return Def && Def->getParent() == I.getParent();
}

inline GEPNoWrapFlags flagIf(bool Holds, GEPNoWrapFlags Flag) {
  return Holds ? Flag : GEPNoWrapFlags::none();
}

/// Builds `Base + Offset` bytes.
inline Value *createAddress(IRBuilderBase &Builder, Value *Base,
                            const APInt &Offset, GEPNoWrapFlags Flags = {}) {
  if (Offset.isZero())
    return Base;
  return Builder.CreatePtrAdd(Base, Builder.getInt(Offset), "", Flags);
}

/// Builds `Base + Index * Scale + Offset` bytes. The flags hold of the sum and
/// not of its parts, so they are kept only where it is one step.
inline Value *createAddress(IRBuilderBase &Builder, Value *Base, Value *Index,
                            const APInt &Scale, const APInt &Offset,
                            GEPNoWrapFlags Flags = {}) {
  using namespace PatternMatch;
  unsigned Width = Scale.getBitWidth();
  if (Scale.isZero() || match(Index, m_SpecificInt(0)))
    return createAddress(Builder, Base, Offset, Flags);
  if (const APInt *C; match(Index, m_APInt(C)))
    return createAddress(Builder, Base, C->sextOrTrunc(Width) * Scale + Offset);
  Type *Element = Builder.getInt8Ty();
  if (Scale.isNegative() || !Scale.isIntN(32)) {
    Type *Ty = Index->getType()->getWithNewBitWidth(Width);
    Index = Builder.CreateSExtOrTrunc(Index, Ty);
    Index = Builder.CreateMul(Index, ConstantInt::get(Ty, Scale));
  } else if (!Scale.isOne()) {
    Element = ArrayType::get(Element, Scale.getZExtValue());
  }
  Flags = flagIf(Offset.isZero(), Flags);
  Base = Builder.CreateGEP(Element, Base, Index, "", Flags);
  return createAddress(Builder, Base, Offset);
}

/// Sets the flag on a compare that was just built, unless that was folded.
inline Value *withSameSign(Value *Cmp, bool SameSign) {
  if (auto *New = dyn_cast<ICmpInst>(Cmp))
    New->setSameSign(SameSign);
  return Cmp;
}

} // namespace llvm

#endif
