// What the attributes of calls and functions allow.
#pragma once

#include "llvm/IR/IntrinsicInst.h"

namespace peep {

/// Whether some argument must be a stack slot of a special kind.
bool takesSlots(llvm::AttributeList);
/// Whether the call says that some of its values are poison or undefined behaviour.
bool restricts(const llvm::CallBase &);
/// Whether no attribute of a function or a call puts floats in a mode other than IEEE's.
bool hasUsualModes(llvm::AttributeList);
/// Whether the call's own attributes leave float arithmetic as IEEE has it.
bool hasUsualFloats(const llvm::CallBase &);
/// The result of a constrained `fma` of literals, if no one can tell that it did not run.
llvm::Constant *knownProductSum(const llvm::ConstrainedFPIntrinsic &);

} // namespace peep
