; Each run picks its own NaN.
define i32 @src(float noundef %x) {
  %a = call {float,i32} @llvm.frexp.f32.i32(float %x)
  %u = extractvalue {float,i32} %a, 0
  %i = bitcast float %u to i32
  %r = xor i32 %i, %i
  ret i32 %r
}

define i32 @tgt(float noundef %x) {
  %a = call {float,i32} @llvm.frexp.f32.i32(float %x)
  %b = call {float,i32} @llvm.frexp.f32.i32(float %x)
  %u = extractvalue {float,i32} %a, 0
  %v = extractvalue {float,i32} %b, 0
  %i = bitcast float %u to i32
  %j = bitcast float %v to i32
  %r = xor i32 %i, %j
  ret i32 %r
}
