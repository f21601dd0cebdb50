// A pass that runs the folds, so that they can be tested outside LLVM's tree.
// `folds` runs them all, and `folds<NAME>` those of one rule. In a stock
// pipeline they follow InstCombine.

#include "Folds.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetFolder.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace {

/// Folds that undo each other are stopped after this many sweeps.
constexpr unsigned MaxSweeps = 32;

class FoldsPass : public PassInfoMixin<FoldsPass> {
  SmallVector<NamedFold> Folds;

  bool visit(Instruction &I, const SimplifyQuery &SQ) const {
    IRBuilder<TargetFolder> Builder(I.getContext(), TargetFolder(SQ.DL));
    Builder.SetInsertPoint(&I);
    SimplifyQuery Q = SQ.getWithInstruction(&I);
    for (const NamedFold &Fold : Folds) {
      Value *V = Fold.Run(I, Builder, Q);
      if (!V)
        continue;
      if (V != &I) {
        if (isa<Instruction>(V) && !V->hasName())
          V->takeName(&I);
        I.replaceAllUsesWith(V);
        RecursivelyDeleteTriviallyDeadInstructions(&I);
      }
      return true;
    }
    return false;
  }

  /// Unreachable code may refer to itself, and is not visited.
  bool sweep(Function &F, const SimplifyQuery &SQ) const {
    SmallVector<WeakVH> Worklist;
    for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
      for (Instruction &I : *BB)
        Worklist.push_back(&I);
    bool Changed = false;
    for (Value *V : Worklist)
      if (V && !V->use_empty())
        Changed |= visit(*cast<Instruction>(V), SQ);
    return Changed;
  }

public:
  explicit FoldsPass(ArrayRef<NamedFold> Folds) : Folds(Folds) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    SimplifyQuery SQ(F.getDataLayout(),
                     &FAM.getResult<DominatorTreeAnalysis>(F),
                     &FAM.getResult<AssumptionAnalysis>(F));
    unsigned Sweeps = 0;
    while (Sweeps < MaxSweeps && sweep(F, SQ))
      ++Sweeps;
    if (Sweeps == 0)
      return PreservedAnalyses::all();
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

bool parsePass(StringRef Name, FunctionPassManager &FPM,
               ArrayRef<PassBuilder::PipelineElement>) {
  SmallVector<NamedFold> Folds;
  for (const NamedFold &Fold : getExportedFolds())
    if (Name == "folds" || Name == ("folds<" + Fold.Name + ">").str())
      Folds.push_back(Fold);
  if (Folds.empty())
    return false;
  FPM.addPass(FoldsPass(Folds));
  return true;
}

void registerCallbacks(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(parsePass);
  PB.registerPeepholeEPCallback(
      [](FunctionPassManager &FPM, OptimizationLevel) {
        FPM.addPass(FoldsPass(getExportedFolds()));
      });
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "folds", "1", registerCallbacks};
}
