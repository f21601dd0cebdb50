target triple = "s390x-unknown-linux-gnu"
define i8 @src(i16 %x) {
  %v = bitcast i16 %x to <2 x i8>
  %r = extractelement <2 x i8> %v, i32 1
  ret i8 %r
}
define i8 @tgt(i16 %x) {
  %r = trunc i16 %x to i8
  ret i8 %r
}
