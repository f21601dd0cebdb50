declare void @f(target("t"), target("t"), target("t"))
define void @src(target("t") noundef %a, target("t") noundef %b, target("t") noundef %c) {
  %i = freeze i1 poison
  %j = freeze i1 poison
  br i1 %i, label %A, label %N
N:
  br i1 %j, label %B, label %C
A:
  call void @f(target("t") %b, target("t") %a, target("t") %c)
  ret void
B:
  call void @f(target("t") %a, target("t") %c, target("t") %b)
  ret void
C:
  call void @f(target("t") %c, target("t") %b, target("t") %a)
  ret void
}
define void @tgt(target("t") noundef %a, target("t") noundef %b, target("t") noundef %c) {
  call void @f(target("t") %a, target("t") %b, target("t") %c)
  ret void
}
