; Each run picks the sign of a zero.
define i32 @src(float noundef %x) {
  %a = call nsz float @llvm.sin.f32(float %x)
  %i = bitcast float %a to i32
  %j = bitcast float %a to i32
  %o = fcmp ord float %a, 0.0
  %r = xor i32 %i, %j
  %s = select i1 %o, i32 %r, i32 0
  ret i32 %s
}

define i32 @tgt(float noundef %x) {
  %a = call nsz float @llvm.sin.f32(float %x)
  %b = call nsz float @llvm.sin.f32(float %x)
  %i = bitcast float %a to i32
  %j = bitcast float %b to i32
  %o = fcmp ord float %a, 0.0
  %r = xor i32 %i, %j
  %s = select i1 %o, i32 %r, i32 0
  ret i32 %s
}
