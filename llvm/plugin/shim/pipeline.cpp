// What runs where InstCombine did, under `--replace-instcombine`. `bench/run pipeline` measures it.

#include "leftovers.h"
#include "pass.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"

using namespace llvm;

namespace peep {
namespace {

/// Runs a pass on the functions that hold some kind of work.
template <const char *Name, WorkTest *IsWork>
struct Selective : PassInfoMixin<Selective<Name, IsWork>> {
  template <typename Pass> explicit Selective(Pass Chosen) { Inner.addPass(std::move(Chosen)); }
  static StringRef name() { return Name; }
  /// The inner pass is the one that may be skipped.
  static bool isRequired() { return true; }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    const TargetLibraryInfo &Library = Analyses.getResult<TargetLibraryAnalysis>(F);
    bool HasWork =
        any_of(instructions(F), [&](const Instruction &I) { return IsWork(I, Library); });
    return HasWork ? Inner.run(F, Analyses) : PreservedAnalyses::all();
  }

  FunctionPassManager Inner;
};

constexpr char OnVectors[] = "peep-on-vectors";
constexpr char OnCalls[] = "instcombine-on-calls";
constexpr char OnVectorCalls[] = "instcombine-on-vector-calls";

/// The passes for the place between two others.
SmallVector<StringRef, 2> successorsAt(StringRef Before, StringRef After) {
  // The next place comes soon enough for both of these: before inlining, and after rotating loops.
  if (Before == "PromotePass" ||
      (Before == "SimplifyCFGPass" && After == "FunctionToLoopPassAdaptor"))
    return {};
  // Constants have been propagated by now, and the passes on memory are still to come.
  if (Before == "BDCEPass" || After == "BDCEPass")
    return {PeepPass::name(), OnCalls};
  if (Before == "LoopLoadEliminationPass")
    return {OnVectors};
  if (Before == "VectorCombinePass")
    return {OnVectors, OnVectorCalls};
  return {PeepPass::name(), IdleScopesPass::name()};
}

/// A pass manager shows its list only to its heirs.
struct Opened : FunctionPassManager {
  static auto &listOf(FunctionPassManager &Passes) { return Passes.*&Opened::Passes; }
};

} // namespace

SmallVector<StringRef> passNames() {
  return {PeepPass::name(), IdleScopesPass::name(), OnVectors, OnCalls, OnVectorCalls};
}

bool addNamedPass(FunctionPassManager &Passes, StringRef Name,
                  const std::shared_ptr<Combiner> &Shared) {
  if (Name == PeepPass::name())
    Passes.addPass(PeepPass(Shared));
  else if (Name == IdleScopesPass::name())
    Passes.addPass(IdleScopesPass());
  else if (Name == OnVectors)
    Passes.addPass(Selective<OnVectors, isVectorWork>(PeepPass(Shared)));
  else if (Name == OnCalls)
    Passes.addPass(Selective<OnCalls, isCallWork>(InstCombinePass()));
  else if (Name == OnVectorCalls)
    Passes.addPass(Selective<OnVectorCalls, isVectorCallWork>(InstCombinePass()));
  else
    return false;
  return true;
}

void replaceInstCombine(FunctionPassManager &Passes, const std::shared_ptr<Combiner> &Shared) {
  auto Old = std::exchange(Opened::listOf(Passes), {});
  StringRef Before;
  for (size_t Place = 0; Place < Old.size(); ++Place) {
    StringRef Name = Old[Place]->name(),
              After = Place + 1 < Old.size() ? Old[Place + 1]->name() : "";
    if (Name == InstCombinePass::name()) {
      for (StringRef Successor : successorsAt(Before, After))
        addNamedPass(Passes, Successor, Shared);
    } else {
      Opened::listOf(Passes).push_back(std::move(Old[Place]));
    }
    Before = Name;
  }
}

} // namespace peep
