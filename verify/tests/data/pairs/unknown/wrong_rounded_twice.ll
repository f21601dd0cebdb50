; Out of range, each run may give another number.
define i32 @src(float noundef %x) {
  %a = call i32 @llvm.lround.i32.f32(float %x)
  %r = sub i32 %a, %a
  ret i32 %r
}

define i32 @tgt(float noundef %x) {
  %a = call i32 @llvm.lround.i32.f32(float %x)
  %b = call i32 @llvm.lround.i32.f32(float %x)
  %r = sub i32 %a, %b
  ret i32 %r
}
