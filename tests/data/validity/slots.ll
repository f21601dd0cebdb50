declare void @llvm.gcroot(ptr, ptr)
declare void @llvm.stackprotector(ptr, ptr)
define void @f(ptr %g) gc "shadow-stack" {
e:
  %a = alloca [1 x ptr]
  br i1 false, label %d, label %x
d:
  %b = getelementptr [1 x ptr], ptr %a, i32 0, i32 0
  call void @llvm.stackprotector(ptr %g, ptr %b)
  br label %x
x:
  ret void
}

declare void @takes_slot(ptr inalloca(i32))
define void @inalloca(ptr %p) {
  %a = alloca [2 x i32]
  %s = select i1 true, ptr %a, ptr %p
  %g = getelementptr inbounds i8, ptr %s, i64 4
  call void @takes_slot(ptr inalloca(i32) %g)
  %t = select i1 true, ptr %a, ptr %p
  call void @takes_slot(ptr %t)
  ret void
}
