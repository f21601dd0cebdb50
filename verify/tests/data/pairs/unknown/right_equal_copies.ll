; The callee gets only a copy.
@a = constant i32 1
@b = constant i32 1
declare void @g(ptr byval(i32))

define void @src() {
  call void @g(ptr byval(i32) @a)
  ret void
}

define void @tgt() {
  call void @g(ptr byval(i32) @b)
  ret void
}
