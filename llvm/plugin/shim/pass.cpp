// Running the pass on one function.

#include "pass.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LastRunTrackingAnalysis.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"

#include <dlfcn.h>

using namespace llvm;

namespace peep {

/// Its address names the pass, and lies in this library.
static char ID;

Combiner::Combiner() {
  Dl_info Library;
  Rust = peep_open(dladdr(&ID, &Library) ? Library.dli_fname : "");
}

Combiner::~Combiner() {
  if (!hasFailed()) {
    peep_finish(Rust);
    // The module may be gone by now, and its context too.
    if (hasFailed())
      reportFatalUsageError("peep: " + string(peep_failure(Rust)));
  }
  peep_close(Rust);
}

void Combiner::reportFailure(LLVMContext &Context) {
  if (hasFailed() && !std::exchange(HasReported, true))
    Context.emitError("peep: " + string(peep_failure(Rust)));
}

PreservedAnalyses Combiner::run(Function &F, FunctionAnalysisManager &Analyses) {
  LLVMContext &Context = F.getContext();
  auto *LastRuns = IsRepeated ? &Analyses.getResult<LastRunTrackingAnalysis>(F) : nullptr;
  reportFailure(Context);
  // Not every program that runs passes has the instrumentation that skips `optnone`.
  if (hasFailed() || F.hasOptNone() || (LastRuns && LastRuns->shouldSkip(&ID)))
    return PreservedAnalyses::all();

  Flat.F = &F;
  Flat.Probabilities = Analyses.getCachedResult<BranchProbabilityAnalysis>(F);
  bool WantsRemarks = OptimizationRemarkEmitter::allowExtraAnalysis(Context, "peep");
  bool HasChanged = peep_combine(Rust, &Flat, text(F.getName()), WantsRemarks);
  Flat.Slots.reset();
  reportFailure(Context);
  if (LastRuns)
    LastRuns->update(&ID, HasChanged);
  if (!HasChanged)
    return PreservedAnalyses::all();

  // The cache is never invalidated. Once it is cleared, its next user fills it again.
  if (Flat.HasAssumptions)
    if (auto *Assumptions = Analyses.getCachedResult<AssumptionAnalysis>(F))
      Assumptions->clear();
  PreservedAnalyses Preserved = PreservedAnalyses::allInSet<CFGAnalyses>();
  if (LastRuns)
    Preserved.preserve<LastRunTrackingAnalysis>();
  return Preserved;
}

} // namespace peep
