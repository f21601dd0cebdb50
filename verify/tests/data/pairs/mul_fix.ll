define i8 @src(i8 %x, i8 %y) {
  %r = mul i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %r = call i8 @llvm.umul.fix.i8(i8 %x, i8 %y, i32 0)
  ret i8 %r
}
