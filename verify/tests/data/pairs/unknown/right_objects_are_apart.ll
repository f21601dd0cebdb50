@g = global i8 0
define i1 @src(ptr dereferenceable(8) %p) {
  %c = icmp eq ptr %p, @g
  ret i1 %c
}
define i1 @tgt(ptr dereferenceable(8) %p) {
  ret i1 false
}
