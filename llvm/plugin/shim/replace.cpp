#include "pass.h"
#include "llvm/Transforms/InstCombine/InstCombine.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
using namespace llvm;
namespace peep {
struct Open : FunctionPassManager {
  static auto &passesOf(FunctionPassManager &M) { return M.*&Open::Passes; }
};
struct Kept : InstCombinePass { static StringRef name() { return "KeptCombine"; } };
void replaceInstCombine(FunctionPassManager &Passes, const std::shared_ptr<Combiner> &S) {
  static int N = 0;
  SmallVector<StringRef> Plan;
  StringRef(getenv("PLAN")).split(Plan, ',');
  FunctionPassManager New;
  for (auto &P : Open::passesOf(Passes)) {
    if (P->name() != "InstCombinePass") { Open::passesOf(New).push_back(std::move(P)); continue; }
    for (char C : Plan[N++]) {
      if (C == 'p') New.addPass(PeepPass(S));
      if (C == 'i') New.addPass(Kept());
      if (C == 'e') New.addPass(EarlyCSEPass());
    }
  }
  Passes = std::move(New);
}
}
