; That metadata has a meaning only on a load.
declare i8 @g()
!0 = !{}

define i8 @src() {
  %r = call i8 @g(), !noundef !0
  %f = freeze i8 %r
  ret i8 %f
}

define i8 @tgt() {
  %r = call i8 @g()
  ret i8 %r
}
