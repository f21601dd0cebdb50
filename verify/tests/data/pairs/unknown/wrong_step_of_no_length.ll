define ptr @src(ptr %p) {
  ret ptr %p
}
define ptr @tgt(ptr %p) {
  %r = getelementptr inbounds {}, ptr %p, i64 1
  ret ptr %r
}
