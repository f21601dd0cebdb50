declare void @f(ptr)
define void @src(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 0
  call void @f(ptr readnone captures(none) %q)
  ret void
}
define void @tgt(ptr %p) {
  call void @f(ptr readnone captures(none) null)
  ret void
}
