define noundef ptr @src(ptr dereferenceable(1) %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 8192
  ret ptr %q
}
define noundef ptr @tgt(ptr dereferenceable(1) %p) {
  %m = getelementptr i8, ptr %p, i64 4096
  %v = load i8, ptr %m
  %q = getelementptr inbounds i8, ptr %p, i64 8192
  ret ptr %q
}
