// Answers questions with LLVM's KnownBits, at 4 bits.
//
// Each line in is an operation, its three flags (nuw, nsw, exact), and the known zeros and ones of
// two operands. Each line out is the known zeros and ones of the result.

#include "llvm/Support/KnownBits.h"

#include <iostream>
#include <optional>
#include <string>

using llvm::KnownBits;

static std::istream &operator>>(std::istream &In, KnownBits &Bits) {
  unsigned Zero = 0, One = 0;
  In >> Zero >> One;
  Bits.Zero = llvm::APInt(4, Zero);
  Bits.One = llvm::APInt(4, One);
  return In;
}

static std::optional<KnownBits> answer(const std::string &Op, bool NUW, bool NSW, bool Exact,
                                       const KnownBits &A, const KnownBits &B) {
  if (Op == "add")
    return KnownBits::add(A, B, NSW, NUW);
  if (Op == "sub")
    return KnownBits::sub(A, B, NSW, NUW);
  if (Op == "mul")
    return KnownBits::mul(A, B);
  if (Op == "udiv")
    return KnownBits::udiv(A, B, Exact);
  if (Op == "sdiv")
    return KnownBits::sdiv(A, B, Exact);
  if (Op == "urem")
    return KnownBits::urem(A, B);
  if (Op == "srem")
    return KnownBits::srem(A, B);
  if (Op == "shl")
    return KnownBits::shl(A, B, NUW, NSW);
  if (Op == "lshr")
    return KnownBits::lshr(A, B, /*ShAmtNonZero=*/false, Exact);
  if (Op == "ashr")
    return KnownBits::ashr(A, B, /*ShAmtNonZero=*/false, Exact);
  return std::nullopt;
}

int main() {
  std::cin.tie(nullptr);
  std::string Op;
  bool NUW, NSW, Exact;
  KnownBits A(4), B(4);
  while (std::cin >> Op >> NUW >> NSW >> Exact >> A >> B) {
    std::optional<KnownBits> Result = answer(Op, NUW, NSW, Exact, A, B);
    if (!Result) {
      std::cerr << "known_bits: no operation is called " << Op << '\n';
      return 1;
    }
    std::cout << Result->Zero.getZExtValue() << ' ' << Result->One.getZExtValue() << '\n';
  }
}
