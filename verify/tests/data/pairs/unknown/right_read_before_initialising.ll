; The source breaks its promise.
define i8 @src(ptr initializes((0,1)) %p) {
  %v = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr initializes((0,1)) %p) {
  store i8 1, ptr %p
  ret i8 0
}
