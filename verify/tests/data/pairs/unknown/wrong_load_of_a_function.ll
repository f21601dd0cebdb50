declare void @f()
define void @src() {
  ret void
}
define void @tgt() {
  %v = load i8, ptr @f
  ret void
}
