; The source breaks its promise.
define void @src(ptr readonly %p) {
  store i8 1, ptr %p
  ret void
}

define void @tgt(ptr readonly %p) {
  unreachable
}
