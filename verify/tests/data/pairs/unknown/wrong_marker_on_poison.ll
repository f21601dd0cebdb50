; A marker on poison does nothing.
declare void @g(ptr)

define void @src() {
  %a = alloca i32
  call void @llvm.lifetime.end.p0(ptr poison)
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  call void @llvm.lifetime.end.p0(ptr %a)
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}
