; A slot that any `lifetime.start` names is dead at first.
declare void @g(ptr)

define void @src() {
e:
  %a = alloca i32
  store i32 1, ptr %a
  call void @g(ptr %a)
  br i1 false, label %d, label %x
d:
  br label %x
x:
  ret void
}

define void @tgt() {
e:
  %a = alloca i32
  store i32 1, ptr %a
  call void @g(ptr %a)
  br i1 false, label %d, label %x
d:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %x
x:
  ret void
}
