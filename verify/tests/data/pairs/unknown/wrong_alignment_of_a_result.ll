declare void @use(i64)
define void @src(ptr sret(i64) align 1 %p) {
  %a = ptrtoint ptr %p to i64
  %r = and i64 %a, 3
  call void @use(i64 %r)
  ret void
}
define void @tgt(ptr sret(i64) %p) {
  %a = ptrtoint ptr %p to i64
  %r = and i64 %a, 3
  call void @use(i64 %r)
  ret void
}
