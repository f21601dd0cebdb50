; LLVM reads the target's second lane as undef in all 128 bits.
@g = global i32 0

define <2 x i128> @src() {
  %r = ptrtoint <2 x ptr> <ptr @g, ptr undef> to <2 x i128>
  ret <2 x i128> %r
}

define <2 x i128> @tgt() {
  ret <2 x i128> ptrtoint (<2 x ptr> <ptr @g, ptr undef> to <2 x i128>)
}
