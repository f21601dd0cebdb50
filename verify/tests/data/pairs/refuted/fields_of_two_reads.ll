define {i8,i1} @src(i8 %x) {
  %v = call {i8,i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
  ret {i8,i1} %v
}
define {i8,i1} @tgt(i8 %x) {
  %v = call {i8,i1} @llvm.uadd.with.overflow.i8(i8 %x, i8 1)
  %o = extractvalue {i8,i1} %v, 1
  %r = insertvalue {i8,i1} %v, i1 %o, 1
  ret {i8,i1} %r
}
