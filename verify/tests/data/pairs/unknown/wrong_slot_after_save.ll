; The target frees its slot before it is used.
declare void @g(ptr)

define void @src() {
  %a = alloca i32
  %s = call ptr @llvm.stacksave.p0()
  call void @llvm.stackrestore.p0(ptr %s)
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}

define void @tgt() {
  %s = call ptr @llvm.stacksave.p0()
  %a = alloca i32
  call void @llvm.stackrestore.p0(ptr %s)
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}
