; LLVM keeps only the last attachment of a kind.
!0 = !{i8 0, i8 2}
!1 = !{i8 0, i8 100}

define i8 @src(ptr %p) {
  %x = load i8, ptr %p, !range !0, !range !1
  ret i8 %x
}

define i8 @tgt(ptr %p) {
  %x = load i8, ptr %p
  %r = and i8 %x, 1
  ret i8 %r
}
