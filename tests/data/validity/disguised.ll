; A call that becomes an instruction cannot keep what only a call may have.

define <4 x i32> @f(<4 x i16> %x) {
  %wide = zext <4 x i16> %x to <4 x i32>
  %r = call <4 x i32> @llvm.x86.sse2.pslli.d(<4 x i32> %wide, i32 3), !prof !0
  ret <4 x i32> %r
}

!0 = !{!"branch_weights", i32 5}
