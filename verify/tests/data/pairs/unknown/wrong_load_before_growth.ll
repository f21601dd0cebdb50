declare void @grow(ptr) nounwind willreturn
define i8 @src(ptr %p) {
  %a = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 4096
  call void @grow(ptr %p)
  %b = load i8, ptr %q
  ret i8 %b
}
define i8 @tgt(ptr %p) {
  %a = load i8, ptr %p
  %q = getelementptr i8, ptr %p, i64 4096
  %early = load i8, ptr %q
  call void @grow(ptr %p)
  %b = load i8, ptr %q
  ret i8 %b
}
