#include "calls.h"
#include "copy.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace peep {

bool takesSlots(AttributeList Attributes) {
  return Attributes.hasAttrSomewhere(Attribute::InAlloca) ||
         Attributes.hasAttrSomewhere(Attribute::Preallocated) ||
         Attributes.hasAttrSomewhere(Attribute::SwiftError);
}

bool restricts(const CallBase &Call) {
  AttributeList Attributes = Call.getAttributes();
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index)
    if (Attributes.hasParamAttrs(Index))
      return true;
  return Attributes.hasRetAttrs() || Call.hasMetadata(LLVMContext::MD_range);
}

/// LLVM takes any string for an attribute, and passes it on to a back end whose float unit has
/// modes.
bool hasUsualModes(AttributeList Attributes) {
  return all_of(Attributes.getFnAttrs(), [](Attribute A) {
    if (!A.isStringAttribute())
      return !A.hasAttribute(Attribute::NoImplicitFloat);
    StringRef Key = A.getKindAsString(), Mode = A.getValueAsString();
    if (Key == "denormal-fp-math" || Key == "denormal-fp-math-f32")
      return Mode == "ieee" || Mode == "ieee,ieee";
    return peep_is_usual_attribute(text(Key));
  });
}

bool hasUsualFloats(const CallBase &Call) {
  if (!Call.getType()->isFPOrFPVectorTy() && !Call.getOperand(0)->getType()->isFPOrFPVectorTy())
    return true;
  return !Call.isStrictFP() && hasUsualModes(Call.getAttributes());
}

Constant *knownProductSum(const ConstrainedFPIntrinsic &Call) {
  Type *T = Call.getType()->getScalarType();
  auto Rounding = Call.getRoundingMode();
  auto Exceptions = Call.getExceptionBehavior();
  if (!(T->isHalfTy() || T->isFloatTy() || T->isDoubleTy()) || !Rounding || !Exceptions ||
      !hasUsualModes(Call.getAttributes()) || !hasUsualModes(Call.getFunction()->getAttributes()))
    return nullptr;
  uint64_t Bits[3];
  for (unsigned Index = 0; Index < 3; ++Index) {
    const APFloat *Literal;
    if (!PatternMatch::match(Call.getArgOperand(Index), PatternMatch::m_APFloat(Literal)))
      return nullptr;
    Bits[Index] = Literal->bitcastToAPInt().getZExtValue();
  }
  unsigned Width = T->getScalarSizeInBits();
  if (!peep_fold_fma(Bits, Width, text(spell(*Rounding)), *Exceptions != fp::ebStrict))
    return nullptr;
  return ConstantFP::get(Call.getType(), APFloat(T->getFltSemantics(), APInt(Width, Bits[0])));
}

} // namespace peep
