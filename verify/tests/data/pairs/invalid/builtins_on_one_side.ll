@s = constant [2 x i8] c"a\00"
declare i64 @strlen(ptr)
define i64 @src() "no-builtins" {
  %r = call i64 @strlen(ptr @s)
  ret i64 %r
}
define i64 @tgt() {
  %r = call i64 @strlen(ptr @s)
  ret i64 %r
}
