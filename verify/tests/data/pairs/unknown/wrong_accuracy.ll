; The target may be far off.
!0 = !{float 1000.0}

define float @src(float %x) {
  %r = call float @llvm.exp.f32(float %x)
  ret float %r
}

define float @tgt(float %x) {
  %r = call float @llvm.exp.f32(float %x), !fpmath !0
  ret float %r
}
