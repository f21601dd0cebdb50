declare void @use(half)

define half @src(half %x, half noundef %y) {
  %nan = fadd half %y, 0xH7E00
  call void @use(half %nan)
  br label %done
done:
  %r = fsub half %x, 0.0
  ret half %r
}

define half @tgt(half %x, half noundef %y) {
  call void @use(half 0xH7E00)
  ret half %x
}
