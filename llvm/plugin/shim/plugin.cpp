// The library's entry point, and the pass's places in the stock pipelines.

#include "pass.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

namespace peep {
namespace {

/// Reports bad options even if no function is ever optimised.
struct RefusalPass : PassInfoMixin<RefusalPass> {
  explicit RefusalPass(std::shared_ptr<Combiner> Shared) : Shared(std::move(Shared)) {}
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Shared->reportFailure(M.getContext());
    return PreservedAnalyses::all();
  }

  std::shared_ptr<Combiner> Shared;
};

void registerCallbacks(PassBuilder &Builder) {
  auto Shared = std::make_shared<Combiner>();
  if (auto *Instrumentation = Builder.getPassInstrumentationCallbacks())
    for (StringRef Name : passNames())
      Instrumentation->addClassToPassName(Name, Name);
  Builder.registerPipelineParsingCallback([Shared](StringRef Name, FunctionPassManager &Passes,
                                                   ArrayRef<PassBuilder::PipelineElement>) {
    return addNamedPass(Passes, Name, Shared);
  });

  Builder.registerPeepholeEPCallback([Shared](auto &, auto) { Shared->IsRepeated = true; });
  if (Shared->hasFailed()) {
    auto Refuse = [Shared](ModulePassManager &Passes, auto...) {
      Passes.addPass(RefusalPass(Shared));
    };
    Builder.registerPipelineEarlySimplificationEPCallback(Refuse);
    Builder.registerFullLinkTimeOptimizationEarlyEPCallback(Refuse);
  } else if (Shared->replacesInstCombine()) {
    // Between them, these two are shown every list of passes that has an InstCombine.
    auto Replace = [Shared](FunctionPassManager &Passes, OptimizationLevel) {
      replaceInstCombine(Passes, Shared);
    };
    Builder.registerPeepholeEPCallback(Replace);
    Builder.registerVectorizerEndEPCallback(Replace);
  } else {
    Builder.registerPeepholeEPCallback([Shared](FunctionPassManager &Passes, OptimizationLevel) {
      Passes.addPass(PeepPass(Shared));
    });
  }
}

} // namespace
} // namespace peep

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "peep", PEEP_VERSION, peep::registerCallbacks};
}
