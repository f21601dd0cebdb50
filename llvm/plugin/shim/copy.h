// One LLVM function as flat nodes. The vectors are reused by the next function.
#pragma once

#include "boundary.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ModuleSlotTracker.h"

#include <optional>
#include <string>

namespace llvm {
class BranchProbabilityInfo;
}

namespace peep {

inline Text text(llvm::StringRef S) { return {S.data(), S.size()}; }
inline llvm::StringRef string(Text T) { return {T.Data, T.Size}; }

uint16_t flagsOf(const llvm::Instruction &);
void setFlags(llvm::Instruction &, uint16_t Flags);
Lane laneOf(const llvm::APInt &Bits);

class Copy {
public:
  /// Reads `F` in place of the last function, in one walk.
  void read(const Codes &, const Lent<Node> &, const Lent<Link> &);
  View view() const;
  Operand operand(uint32_t Place) const { return Operands[Place]; }

  /// A constant, which is not added to the nodes.
  Literal describe(llvm::Constant *);
  llvm::Type *typeOf(Shape) const;
  /// A type of this size for a `getelementptr`: one that the function steps over, if there is any.
  llvm::Type *typeOfSize(uint64_t Size) const;

  llvm::Function *F = nullptr;
  const llvm::DataLayout *Layout = nullptr;
  /// It counts as preserved with the CFG, so it must follow a branch that is turned.
  llvm::BranchProbabilityInfo *Probabilities = nullptr;
  bool HasLifetimes = false, HasAssumptions = false;
  llvm::SmallVector<llvm::BasicBlock *, 0> BlockHandles;
  /// The index of each constant that has one. To allocate for it would make `malloc` sort all that
  /// the last function has freed.
  llvm::SmallDenseMap<llvm::Constant *, uint32_t, 256> Constants;
  /// The global that was last loaded from, and its entries if they are plain numbers.
  std::pair<llvm::Value *, llvm::ConstantDataArray *> Table;
  /// Through how many erased instructions the debug records of a value have come, if through any.
  llvm::DenseMap<llvm::Value *, unsigned> Salvaged;
  /// For traces.
  std::optional<llvm::ModuleSlotTracker> Slots;
  std::string Spelling;

private:
  struct TypeFacts {
    llvm::Type *Handle;
    Shape Form;
    uint64_t Code;
    /// Each is filled in when a `getelementptr` first needs it.
    std::optional<llvm::TypeSize> Size;
    const llvm::StructLayout *Fields;
    /// The verifier limits where its values may come from.
    bool IsRestricted;
  };

  /// They last until the next call.
  TypeFacts &factsOf(llvm::Type *T) {
    auto Found = TypeIndices.find(T);
    return Found != TypeIndices.end() ? Types[Found->second] : addType(T);
  }
  TypeFacts &addType(llvm::Type *);
  std::optional<Shape> plainShape(llvm::Type *) const;
  llvm::TypeSize sizeOf(llvm::Type *T) {
    TypeFacts &Facts = factsOf(T);
    return Facts.Size ? *Facts.Size : Facts.Size.emplace(Layout->getTypeAllocSize(T));
  }
  const llvm::StructLayout &fieldsOf(llvm::StructType *T) {
    TypeFacts &Facts = factsOf(T);
    return *(Facts.Fields ? Facts.Fields : Facts.Fields = Layout->getStructLayout(T));
  }
  bool addLanes(llvm::Constant *, unsigned Count);

  Op opOf(uint32_t Code) const {
    return Known.Ops.Data[Code < Known.Ops.Size ? Code : code::Other];
  }
  void reserve(size_t Count);
  uint32_t addNode(llvm::Value *, uint64_t Type, uint32_t Code, uint32_t Marks);
  uint32_t addConstant(llvm::Constant *);
  void add(llvm::Instruction &, uint32_t Previous);
  void link(uint32_t Place, uint32_t Value);
  void addOperand(llvm::Value *, uint32_t Slot);
  void addOperands(llvm::Instruction &);
  void addVariables(llvm::Instruction &);
  void addIndices(llvm::GetElementPtrInst &, Node &, Shape Pointer);
  void addCall(llvm::CallBase &, Node &);
  void addEdges(llvm::BasicBlock &);
  void pin(llvm::Value *);
  void markAnnotated();

  Codes Known;
  Lent<Node> Nodes;
  Lent<Link> Links;
  /// The instruction whose operands are being added.
  uint32_t User;
  /// As long as `Links` may become.
  llvm::SmallVector<Operand, 0> Operands;
  llvm::SmallVector<Block, 0> Blocks;
  llvm::SmallVector<uint32_t, 0> Edges;
  llvm::SmallVector<int64_t, 0> Distances;
  llvm::SmallVector<Lane, 0> Lanes;
  llvm::SmallVector<Literal, 0> Literals;
  llvm::SmallVector<uint32_t, 0> LiteralNodes, Geps, Intrinsics, Operations;
  /// The loads of integers that have metadata.
  llvm::SmallVector<uint32_t, 0> Annotated;

  /// Without `!{}` there is no `!nonnull` or `!noundef`, and looking for metadata is slow.
  bool HasEmptyNode = false;
  bool HasFloats = false;
  llvm::SmallVector<TypeFacts, 0> Types;
  llvm::DenseMap<llvm::Type *, uint32_t> TypeIndices;
  /// By LLVM's number of the block.
  llvm::SmallVector<uint32_t, 0> BlockIndices;
  /// The operands that name an instruction before the walk has reached it.
  llvm::SmallVector<std::pair<uint32_t, llvm::Instruction *>, 0> Forward;
  /// The values whose form the verifier checks.
  llvm::SmallVector<llvm::Value *, 0> Pinned;
};

} // namespace peep
