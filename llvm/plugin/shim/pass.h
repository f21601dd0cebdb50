// The pass, and what its instances in one pipeline share.
#pragma once

#include "copy.h"

#include "llvm/IR/PassManager.h"

#include <memory>

namespace peep {

/// The combiner under `PEEP_OPTIONS`. Its statistics and its log come out when it is destroyed.
class Combiner {
public:
  Combiner();
  Combiner(const Combiner &) = delete;
  ~Combiner();

  bool replacesInstCombine() const { return peep_replaces_instcombine(Rust); }
  bool hasFailed() const { return peep_failure(Rust).Size; }
  /// Reports a failure as the compiler's error, once.
  void reportFailure(llvm::LLVMContext &);
  llvm::PreservedAnalyses run(llvm::Function &, llvm::FunctionAnalysisManager &);

  /// Whether it runs on a function again and again, so that it pays to note when nothing changes.
  bool IsRepeated = false;

private:
  Engine *Rust;
  Copy Flat;
  bool HasReported = false;
};

struct PeepPass : llvm::PassInfoMixin<PeepPass> {
  explicit PeepPass(std::shared_ptr<Combiner> Shared) : Shared(std::move(Shared)) {}
  static llvm::StringRef name() { return "peep"; }
  llvm::PreservedAnalyses run(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses) {
    return Shared->run(F, Analyses);
  }

  std::shared_ptr<Combiner> Shared;
};

/// The names of the passes that `addNamedPass` knows.
llvm::SmallVector<llvm::StringRef> passNames();

/// Adds the pass of this name, if it is one of peep's.
bool addNamedPass(llvm::FunctionPassManager &, llvm::StringRef Name,
                  const std::shared_ptr<Combiner> &);

/// Puts `peep` in the places of the InstCombine passes that a stock pipeline has so far.
void replaceInstCombine(llvm::FunctionPassManager &, const std::shared_ptr<Combiner> &);

} // namespace peep
