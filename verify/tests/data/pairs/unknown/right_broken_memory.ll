; The source breaks its promise.
define void @src(ptr %p) memory(read) {
  store i8 1, ptr %p
  ret void
}

define void @tgt(ptr %p) memory(read) {
  unreachable
}
