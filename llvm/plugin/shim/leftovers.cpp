#include "leftovers.h"

#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace peep {

/// One that is a single load and store, or that fills a stack slot from a constant.
static bool isFoldable(const MemIntrinsic &Call) {
  auto *Length = dyn_cast<ConstantInt>(Call.getLength());
  if (Length && Length->getValue().ule(8) && Length->getValue().popcount() <= 1)
    return true;
  auto *Copy = dyn_cast<MemTransferInst>(&Call);
  auto *Source = Copy ? dyn_cast<GlobalVariable>(Copy->getSource()) : nullptr;
  return Source && Source->isConstant() && isa<AllocaInst>(Copy->getDest());
}

bool isCallWork(const Instruction &I, const TargetLibraryInfo &Library) {
  auto *Math = I.getRawSubclassOptionalData() ? dyn_cast<FPMathOperator>(&I) : nullptr;
  if (Math && (Math->hasAllowReassoc() || Math->hasAllowReciprocal() || Math->hasApproxFunc()))
    return true;
  auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return false;
  if (auto *Memory = dyn_cast<MemIntrinsic>(Call))
    return isFoldable(*Memory);
  if (Callee->isIntrinsic())
    return Callee->isTargetIntrinsic();
  if (Call->getType()->isPointerTy() && isRemovableAlloc(Call, &Library))
    return !PointerMayBeCaptured(Call, /*ReturnCaptures=*/true);
  LibFunc Known;
  return Callee->isDeclaration() && Library.getLibFunc(*Call, Known) &&
         !getFreedOperand(Call, &Library) &&
         (Call->getType()->isFloatingPointTy() || any_of(Call->args(), IsaPred<Constant>));
}

bool isVectorWork(const Instruction &I, const TargetLibraryInfo &) {
  return I.getType()->isVectorTy();
}

bool isVectorCallWork(const Instruction &I, const TargetLibraryInfo &) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
    return true;
  default:
    return Call && !Call->getType()->isVectorTy() && Call->arg_size() &&
           Call->getArgOperand(0)->getType()->isVectorTy();
  }
}

PreservedAnalyses IdleScopesPass::run(Function &F, FunctionAnalysisManager &) {
  if (!Intrinsic::getDeclarationIfExists(F.getParent(), Intrinsic::experimental_noalias_scope_decl))
    return PreservedAnalyses::all();
  SmallVector<NoAliasScopeDeclInst *, 16> Declarations;
  for (Instruction &I : instructions(F))
    if (auto *Declaration = dyn_cast<NoAliasScopeDeclInst>(&I))
      Declarations.push_back(Declaration);
  if (Declarations.empty())
    return PreservedAnalyses::all();

  // The scopes that some access is in, and those that some access is outside of. Each set also has
  // the lists that it has been through, which many accesses share.
  SmallPtrSet<const Metadata *, 32> Inside, Outside;
  auto Note = [](SmallPtrSetImpl<const Metadata *> &Scopes, const MDNode *List) {
    if (List && Scopes.insert(List).second)
      Scopes.insert(List->op_begin(), List->op_end());
  };
  for (Instruction &I : instructions(F)) {
    if (I.hasMetadataOtherThanDebugLoc()) {
      Note(Inside, I.getMetadata(LLVMContext::MD_alias_scope));
      Note(Outside, I.getMetadata(LLVMContext::MD_noalias));
    }
  }
  erase_if(Declarations, [&](NoAliasScopeDeclInst *Declaration) {
    return any_of(Declaration->getScopeList()->operands(), [&](const Metadata *Scope) {
      return Inside.contains(Scope) && Outside.contains(Scope);
    });
  });
  for (NoAliasScopeDeclInst *Idle : Declarations)
    Idle->eraseFromParent();
  return Declarations.empty() ? PreservedAnalyses::all()
                              : PreservedAnalyses::allInSet<CFGAnalyses>();
}

} // namespace peep
