define <2 x i8> @src(i1 %c) {
  %v = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  ret <2 x i8> %v
}
define <2 x i8> @tgt(i1 %c) {
  %v = select i1 %c, <2 x i8> zeroinitializer, <2 x i8> <i8 1, i8 1>
  %r = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 3>
  ret <2 x i8> %r
}
