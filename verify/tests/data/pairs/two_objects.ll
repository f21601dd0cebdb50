target datalayout = "p:16:16"
define i1 @src(i16 noundef %a, i16 noundef %b) {
  %p = inttoptr i16 %a to ptr
  %q = inttoptr i16 %b to ptr
  %p1 = getelementptr inbounds i8, ptr %p, i16 1
  %q1 = getelementptr inbounds i8, ptr %q, i16 1
  %c = icmp ult ptr %p1, %q1
  ret i1 %c
}
define i1 @tgt(i16 noundef %a, i16 noundef %b) {
  %d = sub i16 %a, %b
  %c = icmp slt i16 %d, 0
  ret i1 %c
}
