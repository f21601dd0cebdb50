// What crosses between the shim and Rust. src/boundary.rs says the same, field for field.
#pragma once

#include <cstddef>
#include <cstdint>

namespace llvm {
class Value;
} // namespace llvm

namespace peep {

class Copy;
struct Engine;

template <typename T> struct Slice {
  const T *Data;
  size_t Size;
};

/// A vector of Rust's, which the shim fills.
template <typename T> struct Lent {
  T *Data;
  size_t Size, Capacity;
  void (*Grow)(Lent *, size_t More);
  void *Owner;

  T &operator[](size_t Index) { return Data[Index]; }
  bool hasRoom(size_t More) const { return Size + More <= Capacity; }
};

enum class Kind : uint8_t { Int, Float, Ptr, Pair, Opaque };

/// A type. The tag is a pointer's address space, or an opaque type's place among the shapes.
struct Shape {
  Kind Element;
  uint8_t Width;
  bool IsScalable;
  /// 0 if it is no vector.
  uint16_t Lanes;
  uint32_t Tag;
};

struct Lane {
  enum : uint64_t { Bits, Poison, Undef } Is;
  uint64_t Low, High;
};

/// What defines a node.
namespace code {
enum : uint32_t {
  /// A constant of one lane, whose bits are `First` and then `Count`.
  Word,
  /// A constant that lists `Count` lanes from `First`.
  Lanes,
  /// Any other constant.
  Symbol,
  Argument,
  Phi,
  Branch,
  Switch,
  Assume,
  Load,
  Alloca,
  CmpXchg,
  Other,
  /// Plus an opcode.
  Opcode = 16,
  /// Plus an intrinsic's number.
  Intrinsic = 128,
};
} // namespace code

/// The bits of `ops::Flags`.
namespace flag {
enum : uint16_t {
  InBounds = 1 << 0,
  NUSW = 1 << 1,
  NUW = 1 << 2,
  NSW = 1 << 3,
  Exact = 1 << 4,
  Disjoint = 1 << 5,
  NNeg = 1 << 6,
  SameSign = 1 << 7,
  /// The seven fast-math flags follow, in LLVM's order.
  FirstFastMath = 1 << 8,
  Range = 1 << 15,
};
} // namespace flag

/// The low bits of `State`, which says what each means.
namespace mark {
enum : uint32_t {
  Removable = 1 << 0,
  Call = 1 << 1,
  Pad = 1 << 2,
  Fussy = 1 << 3,
  Rigid = 1 << 4,
  Declares = 1 << 5,
  Summable = 1 << 6,
  Stepped = 1 << 7,
  Local = 1 << 8,
};
} // namespace mark

/// An `ops::Op` and an `ops::Pred`, which the shim only copies from `Codes`.
enum class Op : uint8_t {};
enum class Pred : uint8_t {};

struct Codes {
  /// By `code`. Those past its end are `Other`.
  Slice<Op> Ops;
  /// By LLVM's number.
  const Pred *Preds;
};

/// The end of a list.
constexpr uint32_t Nil = UINT32_MAX;

/// An argument, an instruction or a constant. src/node.rs says what each field is.
struct alignas(64) Node {
  uint64_t Type;
  llvm::Value *Handle;
  Op Is;
  Pred Predicate;
  uint16_t Flags;
  uint32_t Marks;
  uint32_t First = 0, Count = 0, Near[2] = {Nil, Nil};
  uint32_t FirstUse = Nil, UseCount = 0;
  uint32_t Block = Nil, Previous = Nil, Next = Nil;
  /// Where a phi's blocks start among the edges, or a gep's offset and strides among the distances.
  uint32_t Detail = 0;
};

struct Link {
  uint32_t Value, User, Previous, Next;
};

/// A constant, of which Rust makes a node.
struct Literal {
  llvm::Value *Handle;
  uint64_t Type;
  uint32_t Code, Marks;
  uint32_t First, Count;
};

/// What a link was when it was read, and its number in LLVM.
struct Operand {
  uint32_t Value, Slot;
};

struct Block {
  uint32_t First, Terminator;
  uint32_t FirstEdge, EndEdge;
};

/// The rest of a function, beside its nodes and links.
struct View {
  Slice<Block> Blocks;
  Slice<uint32_t> Edges;
  Slice<int64_t> Distances;
  Slice<Lane> Lanes;
  Slice<Literal> Literals;
  /// The nodes that Rust has to finish: those of the literals, in their order, and three kinds
  /// more.
  Slice<uint32_t> Constants, Geps, Intrinsics, Operations;
  size_t NodeCount, LinkCount;
  bool HasFloats, NullIsValid, IsBigEndian;
};

struct Declared {
  Lane Least, Greatest;
  uint32_t RuledOut;
  bool HasRange, NonNull, NoUndef;
};

struct Object {
  uint64_t Size, Align;
  bool Exists, IsDistinct;
};

struct Operation {
  uint32_t Code;
  uint16_t Flags;
  uint8_t Predicate;
};

template struct Slice<char>;
using Text = Slice<char>;

// Rust's half. No call unwinds.
extern "C" {
Engine *peep_open(const char *Library);
/// Why the engine cannot run, or why its last call failed; empty if all is well.
Text peep_failure(const Engine *);
bool peep_replaces_instcombine(const Engine *);
/// Says whether the function has changed.
bool peep_combine(Engine *, Copy *, Text Name, bool WantsRemarks);
/// Prints the statistics and writes the log.
void peep_finish(Engine *);
void peep_close(Engine *);
/// An `ops::Type`.
uint64_t peep_type(Shape);
bool peep_is_usual_attribute(Text Key);
/// `a * b + c` in place of `a`, unless the result is not known or an exception that counts is
/// raised.
bool peep_fold_fma(uint64_t Bits[3], uint32_t Width, Text Rounding, bool MayDropExceptions);
}

} // namespace peep
