define i1 @src() {
  %a = freeze i2 poison
  %b = freeze i2 poison
  %v = select i1 undef, i2 %a, i2 %b
  %x = freeze i2 %v
  %y = freeze i2 %v
  %z = freeze i2 %v
  %p = icmp ne i2 %x, %y
  %q = icmp ne i2 %y, %z
  %s = icmp ne i2 %x, %z
  %t = and i1 %p, %q
  %r = and i1 %t, %s
  ret i1 %r
}
define i1 @tgt() {
  %v = add i2 undef, 0
  %x = freeze i2 %v
  %y = freeze i2 %v
  %z = freeze i2 %v
  %p = icmp ne i2 %x, %y
  %q = icmp ne i2 %y, %z
  %s = icmp ne i2 %x, %z
  %t = and i1 %p, %q
  %r = and i1 %t, %s
  ret i1 %r
}
