; It may share its address, but has its own size.
@a = private unnamed_addr constant [4 x i8] c"abc\00"

define i1 @src(i64 %i) {
  %p = getelementptr inbounds i8, ptr @a, i64 %i
  %r = icmp ult i64 %i, 5
  %q = icmp ne ptr %p, null
  %s = and i1 %r, %q
  ret i1 %s
}

define i1 @tgt(i64 %i) {
  ret i1 true
}
