// The work that a pipeline is left with once it has lost InstCombine, and telling who holds it.
#pragma once

#include "llvm/IR/PassManager.h"

namespace llvm {
class Instruction;
class TargetLibraryInfo;
} // namespace llvm

namespace peep {

using WorkTest = bool(const llvm::Instruction &, const llvm::TargetLibraryInfo &);

/// What only InstCombine may fold: memory, library calls, a target's intrinsics and fast math.
WorkTest isCallWork;
/// What the vectorisers leave behind.
WorkTest isVectorWork;
/// The part of that which only InstCombine may fold: masked accesses and reductions.
WorkTest isVectorCallWork;

/// Erases the declarations of `noalias` scopes that separate no two accesses. The inliner makes one
/// for each `noalias` argument, which in Rust is most references.
struct IdleScopesPass : llvm::PassInfoMixin<IdleScopesPass> {
  static llvm::StringRef name() { return "peep-idle-scopes"; }
  llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);
};

} // namespace peep
