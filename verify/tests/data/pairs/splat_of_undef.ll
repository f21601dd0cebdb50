define i4 @src(i2 %a) {
  %z = zext i2 %a to i4
  %r = mul i4 %z, 5
  ret i4 %r
}
define i4 @tgt(i2 %a) {
  %i = insertelement <2 x i2> poison, i2 %a, i32 0
  %s = shufflevector <2 x i2> %i, <2 x i2> poison, <2 x i32> zeroinitializer
  %r = bitcast <2 x i2> %s to i4
  ret i4 %r
}
