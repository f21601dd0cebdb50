; The two may be one.
@a = private unnamed_addr constant [4 x i8] c"abc\00"
@b = private unnamed_addr constant [4 x i8] c"abc\00"
declare void @g(ptr)

define void @src() {
  call void @g(ptr @a)
  ret void
}

define void @tgt() {
  call void @g(ptr @b)
  ret void
}
