declare void @use(ptr)

define void @src(ptr %p, i1 noundef %c) {
  %f = freeze ptr %p
  call void @use(ptr %f)
  br i1 %c, label %load, label %done
load:
  %v = load i8, ptr %f
  br label %done
done:
  ret void
}

define void @tgt(ptr %p, i1 noundef %c) {
  %f = freeze ptr %p
  call void @use(ptr %f)
  ret void
}
