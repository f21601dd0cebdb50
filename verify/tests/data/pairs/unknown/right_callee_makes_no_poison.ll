; The result needs no `freeze`.
declare i8 @g(i8) nocreateundeforpoison

define i8 @src(i8 noundef %x) {
  %a = call i8 @g(i8 %x)
  %f = freeze i8 %a
  ret i8 %f
}

define i8 @tgt(i8 noundef %x) {
  %a = call i8 @g(i8 %x)
  ret i8 %a
}
