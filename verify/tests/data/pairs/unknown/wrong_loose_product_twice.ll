define i1 @src(float noundef %a, float noundef %b, float noundef %c) {
  %m = call float @llvm.fmuladd.f32(float %a, float %b, float %c), !fpmath !0
  %r = fcmp one float %m, %m
  ret i1 %r
}
define i1 @tgt(float noundef %a, float noundef %b, float noundef %c) {
  %m = call float @llvm.fmuladd.f32(float %a, float %b, float %c), !fpmath !0
  %n = call float @llvm.fmuladd.f32(float %a, float %b, float %c), !fpmath !0
  %r = fcmp one float %m, %n
  ret i1 %r
}
!0 = !{float 2.5}
